"""What a chart shows: finished arrays and texts, which can be pickled and drawn in another process."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Chart:
    name: str  # says what it shows; unique in a report, and safe as a file's name
    width: float  # in points. The height follows from the text, which is measured when it is drawn


@dataclass(frozen=True, kw_only=True)
class Drawn(Chart):
    """A chart that is SVG already."""

    svg: str

    def encode(self) -> bytes:
        return self.svg.encode()
