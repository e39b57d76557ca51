"""Earlier runs, read from their results.json."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from reportgen.config import Config
from reportgen.dataset.labels import label_key
from reportgen.record.estimates import Choice, Estimate, Profile
from reportgen.record.lookup import Estimates
from reportgen.sources.columns import Fingerprint

TREND_RUNS = 60
_TREND_BYTES = 50_000_000  # runs with very many groups give a shorter trend, not a slow report


class _Provenance(BaseModel):
    model_config = ConfigDict(defer_build=True)

    created: datetime
    data: list[Fingerprint]
    level: float = Field(gt=0, lt=1)


class Run(BaseModel):
    """The part of results.json that a later run uses."""

    model_config = ConfigDict(defer_build=True)

    format: Literal[1]
    task: str
    truth: str
    positive: str | None
    passed: bool
    models: list[Profile]
    metrics: list[Estimate]
    use_cases: list[Choice]
    provenance: _Provenance
    name: str = ""

    @cached_property
    def estimates(self) -> Estimates:
        return Estimates(self.metrics)

    def profile(self, name: str, under_review: bool) -> Profile | None:
        """The model under review follows the one that was, even when it is renamed."""
        named = (model for model in self.models if model.name == name)
        return next(named, self.models[0] if under_review and self.models else None)

    def mismatch(self, config: Config) -> str | None:
        """What makes this run another question than the config's."""
        ours = {"task": config.task, "truth": config.truth, "positive class": config.labels.positive}
        theirs = (self.task, self.truth, self.positive)
        differing = (
            what
            for (what, a), b in zip(ours.items(), theirs, strict=True)
            if label_key(a or "") != label_key(b or "")
        )
        return next(differing, None)


def read_run(path: Path, name: str) -> Run:
    run = Run.model_validate_json(path.read_bytes())
    run.name = name
    return run


@dataclass(frozen=True)
class History:
    through: str | None  # the newest entry there was
    runs: tuple[Run, ...]  # the comparable ones, oldest first
    last_good: Run | None
    unlike: dict[str, str]  # entry -> what differs
    damaged: tuple[str, ...]
    pinned: dict[str, Run]  # by the path that a gate gives


def read_history(config: Config, through: str | None = None) -> History:
    """With `through`, as the folder stood when that entry was its newest."""
    folder = config.origin.path(("history",), config.history) if config.history else None
    found = folder.iterdir() if folder and folder.is_dir() else ()
    entries = sorted(
        (e for e in found if e.name[0].isdigit() and (through is None or e.name <= through)), reverse=True
    )
    runs: list[Run] = []
    last_good, unlike, damaged, size = None, {}, [], 0
    wants_last_good = any(gate.versus == "previous" for gate in config.gates)
    for entry in entries:
        trend_is_full = len(runs) >= TREND_RUNS or size > _TREND_BYTES
        if trend_is_full and (last_good or not wants_last_good):
            break
        try:
            run = read_run(entry / "results.json", entry.name)
        except (OSError, ValidationError):
            damaged.append(entry.name)
            continue
        if mismatch := run.mismatch(config):
            unlike[entry.name] = mismatch
            continue
        last_good = last_good or (run if run.passed else None)
        if not trend_is_full:
            runs.append(run)
            size += (entry / "results.json").stat().st_size
    newest = entries[0].name if entries else None
    return History(newest, tuple(runs[::-1]), last_good, unlike, tuple(damaged), dict(_pinned(config)))


def _pinned(config: Config) -> Iterator[tuple[str, Run]]:
    for index, gate in enumerate(config.gates):
        if gate.versus is None or gate.versus in ("previous", *(model.name for model in config.models)):
            continue
        key = ("gates", index, "versus")
        try:
            run = read_run(config.origin.path(key, gate.versus), gate.versus)
        except (OSError, ValidationError):
            message = f'"{gate.versus}" is not a model, "previous", or the path of a readable results.json.'
            raise config.origin.fault(key, message) from None
        if mismatch := run.mismatch(config):
            raise config.origin.fault(
                key, f"{gate.versus} has another {mismatch}. Pin a run of this evaluation."
            )
        yield gate.versus, run
