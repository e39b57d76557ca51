"""Writing a file that is the user's from then on."""

from contextlib import suppress
from pathlib import Path

from reportgen.publish.staging import writing


def create(path: Path, content: bytes) -> bool:
    """Returns False, and changes nothing, if the file is already there."""
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("xb") as file:
                file.write(content)
        except FileExistsError:
            return False
        except OSError:
            with suppress(OSError):  # half a file would later pass for the user's own
                path.unlink()
            raise
    return True
