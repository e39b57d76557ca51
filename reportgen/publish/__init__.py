"""Finished files to disk, so that a kill, a full disk or a second run at once loses nothing."""

from reportgen.publish.history import archive
from reportgen.publish.outputs import Moved, Published, publish

__all__ = ["Moved", "Published", "archive", "publish"]
