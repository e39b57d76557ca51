"""Where a report came from: enough to run it again."""

import json
import platform
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.report.report import Report
from reportgen.sources.columns import Fingerprint
from reportgen.version import VERSION


@dataclass(frozen=True)
class Provenance:
    created: datetime
    data: list[Fingerprint]
    config_name: str
    config_sha256: str
    config: dict[str, Any]  # after `extends` and the overrides, without secrets
    overrides: list[str]
    seed: int
    level: float
    replicates: int
    bounded: bool  # the summaries were; see each metric's error_bound
    history_through: str | None  # the newest entry that this run saw
    previous: str | None  # the entry that `previous` gates were judged against
    versions: dict[str, str]


def provenance(report: Report) -> Provenance:
    evaluation, config = report.evaluation, report.evaluation.config
    document, history = dict(config.origin.document), evaluation.history
    return Provenance(
        report.created,
        list(evaluation.facts.sources),
        config.origin.name,
        sha256(json.dumps(document, sort_keys=True).encode()).hexdigest(),
        document,
        list(config.origin.overrides),
        config.seed,
        config.intervals.level,
        config.intervals.replicates,
        evaluation.bounded,
        history.through,
        history.last_good.name if history.last_good else None,
        {
            "reportgen": VERSION,
            "Python": platform.python_version(),
            "NumPy": np.__version__,
            "pyarrow": pa.__version__,
        },
    )
