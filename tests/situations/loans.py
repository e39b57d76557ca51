"""A loan book whose scorecard is sound, and whose challenger leans on an input that stops working."""

import numpy as np
import pandas as pd
from scipy.special import expit

GRADES = ["AAA", "AA", "A", "BBB", "BB", "B", "CCC"]


def loans(rows=12_000):
    rng = np.random.default_rng(3)
    is_later = np.arange(rows) >= 0.6 * rows
    age = np.clip(17 + rng.gamma(3, 8, rows), 18, 90).astype(int)
    lasting, fading = rng.normal(size=(2, rows))
    lasting += 0.6 * (age < 25) - 0.3 * (age >= 62)
    logit = -3.2 + 1.2 * lasting + np.where(is_later, 0.4, 1.1 * fading)
    points = np.round(560 - 58 * lasting).astype(int)
    frame = pd.DataFrame(
        {
            "loan_id": np.arange(rows),
            "sample": np.where(is_later, "oot", "dev"),
            "default": (rng.random(rows) < expit(logit)).astype(int),
            "points": points,
            "grade": np.take(GRADES, np.searchsorted([-650, -610, -570, -530, -495, -455], -points)),
            "challenger_pd": expit(-3.2 + 1.2 * lasting + 1.1 * fading).round(5),
            "age": age,
            "exposure": rng.lognormal(8.6, 0.7, rows).round(),
        }
    )
    rates = frame[~is_later].groupby("grade")["default"].mean().clip(lower=0.001).round(4)
    return frame.assign(grade_pd=frame["grade"].map(rates))
