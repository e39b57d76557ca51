"""Reads dates as people write them, and names the period of each."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from reportgen.config.settings import Time
from reportgen.dataset.chunks import Coded
from reportgen.dataset.labels import plain
from reportgen.dataset.texts import abridged, distinct
from reportgen.sources.buffers import mask_of

# The time of day and its zone are dropped: a row belongs to the day that is written in it.
ZONE = r"(\s*(Z|UTC|[A-Z]{1,4}T))?(\s*[+-]\d{2}(:?\d{2})?)?"
CLOCK = rf"(T|,?\s+(at\s+)?)\d{{1,2}}:\d{{2}}(:\d{{2}}([.,]\d+)?)?(\s*[AaPp]\.?[Mm]\.?)?{ZONE}"
CLOCK_FORMAT = re.compile(rf"(T|,?\s+(at\s+)?)%-?[HI]:%M(:%S([.,]%f)?)?(\s*%p)?{ZONE}(\s*%[zZ])*")
ISO_DAY = r"^\d{4}-\d{2}-\d{2}([T ]\d|$)"
MONTHS = "january february march april may june july august september october november december"
WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+")
ORDERS = ("dmy", "mdy", "ymd")


def days_of(texts: pa.StringArray, time: Time) -> Coded:
    """The column without its times of day, which leaves few distinct texts."""
    values, rows = abridged(texts)
    if time.format is None and mask_of(pc.match_substring_regex(values, ISO_DAY)).all():
        values = pc.binary_slice(values.cast(pa.binary()), 0, 10).cast(pa.string())
    elif time.format is None or not re.search("%[HIMSTXcs]", _day_format(time.format)):
        values = pc.replace_substring_regex(values, CLOCK, "")
    days, codes = distinct(values)
    return Coded.of(days.to_pylist(), codes[rows])


@lru_cache(maxsize=2**15)
def read_day(text: str, time: Time) -> dict[str, date]:
    """The date under each order of day, month and year in which the text is one."""
    if time.format is not None:
        with suppress(ValueError, re.error):
            return dict.fromkeys(ORDERS, datetime.strptime(text, _day_format(time.format)).date())
        return {}
    text = WEEKDAY.sub("", plain(text).lower())
    if compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)(t?\d{4}(\d\d)?(z|[+-]\d\d(\d\d)?)?)?", text):
        text = "-".join(compact.groups()[:3])
    fields = re.split(r"[\s/.,-]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b|\bof\b", "", text).rstrip("."))
    if glued := re.fullmatch(r"(\d\d?)([a-z]{3})(\d{4})", text):
        fields = list(glued.groups())
    if len(fields) == 2 and time.every in ("month", "quarter"):
        day = _date(fields[0], fields[1], "1", short_year=False) or _date(
            fields[1], fields[0], "1", short_year=False
        )
        return dict.fromkeys(ORDERS, day) if day else {}
    if len(fields) != 3:
        return {}
    named = any(field.isalpha() for field in fields)
    days = {}
    for order in ORDERS:
        year, month, day_of_month = (fields[order.index(part)] for part in "ymd")
        if day := _date(year, month, day_of_month, short_year=not (named and order == "ymd")):
            days[order] = day
    # A month's name or a leading year leaves no doubt, whatever order the other rows are in.
    return (
        dict.fromkeys(ORDERS, *days.values()) if len(days) == 1 and (named or len(fields[0]) == 4) else days
    )


def settle_order(texts: Iterable[str], time: Time) -> str:
    """The one order that reads the whole column. A ValueError says why there is none."""
    days = {text: read_day(text, time) for text in sorted(texts)}
    orders = [order for order in ORDERS if all(order in day for day in days.values())]
    if not orders:
        examples = {next(text for text, day in days.items() if order not in day) for order in ORDERS[:2]}
        shown = " and ".join(f'"{text}"' for text in sorted(examples))
        raise ValueError(
            f"no one order of day and month fits all its dates, such as {shown}. Write them all one way."
        )
    years = {order: len({day[order].year for day in days.values()}) for order in orders}
    if years.get("ymd", 0) > min(years.values()):  # 25/03/26 and 14/04/26 are not eleven years apart
        orders.remove("ymd")
    for text, day in days.items():
        if len(meanings := {day[order] for order in orders}) > 1:
            either = " or ".join(f"{d.day} {d:%B %Y}" for d in sorted(meanings))
            formats = " or ".join(f'"{_format_of(text, order)}"' for order in orders)
            raise ValueError(f'"{text}" may be {either}. Set `time.format` to {formats}.')
    return orders[0]


def period_of(day: date, every: str) -> str:
    """The names sort in time order."""
    if every == "week":
        return "{:04}-W{:02}".format(*day.isocalendar())
    if every == "quarter":
        return f"{day.year:04}-Q{(day.month + 2) // 3}"
    return day.isoformat()[: 7 if every == "month" else 10]


def _day_format(written: str) -> str:
    written = written.replace("%F", "%Y-%m-%d").replace("%T", "%H:%M:%S").replace("%-", "%")
    return CLOCK_FORMAT.sub("", written)


def _format_of(text: str, order: str) -> str:
    parts = iter(order)
    return re.sub(
        r"\d+", lambda field: "%Y" if (part := next(parts)) and len(field[0]) == 4 else f"%{part}", text
    )


def _date(year: str, month: str, day: str, short_year: bool) -> date | None:
    if month.isalpha() and len(month) >= 3:
        month = next((str(n) for n, name in enumerate(MONTHS.split(), 1) if name.startswith(month)), month)
    with suppress(ValueError):
        if len(year) == 2 and short_year:
            year = str(datetime.strptime(year, "%y").year)
        if len(year) == 4 and len(month) <= 2 and len(day) <= 2:
            return date(int(year), int(month), int(day))
    return None
