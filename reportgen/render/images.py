"""Images as data URLs, since a report fetches nothing."""

from base64 import b64encode

from reportgen.config import Config

_IMAGE_TYPES = {".svg": "image/svg+xml", ".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg"}
_LARGEST_LOGO = 2_000_000


def data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def logo_url(config: Config) -> str | None:
    if config.output.logo is None:
        return None
    key, typed = ("output", "logo"), config.output.logo
    path = config.origin.path(key, typed)
    if not path.is_file() or path.suffix.lower() not in _IMAGE_TYPES:
        raise config.origin.fault(
            key, f'there is no SVG, PNG or JPEG file "{typed}". Give its path from the config.'
        )
    if path.stat().st_size > _LARGEST_LOGO:
        raise config.origin.fault(
            key, f'"{typed}" is over 2 MB, and every report would carry it. Use a smaller one.'
        )
    return data_url(path.read_bytes(), _IMAGE_TYPES[path.suffix.lower()])
