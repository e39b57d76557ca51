"""Makes bank-marketing.csv: two models fitted on a bank's sales calls of 2009, and scored on those of 2010.

Download bank-full.csv from https://doi.org/10.24432/C5K306, then:

pip install scikit-learn
python configs/make_bank_marketing.py bank-full.csv
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

CATEGORIES = ["job", "marital", "education", "default", "housing", "loan", "contact", "poutcome"]
DEVELOPMENT, VALIDATION = 3000, 2000  # calls drawn from 2009


def load_calls(path: str) -> pd.DataFrame:
    """The file gives no year, but its rows are in order of date from May 2008."""
    calls = pd.read_csv(path, sep=";")
    month = pd.to_datetime(calls.month, format="%b").dt.month
    calls["year"] = 2008 + (month.diff() < 0).cumsum()
    calls["call"] = calls.index + 1
    return calls.rename(columns={"y": "subscribed"})


def features(calls: pd.DataFrame) -> pd.DataFrame:
    """What is known before a call. Its duration is not, and would give the outcome away."""
    decades = (calls.age - 40) / 10
    numbers = {"decades": decades, "decades_squared": decades**2, "balance": np.arcsinh(calls.balance / 500)}
    return pd.get_dummies(calls[CATEGORIES], dtype=float).assign(**numbers)


def main(path: str) -> None:
    calls = load_calls(path)
    drawn = calls[calls.year == 2009].sample(DEVELOPMENT + VALIDATION, random_state=0).index
    calls.loc[drawn[:DEVELOPMENT], "split"] = "train"
    calls.loc[drawn[DEVELOPMENT:], "split"] = "valid"
    calls.loc[calls.year == 2010, "split"] = "later"
    calls = calls.dropna(subset="split")

    inputs, training = features(calls), calls.split == "train"
    models = {
        "p_forest": RandomForestClassifier(300, min_samples_leaf=5, random_state=0),
        "p_logistic": LogisticRegression(max_iter=1000),
    }
    for column, model in models.items():
        model.fit(inputs[training], calls.subscribed[training] == "yes")
        calls[column] = model.predict_proba(inputs)[:, 1].round(3)
    columns = ["call", "split", "age", "subscribed", *models]
    calls[columns].to_csv(Path(__file__).with_name("bank-marketing.csv"), index=False, lineterminator="\n")


if __name__ == "__main__":
    main(sys.argv[1])
