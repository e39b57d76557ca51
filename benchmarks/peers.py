"""peers.py TOOL IN OUT.html: another tool's report, run in that tool's environment."""

import sys

import pandas as pd


def evidently(frame: pd.DataFrame, out: str, positive: str | int = "female") -> None:
    from evidently import BinaryClassification, DataDefinition, Dataset, Report
    from evidently.presets import ClassificationPreset

    task = BinaryClassification(target="sex", prediction_probas=".pred_female", pos_label=positive)
    data = Dataset.from_pandas(frame, data_definition=DataDefinition(classification=[task]))
    Report([ClassificationPreset()]).run(data, None).save_html(out)


def evidently_coded(frame: pd.DataFrame, out: str) -> None:
    """It is much quicker on labels that are 0 and 1 than on the file's own."""
    evidently(frame[[".pred_female"]].assign(sex=(frame["sex"] == "female").astype(int)), out, 1)


def sklearn_evaluation(frame: pd.DataFrame, out: str) -> None:
    import matplotlib
    import numpy as np

    matplotlib.use("Agg")
    from sklearn_evaluation.report import evaluate_model

    class Scored:
        """It wants an estimator, so this one hands back the stored scores."""

    truth, score = (frame["sex"] == "female").astype(int).to_numpy(), frame[".pred_female"].to_numpy()
    scores = np.column_stack([1 - score, score])
    evaluate_model(Scored(), truth, (score >= 0.5).astype(int), y_score=scores).save(out)


if __name__ == "__main__":
    name, data, out = sys.argv[1:]
    tools = {tool.__name__: tool for tool in (evidently, evidently_coded, sklearn_evaluation)}
    tools[name](pd.read_csv(data), out)
