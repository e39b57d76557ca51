"""Charts, the logo and the author's images, placed in the text."""

import io
from collections.abc import Mapping
from concurrent.futures import Future
from importlib.util import find_spec
from itertools import count

import PIL.Image
from docx.document import Document as WordDocument
from docx.oxml.shape import CT_Inline
from docx.shared import Pt

from reportgen.charts.chart import Chart
from reportgen.extras import extra_needed
from reportgen.formatting import visible
from reportgen.render import workers
from reportgen.render.word import FILE
from reportgen.render.word.markup import Element, w
from reportgen.report.prose import SVG, Image

_PIXELS_PER_POINT = 4


class Pictures:
    """The pictures of one file."""

    def __init__(
        self, word: WordDocument, drawings: Mapping[str, Future[tuple[bytes, str]]], *, tallest: float
    ) -> None:
        self._part = word.part
        self._drawings = drawings
        self._tallest = tallest
        self._numbers = count(100_001)  # apart from those of the pictures in a reference's header
        self.missing_characters = ""  # that no font could draw

    def chart(self, chart: Chart, *, alt: str, width: float) -> Element:
        """Waits until it is drawn."""
        png, missing = self._drawings[chart.name].result()
        self.missing_characters += missing
        across, down = PIL.Image.open(io.BytesIO(png)).size
        image = Image(content=png, media_type="image/png", width=width, height=width * down / across)
        return self.image(image, alt=alt, widest=width)

    def image(self, image: Image, *, alt: str, widest: float) -> Element:
        """A run that holds the image, scaled down to fit."""
        content = _svg_as_png(image) if image.media_type == SVG else image.content
        relationship, _ = self._part.get_or_add_image(io.BytesIO(content))
        scale, number = min(1, widest / image.width, self._tallest / image.height), next(self._numbers)
        width, height = Pt(image.width * scale), Pt(image.height * scale)
        inline = CT_Inline.new_pic_inline(number, relationship, str(number), width, height)
        inline.docPr.set("descr", visible(alt))
        inline.attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))
        return w("r", w("drawing", inline))


def _svg_as_png(image: Image) -> bytes:
    """Not every program that opens a Word file can show an SVG."""
    if find_spec("pypdfium2") is None:
        raise extra_needed(FILE, "docx")
    return workers.PRINTERS.submit(_rasterised, image).result()


def _rasterised(image: Image) -> bytes:
    """This runs in a printer, so that the image looks as it does in the PDF."""
    import pypdfium2

    from reportgen.render.printing import fetcher, load_weasyprint

    width, height = f"{image.width:.2f}pt", f"{image.height:.2f}pt"
    page = (
        f"<style>@page {{ size: {width} {height}; margin: 0 }} body {{ margin: 0 }}</style>"
        f'<img src="{image.url}" style="display: block; width: {width}; height: {height}">'
    )
    printed = load_weasyprint().HTML(string=page, url_fetcher=fetcher()).write_pdf()
    png = io.BytesIO()
    with pypdfium2.PdfDocument(printed) as pdf:
        pdf[0].render(scale=_PIXELS_PER_POINT, fill_color=(255, 255, 255, 0)).to_pil().save(png, "PNG")
    return png.getvalue()
