"""A scale, and round ticks along it."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.arrays import Floats
from reportgen.charts.canvas import text_width


@dataclass(frozen=True)
class Axis:
    label: str
    low: float = 0
    high: float = 1
    percent: bool = False
    names: Mapping[float, str] | None = None  # ticks that are not numbers

    @classmethod
    def around(
        cls,
        label: str,
        values: Iterable[float | None],
        percent: bool = False,
        limits: tuple[float, float] = (-math.inf, math.inf),
    ) -> "Axis":
        finite = [value for value in values if value is not None and math.isfinite(value)] or [0.0]
        low, high = min(finite), max(finite)
        margin = 0.06 * (high - low) if high - low > 1e-12 * abs(high) else abs(low) / 10 or 0.1
        return cls(
            label, max(low - margin, min(limits[0], low)), min(high + margin, max(limits[1], high)), percent
        )

    def share(self, values: Any) -> Floats:
        """How far along each value lies; one beyond an end rests on it."""
        shares: Floats = np.clip((np.asarray(values, float) - self.low) / (self.high - self.low or 1), 0, 1)
        return shares

    def ticks(self, length: float, across: bool) -> Mapping[float, str]:
        """As many as fit, up to about six. Labels `across` the page need room for their width."""
        for most in range(6, 0, -1):
            ticks = self._ticks(most)
            room = max((text_width(text) + 10 for text in ticks.values()), default=0) if across else 14
            gaps = np.diff(self.share(list(ticks))) * length
            if not len(gaps) or gaps.min() >= room:
                break
        return ticks

    def _ticks(self, most: int) -> Mapping[float, str]:
        if self.names is not None:
            places = list(self.names)[::-1][:: math.ceil(len(self.names) / most)][::-1]
            return {place: self.names[place] for place in places}
        rough = (self.high - self.low or 1) / most
        power = 10.0 ** math.floor(math.log10(rough))
        step = power * next(factor for factor in (1, 2, 5, 10) if power * factor >= rough * (1 - 1e-9))
        multiples = range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)
        return {multiple * step: self._text(multiple * step, step) for multiple in multiples}

    def _text(self, value: float, step: float) -> str:
        scale, suffix = (100, "%") if self.percent else (1e-6, "M") if 1e5 <= step < 1e12 else (1, "")
        if not value or not 1e-7 < step < 1e12:
            return f"{value:.14g}{'%' * self.percent}".replace("-", "−")
        decimals = max(0, -math.floor(math.log10(step * scale) + 1e-9))
        return f"{value * scale:,.{decimals}f}{suffix}".replace("-", "−")
