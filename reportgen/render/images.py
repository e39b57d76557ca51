"""Images as data URLs, since a report fetches nothing."""

import io
from base64 import b64encode
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reportgen.config import Config

SVG = "image/svg+xml"
_LOGO_SUFFIXES = (".svg", ".png", ".jpg", ".jpeg")
_LARGEST_LOGO = 2_000_000


def data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def logo_url(config: "Config") -> str | None:
    if config.output.logo is None:
        return None
    key, typed = ("output", "logo"), config.output.logo
    path = config.origin.path(key, typed)
    if not path.is_file() or path.suffix.lower() not in _LOGO_SUFFIXES:
        problem = f'there is no SVG, PNG or JPEG file "{typed}". Give its path from the config.'
        raise config.origin.fault(key, problem)
    if path.stat().st_size > _LARGEST_LOGO:
        problem = f'"{typed}" is over 2 MB, and every report would carry it. Use a smaller one.'
        raise config.origin.fault(key, problem)
    content = path.read_bytes()
    if path.suffix.lower() == ".svg":
        return data_url(content, SVG)
    try:
        return _raster_url(content)
    except OSError:
        raise config.origin.fault(key, f'"{typed}" cannot be read as an image. Save it again.') from None


def _raster_url(content: bytes) -> str:
    """In colours that a PDF/A file can hold: it declares sRGB, and WeasyPrint writes 8 bits a channel."""
    from PIL import Image, ImageOps

    original = Image.open(io.BytesIO(content))
    original.load()
    if original.mode == "CMYK":
        converted = ImageOps.exif_transpose(original).convert("RGB")
    elif original.mode.startswith("I"):  # 16-bit grey
        converted = original.point(lambda level: level / 257).convert("L")
    else:
        return data_url(content, original.get_format_mimetype() or "image/png")
    converted.info.clear()  # its colour profile no longer applies
    saved = io.BytesIO()
    converted.save(saved, "PNG")
    return data_url(saved.getvalue(), "image/png")
