"""A threshold that was chosen for a limit on one sample, judged against that limit on the next."""

import numpy as np
import pytest

from tests.support import binary, results

SAMPLES = [{"name": "Spring", "where": {"s": "a"}}, {"name": "Autumn", "where": {"s": "b"}}]


def judged(later_positives):
    """In spring the positives score 0.301 to 0.500, so that 90% recall takes the threshold 0.321."""
    positives, negatives = np.arange(301, 501) / 1000, np.arange(150, 350) / 1000
    rows = {
        "y": np.tile(np.repeat([1, 0], 200), 2),
        "p": np.concatenate([positives, negatives, later_positives(positives).round(3), negatives]),
        "s": np.repeat(["a", "b"], 400),
    }
    found = results(
        binary(samples=SAMPLES, use_cases=[{"name": "Triage", "at_least": {"recall": 0.9}}]), rows
    )
    (choice,) = found["use_cases"]
    assert (choice["threshold"], choice["chosen_on"]) == (0.321, "Spring")
    return choice, next((one for one in found["findings"] if one["code"] == "requirement_not_met"), None)


def test_a_limit_that_still_holds_raises_nothing():
    choice, finding = judged(lambda scores: scores + 0.015)
    assert choice["missed"] is finding is None


@pytest.mark.parametrize(
    ("fall", "recall", "severity", "action"),
    [(0.002, "89.0%", "warning", "confident: true"), (0.05, "65.0%", "critical", "0.271 meets it")],
)
def test_a_miss_is_grave_only_beyond_chance(fall, recall, severity, action):
    _, finding = judged(lambda scores: scores - fall)
    assert finding["severity"] == severity
    assert f"met “Triage” on “Spring”, but misses it here: recall is {recall}" in finding["text"]
    assert action in finding["action"]
