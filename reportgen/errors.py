"""The two ways a run fails, told apart by who can mend it."""


class ReportgenError(Exception):
    """The command, config or data is wrong. The message names the place and the fix."""

    exit_code = 2


class UnavailableError(ReportgenError):
    """The input may be right, but a disk, server or library is not there to serve it."""

    exit_code = 3
