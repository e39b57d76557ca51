"""Small reports with the author's content, read back without drawing their charts."""

import html as entities
import io
import re
from concurrent.futures import Future
from unittest import mock

import docx
from PIL import Image

from reportgen.render import html
from reportgen.render.document import Document
from reportgen.render.word.whole import word_file
from tests.support import binary, evaluate, scored


def document_of(**settings):
    return evaluate(binary(intervals={"replicates": 0}, **settings), scored(80))._new_document()


def with_markdown(folder, text, **output):
    (folder / "scope.md").write_text(text, "utf-8")
    own = [{"title": "Scope", "markdown": str(folder / "scope.md")}]
    return document_of(output={"own_sections": own, "sections": [], **output})


def page_of(document, printed=False):
    with mock.patch.object(Document, "svg", return_value=""):
        return html.page(document, printed=printed)


def own_html(document):
    return re.search(r'<section id="own-1".*?</section>', page_of(document, printed=True), re.S)[0]


def text_of(markup):
    body = re.sub(r"<(head|script).*?</\1>|<[^>]+>", " ", re.sub("<wbr>", "", markup), flags=re.S)
    return " ".join(entities.unescape(body).split())


def image_file(image, file_format="PNG", **options):
    content = io.BytesIO()
    image.save(content, file_format, **options)
    return content.getvalue()


def word_bytes(document):
    blank = Future()
    blank.set_result((image_file(Image.new("RGB", (20, 10))), ""))
    return word_file(document, dict.fromkeys(document.charts, blank))


def word_of(document):
    return docx.Document(io.BytesIO(word_bytes(document)))


def lines_of(element):
    """The text of every paragraph under an element, those in tables too."""
    return [paragraph.text for paragraph in element.xpath(".//w:p")]
