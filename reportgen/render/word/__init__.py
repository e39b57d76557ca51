"""report.docx: the report's blocks as a Word file, for its author to edit and hand in.

python-docx is an extra, and slow to import, so this module imports the others only when they are needed.
"""

from collections.abc import Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING

from reportgen.extras import extra_needed
from reportgen.render import workers

if TYPE_CHECKING:
    from reportgen.config import Config
    from reportgen.render.document import Document

FILE = "report.docx"


def render(document: "Document") -> dict[str, Callable[[], bytes]]:
    """The charts are drawn by the workers, and the file is put together while they are at it."""
    is_installed = find_spec("docx") is not None
    drawings = {
        name: workers.DRAWERS.submit(workers.draw_png, chart, document.report.theme)
        for name, chart in (document.charts.items() if is_installed else ())
    }

    def write() -> bytes:
        if not is_installed:
            raise extra_needed(FILE, "docx")
        from reportgen.render.word.whole import word_file

        return word_file(document, drawings)

    return {FILE: write}


def check_reference(config: "Config") -> None:
    """Refuses an `output.reference_docx` that cannot be used."""
    if config.output.reference_docx and find_spec("docx"):
        from reportgen.render.word.reference import open_reference

        open_reference(config, config.output.reference_docx)
