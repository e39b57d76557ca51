"""Running `init` as a user would, and following what `run` then says."""

import re
from pathlib import Path

from reportgen.config import load_config
from reportgen.errors import ReportgenError
from reportgen.starter import write_starter


def start(data, folder, **options):
    """The config's path, and what `init` said. `data` is a path, or a DataFrame to save as CSV."""
    out = folder / f"{len(list(folder.iterdir()))}.yaml"
    if not isinstance(data, Path):
        data.to_csv(out.with_suffix(".csv"), index=False)
        data = out.with_suffix(".csv")
    said = []
    write_starter(str(data), out, tell=said.append, **options)
    return out, "\n".join(said)


def offered(path):
    """The number of the line that is refused as still to be chosen, and the lines offered in its place."""
    try:
        load_config(path)
    except ReportgenError as error:
        first, *lines = str(error).splitlines()
        assert "is still to be chosen" in first
        return int(re.search(r"\.yaml:(\d+):", first)[1]), [line.strip() for line in lines]
    return None, []


def choose(path, line):
    """Writes one of the offered lines in place of the open one."""
    number, lines = offered(path)
    assert line in lines
    text = path.read_text().splitlines()
    text[number - 1] = re.match(" *", text[number - 1])[0] + line
    path.write_text("\n".join(text))
