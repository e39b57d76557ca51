"""The one font of the charts and the page."""

import shutil
import subprocess
import sys
from functools import cache

# These three have the same widths, so a page that was measured in one can be shown in another.
PREFERRED = ("Helvetica", "Arial", "Liberation Sans")
ALWAYS_THERE = "DejaVu Sans"  # matplotlib ships it


@cache
def font_family() -> str:
    """The first preferred family that is installed, else DejaVu Sans."""
    if sys.platform in ("darwin", "win32"):
        return "Arial"  # part of both systems
    installed = _installed_families()
    return next((family for family in PREFERRED if family in installed), ALWAYS_THERE)


def font_stack(family: str) -> list[str]:
    """The family, then those that a reader's machine should try where it lacks that one."""
    return list(dict.fromkeys([family, *PREFERRED]))


def _installed_families() -> set[str]:
    """The TrueType families in fontconfig's list, which is where WeasyPrint finds its fonts."""
    if not shutil.which("fc-list"):
        return set()
    command = ["fc-list", "--format=%{family[0]}\n", ":fontformat=TrueType"]
    listed = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
    return set(listed.stdout.splitlines())
