"""peers.py evidently|sklearn-evaluation IN OUT.html: another tool's report, run in its environment."""

import sys

import pandas as pd


def evidently(frame: pd.DataFrame, out: str) -> None:
    from evidently import BinaryClassification, DataDefinition, Dataset, Report
    from evidently.presets import ClassificationPreset

    frame = pd.DataFrame({"target": (frame["sex"] == "female").astype(int), "score": frame[".pred_female"]})
    task = BinaryClassification(target="target", prediction_probas="score", pos_label=1)
    data = Dataset.from_pandas(frame, data_definition=DataDefinition(classification=[task]))
    Report([ClassificationPreset()]).run(data, None).save_html(out)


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
    tool, data, out = sys.argv[1:]
    {"evidently": evidently, "sklearn-evaluation": sklearn_evaluation}[tool](pd.read_csv(data), out)
