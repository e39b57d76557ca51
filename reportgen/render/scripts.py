"""The page's JavaScript, and the data that it works from."""

import json
import zlib
from base64 import b64encode
from typing import TYPE_CHECKING

from markupsafe import Markup

from reportgen.render import readouts
from reportgen.report import templating
from reportgen.report.blocks import Slider

if TYPE_CHECKING:
    from reportgen.render.document import Document

_SCRIPTS = (
    "elements",
    "numbers",
    "unpacking",
    "table-values",
    "table-saving",
    "chart-saving",
    "wide-content",
    "plots",
    "readout",
    "slider",
    "start",
)
_CONTROLS = (
    *("copy", "copied", "save_csv", "save_png", "save_svg"),
    *("lower", "upper", "note", "rough"),
    *("keys", "same_rows", "nearest", "no_number"),
)


def script() -> Markup:
    """Without its indentation and its lines of comment."""
    lines = (
        line.strip() for name in _SCRIPTS for line in templating.own_text(f"scripts/{name}.js").splitlines()
    )
    return Markup("\n".join(line for line in lines if line and not line.startswith("//")))


def page_data(document: "Document") -> str:
    """JSON, compressed and in base 64. It holds finished texts, so that the scripts format no number."""
    say = document.report.say
    words = {key: say(f"controls.{key}") for key in _CONTROLS}
    words |= {"to": say("words.to"), "threshold": say("slider.threshold")}
    words |= {"estimate": say("tables.estimate"), "value": say("labels.value")}
    blocks = (block for section in document.sections for block in section.blocks)
    sliders = [one for block in blocks if isinstance(block, Slider) for one in (block, *block.rivals)]
    models = [_model(slider) for slider in sliders]
    sliding = [slider.model for slider in sliders]
    drawings = {
        name: readouts.drawing(chart, document.svg(chart), sliding, say)
        for name, chart in document.charts.items()
    }
    content = json.dumps({"words": words, "drawings": drawings, "models": models}, separators=(",", ":"))
    return b64encode(zlib.compress(content.encode())).decode()


def _model(slider: Slider) -> dict[str, object]:
    return {
        "name": slider.model,
        "start": slider.start,
        "rule": slider.rule,
        "texts": slider.texts,
        "emptyGaps": slider.empty_gaps,
        "beside": slider.beside,
    }
