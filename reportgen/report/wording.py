"""Filling in the report's sentences, which are in templates/wording.toml."""

import re

from reportgen.evaluation.evaluation import Evaluation
from reportgen.report import templating
from reportgen.report.filters import NOTATION
from reportgen.report.notation import Notation
from reportgen.report.sentences import FILE, load_sentences


class Wording(Notation):
    """One run's words: call it for a sentence, as in `say("summary.rows", rows=rows)`."""

    def __init__(self, evaluation: Evaluation) -> None:
        super().__init__(evaluation)
        self._config = config = evaluation.config
        self._sentences = load_sentences(config)
        classes = evaluation.facts.classes
        self._always_given = {
            NOTATION: self,
            "task": config.task,
            "level": f"{100 * config.intervals.level:.10g}%",
            "weighted": self.weighted,
            "queued": isinstance(evaluation.model.threshold, str),  # the first use case is a queue
            "by_weight": self.by_weight,
            "units": "units of weight" if self.weighted else "rows",
            "negative": self.class_name(classes[0]) if classes else None,
            "positive": self.class_name(classes[-1]) if classes else None,
            "low_is_positive": evaluation.model.facts.sign < 0,
            "has_samples": len(config.samples) > 1,
            "frozen": any(choice.chosen_on for choice in evaluation.choices),
            "has_section": self.has_section,
        }

    def __call__(self, key: str, /, **values: object) -> str:
        with templating.user_faults(self._config, place=f"{FILE}: {key}"):
            text = self._sentences.get_template(key).render(self._always_given | values)
        return _tidied(text)

    def if_worded(self, key: str, /, **values: object) -> str:
        """The sentence, or "" where the wording has no such entry."""
        return self(key, **values) if key in self._sentences.list_templates() else ""

    def has_section(self, name: str) -> bool:
        """Whether `output.sections` keeps a section, so that a sentence may point to it."""
        kept = self._config.output.sections
        return kept is None or name in kept


def _tidied(text: str) -> str:
    """On one line, without the spaces that a template's line breaks leave before punctuation."""
    one_line = re.sub(r"[ \t\n]+", " ", text).strip()
    return re.sub(r" (?=[.,;:] |[.,;:]$)", "", one_line)
