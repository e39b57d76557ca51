"""The run that a `previous` gate holds the model to."""

from dataclasses import dataclass

from reportgen.config import Config, Gate
from reportgen.metrics import Metric
from reportgen.record.estimates import Key
from reportgen.record.results import GateResult
from reportgen.record.run import Run

_ACCEPT = "Run once with --accept to make this run the level"


@dataclass(frozen=True, kw_only=True)
class Reference:
    """The earlier run that a gate compares with. With neither a run nor an obstacle, the gate is skipped."""

    run: Run | None = None
    obstacle: str | None = None  # why the gate cannot pass


class PreviousSearch:
    """Is shown a series' entries, the newest first, until it is `settled`.

    It takes the latest run that passed with this gate, or was accepted. Failing that, it takes the latest
    passing run that has the estimate, from before the gate first judged a run. So a run without the gate
    cannot lower the bar.
    """

    def __init__(self, gate: Gate, metric: Metric, config: Config) -> None:
        self._gate, self._metric, self._config = gate, metric, config
        self.settled = False
        self._found: Run | None = None
        self._had_a_level = False  # some run passed, or was held to one that did
        self._damaged: list[str] = []
        self._unlike: str | None = None

    def see_damaged(self, entry: str) -> None:
        self._damaged.append(entry)

    def see_unlike(self, run: Run, mismatch: str) -> None:
        if run.results.passed or run.results.accepted:
            self._unlike = self._unlike or mismatch

    def see(self, run: Run) -> None:
        results = run.results
        was_held = any(gate.versus == "previous" and gate.status != "skipped" for gate in results.gates)
        self._had_a_level = self._had_a_level or results.passed or results.accepted or was_held
        address = run.address_for(self._gate, self._metric, self._config)
        if address is None:
            return

        verdicts = [gate for gate in results.gates if self._is_this_gate(gate, run, address)]
        if results.accepted or (results.passed and any(self._would_pass(gate, run) for gate in verdicts)):
            self._found = run
            self.settled = True
        elif any(gate.status != "skipped" for gate in verdicts):
            self._found = None
        elif results.passed and not verdicts and self._found is None:
            self._found = run

    def reference(self) -> Reference:
        if self._damaged:
            problem = f"the history's entry {self._damaged[0]} is damaged, and may be the last good run"
            return Reference(run=self._found, obstacle=f"{problem}. Restore it, or run once with --accept")
        if self._found:
            return Reference(run=self._found)
        if self._unlike:
            return Reference(obstacle=f"the earlier runs have another {self._unlike}. {_ACCEPT}")
        if self._had_a_level:
            return Reference(obstacle=f"no earlier good run has that figure. {_ACCEPT}")
        return Reference()

    def _is_this_gate(self, stored: GateResult, run: Run, address: tuple[str | None, Key]) -> bool:
        grouping = run.grouping_for(self._gate.slice.columns) if self._gate.slice else None
        same_slice = stored.slice == (grouping.name if grouping else None)
        return stored.versus == "previous" and same_slice and (stored.model, stored.key) == address

    def _would_pass(self, stored: GateResult, run: Run) -> bool:
        """Under today's limits, so that one run with a laxer gate does not lower the bar either."""
        if stored.value is None:  # skipped, which version 0.1.0 also was when it could not match the estimate
            return run.results.provenance.previous is None
        at_least, at_most = self._gate.at_least, self._gate.at_most
        floor_held = at_least is None or at_least == stored.at_least or stored.value >= at_least
        ceiling_held = at_most is None or at_most == stored.at_most or stored.value <= at_most
        return floor_held and ceiling_held
