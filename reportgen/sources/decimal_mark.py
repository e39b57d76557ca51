"""Decides whether a column's decimals are marked by a point or a comma."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from reportgen.sources.buffers import bytes_of
from reportgen.sources.columns import Need
from reportgen.sources.numbers import shown_mark, written_part
from reportgen.sources.tables import Table

MOST_WITNESSES = 100  # every part carries them, also to another machine


@dataclass(eq=False)
class DecimalMarks:
    """The whole column decides, so the answer is the same for every batch and on every pass."""

    configured: str | None
    setting: str
    witnesses: Sequence[tuple[Table, Mapping[Need, int]]]  # the part itself, then the source's others
    _shown: dict[Need, str | None] = field(default_factory=dict)

    def of(self, need: Need) -> str | None:
        """None where the column holds only the likes of 1,234."""
        if self.configured:
            return self.configured
        shown = self._look(need)
        if shown != "":
            return shown
        # Only the likes of 1.234. That is an ordinary number, unless a column beside it has decimal commas.
        beside = (other for other in self.witnesses[0][1] if other.kind == "number")
        return None if any(self._look(other) == "," for other in beside) else "."

    def _look(self, need: Need) -> str | None:
        """The mark that some value shows; else None if there are commas, and "" if there are none."""
        if need not in self._shown:
            shown: str | None = ""
            for written in self._written(need):
                if mark := shown_mark(written):
                    shown = mark
                    break
                if (bytes_of(written) == ord(",")).any():
                    shown = None
            self._shown[need] = shown
        return self._shown[need]

    def _written(self, need: Need) -> Iterator[pa.Array]:
        for table, positions in self.witnesses:
            for block in table.blocks({positions[need]: False}):
                written = written_part(block.read([positions[need]])[0])
                if written is not None:
                    yield written
