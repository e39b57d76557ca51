"""Faults in where the data comes from."""

from reportgen.config.checks.common import Faults
from reportgen.config.origin import Key
from reportgen.config.settings import Config, Source


def sources_faults(config: Config) -> Faults:
    if config.data:
        yield from source_faults(("data",), config.data)
    for i, model in enumerate(config.models):
        if model.data:
            yield from source_faults(key := ("models", i, "data"), model.data)
            if not (model.data.path or model.data.url):
                yield key, "needs a `path`, or a `url` and a `query`."
            if not config.id:
                yield key, "is joined to the main data on `id`. Name that column, as in `id: row_id`."


def source_faults(key: Key, source: Source) -> Faults:
    if source.url and "://" not in source.url and "${" not in source.url:
        # Its value is not shown: a password cannot be told from the rest.
        yield (*key, "url"), "is not a URL. Write it as in postgresql://user:${PASSWORD}@host/database."
    if source.url and not source.query:
        yield (*key, "url"), "is for a database, and needs a `query`. Give the URL of a file as `path`."
    if source.query and not source.url:
        yield (*key, "query"), "needs the database's `url` beside it."
    for name in ("path", "sheet", "delimiter"):
        if source.url and getattr(source, name):
            yield (*key, name), "is for a file, and `url` is for a database. Keep one."


def scheduler_faults(config: Config) -> Faults:
    reasons = {"fit": "a fit needs all rows on one machine", "data": "a join needs all rows on one machine"}
    for i, model in enumerate(config.models):
        for name, reason in reasons.items():
            if config.scheduler and getattr(model, name):
                yield ("models", i, name), f"does not work with `scheduler`: {reason}. Remove one of them."
