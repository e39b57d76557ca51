"""The one formatter: about three significant digits, and never a false 0%, 100% or 1.000."""

import math
import re
from collections.abc import Callable, Sequence
from decimal import Decimal

UNDEFINED = "n/a"
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202d\u202e\ud800-\udfff\ufffe\uffff]")


def _signed(text: str) -> str:
    return text.replace("-", "−")


def _fixed(value: float, decimals: int, ends: tuple[float, ...]) -> str:
    """Add decimals until the text no longer claims to be an end of the scale that the value is not."""
    while round(value, decimals) in ends and min(abs(value - end) for end in ends) > 1e-10:
        decimals += 1
    return _signed(f"{round(value, decimals) + 0.0:,.{decimals}f}")


def percentage(value: float, extra: int = 0) -> str:
    """A figure that is in percent already."""
    if abs(value) >= 1000:
        return amount(value, extra) + "%"
    return _fixed(value, extra + (2 if 1e-10 < abs(value) < 0.995 else 1), (0, 100)) + "%"


def percent(share: float, extra: int = 0) -> str:
    return percentage(100 * share, extra)


def score(value: float, extra: int = 0) -> str:
    """A figure without a unit, on a scale near 1."""
    if abs(value) >= 10:
        return amount(value, extra)
    decimals = 4 if 1e-10 < abs(value) < 0.00995 else 2 if abs(value) > 1.1 else 3
    return _fixed(value, extra + decimals, (0, 1))


def amount(value: float, extra: int = 0) -> str:
    """A figure in the user's own unit, of any size."""
    if value == 0:
        return "0"
    if not 1e-5 <= abs(value) < 1e13:
        return _signed(f"{value:.{2 + extra}e}")
    magnitude = math.floor(math.log10(abs(float(f"{value:.{3 + extra}g}"))))
    return _signed(f"{value:,.{max(0, 2 + extra - magnitude)}f}")


def count(value: float, extra: int = 0) -> str:
    """A number of rows, which weights can make fractional."""
    if abs(value - round(value)) < 1e-9 and not 0 < abs(value) < 1e-9:
        return _signed(f"{round(value):,}")
    return amount(value, extra)


STYLES: dict[str, Callable[[float, int], str]] = {
    style.__name__: style for style in (percentage, percent, score, amount, count)
}


def number(value: float | None, style: str, extra: int = 0) -> str:
    return UNDEFINED if value is None or math.isnan(value) else STYLES[style](value, extra)


def digits_apart(first: float | None, second: float | None, style: str) -> int:
    """The extra digits that two different numbers need to look different."""
    if first is None or second is None or math.isclose(first, second, rel_tol=1e-11):
        return 0
    return next((n for n in range(9) if number(first, style, n) != number(second, style, n)), 9)


def exact(value: float) -> str:
    """Every digit, as for a threshold that must reproduce its counts."""
    if value and not 1e-6 <= abs(value) < 1e15:
        return repr(float(value))
    return f"{Decimal(repr(float(value) + 0.0)).normalize():f}"


def p_value(value: float | None) -> str:
    if value is None:
        return UNDEFINED
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def listing(items: Sequence[str], most: int = 5) -> str:
    shown = list(items) if len(items) <= most else [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def shortened(text: str, most: int) -> str:
    """Cut from the middle, since long names tend to differ at an end."""
    if len(text) <= most:
        return text
    tail = (most - 1) * 2 // 5
    return f"{text[: most - 1 - tail].rstrip()}…{text[len(text) - tail :].lstrip()}"


def visible(text: str) -> str:
    """Spells out control characters, which would vanish, break an SVG or reverse the text after them."""
    return _INVISIBLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
