"""The bundled examples, for `reportgen demo`."""

from importlib.resources import files
from pathlib import Path

import yaml

from reportgen.errors import ReportgenError
from reportgen.messages import quote, suggest
from reportgen.starter.files import create

_PACKAGE = "reportgen.configs"


def example_names() -> list[str]:
    names = (file.name for file in files(_PACKAGE).iterdir())
    return sorted(name.removesuffix(".yaml") for name in names if name.endswith(".yaml"))


def copy_example(name: str, folder: Path) -> Path:
    """Returns the copied config. A file already in the folder may hold edits, so it stays and is used."""
    if name not in example_names():
        raise ReportgenError(f"There is no example {quote(name)}. {suggest(name, example_names())}")
    bundle, config = files(_PACKAGE), f"{name}.yaml"
    settings = yaml.safe_load((bundle / config).read_bytes())
    sections = settings.get("output", {}).get("own_sections", ())
    for file in (settings["data"], *(section["markdown"] for section in sections), config):
        create(folder / file, (bundle / file).read_bytes())
    return folder / config
