"""HTML to PDF/A-3b, here or in a second process that loads WeasyPrint while the first computes."""

import gc
import io
import logging
import pickle
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from logging.handlers import BufferingHandler
from pathlib import Path
from threading import Lock
from typing import Any, TypeAlias

from reportgen.errors import ReportgenError, UnavailableError

_INSTALL = {
    "darwin": (
        "`brew install pango`. Unless Python is from Homebrew too, also run "
        "`export DYLD_FALLBACK_LIBRARY_PATH=$(brew --prefix)/lib`"
    ),
    "win32": (
        "`pacman -S mingw-w64-ucrt-x86_64-pango` in the UCRT64 shell of MSYS2. "
        r"If that is not in C:\msys64, set WEASYPRINT_DLL_DIRECTORIES to its ucrt64\bin folder"
    ),
    "apt-get": "`sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-liberation`",
    "dnf": "`sudo dnf install pango liberation-sans-fonts`",
    "apk": "`apk add pango ttf-liberation`",
    "pacman": "`sudo pacman -S pango ttf-liberation`",
}
_ONE_AT_A_TIME = Lock()  # Pango's font maps are not thread-safe


@dataclass(frozen=True)
class Job:
    html: str
    attachments: Mapping[str, bytes]
    created: datetime


@dataclass(frozen=True)
class Printed:
    pdf: bytes
    warnings: tuple[str, ...]


StartPdf: TypeAlias = Callable[[Job], Callable[[], Printed]]  # gives a function that waits for the result


def in_this_process(job: Job) -> Callable[[], Printed]:
    return partial(print_pdf, job)


def _weasyprint() -> Any:
    try:
        with redirect_stdout(io.StringIO()):  # it prints its own advice before it raises
            import weasyprint
    except (OSError, ImportError) as error:
        from shutil import which

        command = _INSTALL.get(sys.platform) or _INSTALL[next(filter(which, _INSTALL), "apt-get")]
        raise UnavailableError(
            f"The PDF needs the Pango libraries, which did not load. Install them with {command}."
        ) from error
    return weasyprint


def print_pdf(job: Job) -> Printed:
    with _ONE_AT_A_TIME:
        weasyprint, log = _weasyprint(), BufferingHandler(sys.maxsize)
        attachments = [
            weasyprint.Attachment(
                string=content, name=name, created=job.created, modified=job.created, relationship="Data"
            )
            for name, content in job.attachments.items()
        ]
        fetcher = weasyprint.URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)
        logging.getLogger("weasyprint").addHandler(log)
        try:
            page = weasyprint.HTML(string=job.html, url_fetcher=fetcher)
            pdf = page.write_pdf(
                pdf_variant="pdf/a-3b", attachments=attachments, finisher=_without_interpolation
            )
        except weasyprint.urls.FatalURLFetchingError:
            message = "The logo or a template refers to a URL or file, and a report fetches nothing."
            raise ReportgenError(f"{message} Embed it as a data: URL.") from None
        finally:
            logging.getLogger("weasyprint").removeHandler(log)
    return Printed(pdf, _warnings([record for record in log.buffer if record.levelno >= logging.WARNING]))


def _without_interpolation(_document: object, pdf: Any) -> None:
    """PDF/A forbids asking the viewer to smooth an image. No style reaches an emoji, or inside an SVG."""
    for item in pdf.objects:
        if "Interpolate" in getattr(item, "extra", ()):
            item.extra["Interpolate"] = "false"


def _warnings(records: list[logging.LogRecord]) -> tuple[str, ...]:
    glyphs = [record for record in records if ".notdef" in str(record.msg) and isinstance(record.args, tuple)]
    warnings = [
        f"PDF: {record.getMessage().partition('base64')[0][:200]}"
        for record in records
        if record not in glyphs
    ]
    if missing := "".join(dict.fromkeys(str(next(iter(record.args or ()))) for record in glyphs)):
        fonts = (
            "Install the Noto fonts (on Debian: fonts-noto-core, fonts-noto-cjk and fonts-noto-color-emoji)."
        )
        warnings.append(f'No font here has the characters "{missing[:20]}", so the PDF shows boxes. {fonts}')
    return tuple(dict.fromkeys(warnings))


class Printer:
    """A process of its own, which ends when this one does."""

    def __init__(self) -> None:
        root = str(Path(__file__).parents[2])
        code = f"import sys; sys.path.append({root!r}); from {__name__} import serve; serve()"
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", code], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        )

    def __call__(self, job: Job) -> Printed:
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump(job, self._process.stdin)
            self._process.stdin.flush()
            answer = pickle.load(self._process.stdout)
        except (EOFError, OSError) as error:
            raise UnavailableError(
                "The process that makes the PDF stopped. Is the machine out of memory?"
            ) from error
        if isinstance(answer, Exception):
            raise answer
        assert isinstance(answer, Printed)
        return answer

    def close(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:
            pass


def serve() -> None:
    gc.disable()  # layout makes very many objects, and looking for cycles among them is slow
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    with suppress(Exception):  # a fault here comes again with the first job, and is reported then
        print_pdf(Job('<p style="font: 9pt Helvetica">Loads the <b>fonts</b>.', {}, datetime.min))
    with suppress(EOFError):
        while job := pickle.load(sys.stdin.buffer):
            answer: Printed | Exception
            try:
                answer = print_pdf(job)
            except Exception as error:
                answer = (
                    error if isinstance(error, ReportgenError) else RuntimeError(f"making the PDF: {error!r}")
                )
            pickle.dump(answer, answers)
            answers.flush()
            gc.collect()
