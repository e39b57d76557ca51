"""Reading the files that `output.own_sections` names. Any fault in them is a config error."""

import os
from base64 import b64decode
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from reportgen.config import Config
from reportgen.config.origin import Key, Origin
from reportgen.formatting import shortened
from reportgen.messages import quote
from reportgen.report.blocks import Block
from reportgen.report.own import markdown
from reportgen.report.own.tables import csv_table
from reportgen.report.prose import Image
from reportgen.sources.files import File

_LARGEST_TEXT = 5_000_000
_LARGEST_IMAGE = 30_000_000
_BYTES_FOR_IMAGES = 150_000  # for all of them together, so that the HTML stays small


def own_blocks(config: Config) -> list[list[Block]]:
    """The blocks of each own section."""
    origin = config.origin
    sections = {("output", "own_sections", n): own for n, own in enumerate(config.output.own_sections)}
    trees = {
        key: markdown.parse(_text(origin, (*key, "markdown"), own.markdown))
        for key, own in sections.items()
        if own.markdown
    }
    bytes_each = _BYTES_FOR_IMAGES // max(1, sum(map(markdown.count_images, trees.values())))

    contents = []
    for key, own in sections.items():
        blocks: list[Block] = []
        if own.markdown:
            load_image = partial(_image, origin, (*key, "markdown"), own.markdown, bytes_each)
            blocks += markdown.Converter(title=own.title, load_image=load_image).convert(trees[key])
        if own.table:
            path = origin.file((*key, "table", "path"), own.table.path, most_bytes=_LARGEST_TEXT)
            blocks.append(
                csv_table(File(path.absolute(), own.table.path), own.table, origin, (*key, "table"))
            )
        if not blocks:
            problem = "has nothing to show. Give it a `markdown` file with some text, or a `table`."
            raise origin.fault(key, f"{quote(own.title)} {problem}")
        contents.append(blocks)
    return contents


def _text(origin: Origin, key: Key, typed: str) -> str:
    try:
        text = origin.file(key, typed, most_bytes=_LARGEST_TEXT).read_text("utf-8-sig")
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise origin.fault(key, f"{quote(typed)} is not UTF-8 text. Save it as Markdown in UTF-8.")
    return text


def _image(origin: Origin, key: Key, markdown_file: str, most_bytes: int, address: str) -> Image:
    from reportgen.report.own.images import BadImageError, fitted_image  # Pillow is slow to import

    folders = origin.path(key, markdown_file).parent, origin.place(key).folder
    try:
        content = _image_bytes(address, folders)
        if content is None:
            raise BadImageError("is outside the folders of that file and of the config. Copy it there.")
        return fitted_image(content, most_bytes)
    except BadImageError as error:
        problem = str(error)
    except (OSError, ValueError):
        problem = "is not a file that can be read, of up to 30 MB. Give its path from that file."
    raise origin.fault(
        key, f"the image {quote(shortened(unquote(address), 200))} in {markdown_file} {problem}"
    )


def _image_bytes(address: str, folders: tuple[Path, Path]) -> bytes | None:
    """None for a file outside these folders. Its address starts from the first."""
    if address.startswith("data:"):
        return b64decode(unquote(address.partition(";base64,")[2]))
    path = Path(os.path.realpath(folders[0] / unquote(address).replace("\\", "/")))
    if not any(path.is_relative_to(folder.resolve()) for folder in folders):
        return None
    if not path.is_file() or path.stat().st_size > _LARGEST_IMAGE:
        raise FileNotFoundError(path)
    return path.read_bytes()
