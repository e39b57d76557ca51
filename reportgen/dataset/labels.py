"""Which class a text in the data stands for, as far as the config alone says."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from reportgen.config.origin import Key
from reportgen.config.settings import Config
from reportgen.dataset.texts import MISSING_WORDS
from reportgen.messages import closest, listing, quote

WHOLE_NUMBER = re.compile(r"([+-]?(?:0|[1-9]\d*))(?:\.0+|,00?)")  # "1,000" may be a thousand


def plain(text: str) -> str:
    """The text without the differences that come of how it was stored."""
    text = unicodedata.normalize("NFC", text).strip()
    return whole[1] if (whole := WHOLE_NUMBER.fullmatch(text)) else text


@lru_cache(maxsize=2**15)
def label_key(text: str) -> str:
    """Equal for texts that differ only in letter case, outer spaces, Unicode form, or as 1 and 1.0."""
    return plain(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold()))


def commonest_first(cases: Mapping[str, int]) -> list[str]:
    """The texts by their number of cases, with ties broken alike whatever the order of the rows."""
    return sorted(cases, key=lambda text: (-cases[text], text))


def commonest_spellings(cases: Mapping[str, int]) -> dict[str, str]:
    """For each text, the commonest of those that match it."""
    by_key: dict[str, str] = {}
    return {text: by_key.setdefault(label_key(text), text) for text in commonest_first(cases)}


class Spellings:
    """Texts typed in the config. They match loosely, except those that only their spelling tells apart."""

    def __init__(self, typed: Iterable[str]) -> None:
        self.exact = {unicodedata.normalize("NFC", text).strip(): text for text in typed}
        self.loose: dict[str, str | None] = {}
        for text in self.exact.values():
            self.loose[label_key(text)] = None if label_key(text) in self.loose else text

    def find(self, text: str) -> str | None:
        """The typed text that this one matches."""
        exact = self.exact.get(unicodedata.normalize("NFC", text).strip())
        return self.loose.get(label_key(text)) if exact is None else exact


@dataclass(frozen=True)
class Label:
    """A class, whatever its spelling in the data."""

    name: str  # the config's spelling, or else the `label_key`
    known: bool  # the config names it


class Vocabulary:
    """The classes that the config names, and the values that it maps to them."""

    def __init__(self, config: Config) -> None:
        labels = config.labels
        self.origin = config.origin
        self.mapped = Spellings(labels.map)
        self.targets = labels.map
        self.declared = labels.classes or self._scored_classes(config)
        names = list(self.declared or dict.fromkeys(filter(None, labels.map.values())))
        self.names = Spellings(names)
        self.positive = None
        if labels.positive is not None:
            if not self.declared and len(names) < 2 and self._typed(labels.positive) is None:
                self.names = Spellings([*names, labels.positive])
            self.positive = self.resolve(labels.positive, ("labels", "positive"))
        self.targets = {
            value: target and self.resolve(target, ("labels", "map", value))
            for value, target in labels.map.items()
        }

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.names.exact.values())

    def read(self, text: str) -> Label | None:
        """The label that a text in the data stands for, or None for a missing value."""
        if (value := self.mapped.find(text)) is not None:
            return Label(self.targets[value], known=True) if self.targets[value] else None
        if (name := self.names.find(text)) is not None:
            return Label(name, known=True)
        key = label_key(text)
        return None if not key or key in MISSING_WORDS else Label(key, known=False)

    def resolve(self, typed: str, key: Key) -> str:
        """The class that a setting refers to."""
        if (name := self._typed(typed)) is None:
            classes = listing(map(quote, self.classes))
            fix = closest(typed, self.classes) or "Name one of them."
            raise self.origin.fault(key, f"{quote(typed)} is none of the classes: {classes}. {fix}")
        return name

    def _typed(self, typed: str) -> str | None:
        """The class that a setting names, itself or through a value that maps to it."""
        if (name := self.names.find(typed)) is not None:
            return name
        value = self.mapped.find(typed)
        return None if value is None else self.names.find(self.targets[value])

    def _scored_classes(self, config: Config) -> tuple[str, ...]:
        """The keys of the first `scores`, which may be classes or the values that map to them."""
        keys = next((tuple(model.scores) for model in config.models if model.scores), ())
        targets = Spellings(self.targets.values())
        names = []
        for key in keys:
            value = None if targets.find(key) else self.mapped.find(key)
            names.append(key if value is None else self.targets[value])
        return tuple(dict.fromkeys(names))
