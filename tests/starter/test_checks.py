"""What `init` sees in the data, where names mislead or say nothing."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, log_softmax, softmax

from reportgen.config import load_config
from reportgen.errors import ReportgenError
from reportgen.starter import survey
from tests.opening import open_data
from tests.starter.shapes import ANIMALS, said_by
from tests.starter.starting import choose, offered, start

RANDOM = np.random.default_rng(1)
ROWS = 200
MARGIN = RANDOM.normal(-0.5, 2, ROWS)
P = expit(MARGIN).round(4)
Q = (1 - P).round(4)
Y = (RANDOM.random(ROWS) < P).astype(int)
FLAGGED = (P >= 0.5).astype(int)
CONFIDENCE = np.maximum(P, Q)
RIVAL = expit(MARGIN + RANDOM.normal(size=ROWS)).round(4)
LOGITS = RANDOM.normal(0, 2, (ROWS, 3))
SHARES = softmax(LOGITS, axis=1).round(4)
KIND = (LOGITS + RANDOM.gumbel(size=LOGITS.shape)).argmax(axis=1)
PRICE = RANDOM.normal(100, 20, ROWS).round(1)
SOLD = (PRICE + RANDOM.normal(0, 9, ROWS)).round(1)
CASE = np.arange(ROWS)
WORDS = np.array(["No", "Yes"])


@pytest.fixture
def init(tmp_path):
    return lambda **columns: start(pd.DataFrame(columns), tmp_path)[0]


def rows_used(path):
    with open_data(load_config(path)) as dataset:
        return dataset.facts.rows.used


@pytest.mark.parametrize(
    ("columns", "lines"),
    [
        ({"prob": Q}, ["direction: higher", "direction: lower"]),
        ({"points": (600 - 30 * MARGIN).round()}, ["direction: higher", "direction: lower"]),
        ({"p0": P, "p1": Q}, ["score: p1", "score: p0"]),
        ({"left": P, "right": Q}, ["score: right", "score: left"]),
        (
            {"pred": [f"LABEL_{1 - label}" for label in FLAGGED]},
            ["map: {LABEL_0: 0, LABEL_1: 1}", "map: {LABEL_0: 1, LABEL_1: 0}"],
        ),
    ],
)
def test_a_model_that_may_be_inverted_is_never_turned_round(init, columns, lines):
    assert offered(init(y=Y, **columns))[1] == lines


def test_the_models_own_label_tells_an_inverted_model_from_a_reversed_score(init):
    label = ("prediction", "pred", ())
    y, right, inverted = WORDS[Y], WORDS[FLAGGED], WORDS[1 - FLAGGED]
    assert said_by(load_config(init(y=y, prob=Q, pred=inverted))) == {("score", "prob", "Yes"), label}
    assert said_by(load_config(init(y=y, prob=Q, pred=right))) == {("score", "prob", "No"), label}
    assert said_by(load_config(init(y=y, a=P, b=Q, pred=inverted))) == {("score", "b", "Yes"), label}


def test_class_columns_are_checked_against_their_names(init):
    path = init(y=ANIMALS[KIND], p_bird=SHARES[:, 1], p_cat=SHARES[:, 0], p_dog=SHARES[:, 2])
    choose(path, "scores: {cat: p_bird, bird: p_cat, dog: p_dog}")
    assert rows_used(path) == ROWS
    counted_from_one = init(y=KIND, **{f"prob_{n + 1}": SHARES[:, n] for n in range(3)})
    assert load_config(counted_from_one).models[0].scores == {"0": "prob_1", "1": "prob_2", "2": "prob_3"}


def test_log_probabilities_are_logits(init):
    path = init(y=ANIMALS[KIND], **dict(zip(ANIMALS, log_softmax(LOGITS, axis=1).T.round(4), strict=True)))
    assert load_config(path).models[0].logits


@pytest.mark.parametrize(
    ("columns", "lines"),
    [
        ({"y_true": FLAGGED, "y_pred": Y, "y_score": P}, ["truth: y_pred", "truth: y_true"]),
        ({"y_true": P, "old_prob": Y, "new_pred": RIVAL}, ["truth: y_true", "truth: old_prob"]),
        ({"label": FLAGGED, "score": CONFIDENCE}, ["truth: label"]),
        ({"charges": SOLD, "Label": PRICE}, ["truth: Label", "truth: charges"]),
        ({"sick": Y, "old": (RIVAL > 0.5).astype(int), "score": P}, ["truth: sick", "truth: old"]),
    ],
)
def test_a_truth_that_may_be_a_models_output_is_asked_about(init, columns, lines):
    assert offered(init(**columns))[1] == lines


def test_the_truth_can_be_named(tmp_path):
    table = pd.DataFrame({"sick": Y, "old": (RIVAL > 0.5).astype(int), "score": P})
    assert load_config(start(table, tmp_path, truth="Sick")[0]).truth == "sick"
    with pytest.raises(ReportgenError, match=r'--truth: no column "sik".*Did you mean "sick"'):
        start(table, tmp_path, truth="sik")


def test_one_model_in_many_columns_is_one_model(init):
    path = init(y=Y, logit=MARGIN, prob=P, pred=FLAGGED, correct=(Y == FLAGGED) * 1, confidence=CONFIDENCE)
    assert said_by(load_config(path)) == {("score", "prob", "1"), ("prediction", "pred", ())}


def test_bounds_and_errors_are_no_models(init):
    path = init(actual=SOLD, pred=PRICE, pred_90=PRICE + 9, pred_error=SOLD - PRICE, new_pred=PRICE + MARGIN)
    assert [model.prediction for model in load_config(path).models] == ["pred", "new_pred"]


def test_minus_one_on_a_scale_is_a_label(init):
    grades = np.clip(np.round(MARGIN / 2), -1, 1)
    config = load_config(init(label=grades, pred=np.tanh(MARGIN / 2 + RIVAL - P)))
    assert (config.task, config.labels.missing) == ("regression", ())


@pytest.mark.parametrize("best", [1, 2, 3])
def test_label_and_score_records(tmp_path, best):
    def records(shares):
        return [{"label": ANIMALS[n], "score": shares[n]} for n in np.argsort(-shares)[:best]]

    rows = [
        {"gold": ANIMALS[kind], "out": records(shares)} for kind, shares in zip(KIND, SHARES, strict=True)
    ]
    (tmp_path / "p.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (model,) = load_config(start(tmp_path / "p.jsonl", tmp_path)[0]).models
    expected = ("out", None, None) if best == 3 else ({}, "out[0].label", "out[0].score")
    assert (model.scores, model.prediction, model.confidence) == expected


@pytest.mark.parametrize(
    "save",
    [
        lambda path, array: np.save(path.with_suffix(".npy"), array),
        lambda path, array: np.savetxt(path.with_suffix(".txt"), array),
        lambda path, array: pd.DataFrame(array).to_csv(path.with_suffix(".csv")),
        lambda path, array: pd.DataFrame(array).to_csv(path.with_suffix(".csv"), index=False),
        lambda path, array: pd.DataFrame(array).to_csv(path.with_suffix(".csv"), index=False, header=False),
    ],
)
def test_an_array_keeps_its_rows_however_it_is_saved(tmp_path, save):
    save(tmp_path / "p", np.column_stack([Y, P]))
    assert rows_used(start(next(tmp_path.iterdir()), tmp_path)[0]) == ROWS


@pytest.mark.parametrize("name", ["patient_id", "xq"])
def test_a_repeated_patient_is_the_cluster(init, name):
    patient = CASE // 4
    config = load_config(
        init(**{name: patient, "visit": CASE % 4}, y=Y[patient], prob=(P[patient] + RIVAL) / 2)
    )
    assert (config.cluster, config.data.where) == (name, {})


def test_a_stray_repeat_is_no_cluster(init):
    assert load_config(init(id=np.maximum(CASE, 2), y=Y, prob=P)).cluster is None


@pytest.mark.parametrize(
    ("split", "values"),
    [
        ({"xq": np.array(["Test", "Train", "Valid"])[CASE % 3]}, ["Train", "Valid", "Test"]),
        ({"is_test": CASE % 4 == 0}, ["False", "True"]),
        ({"is_train": (CASE % 4 > 0) * 1}, ["1", "0"]),
    ],
)
def test_splits_are_samples_with_training_first(init, split, values):
    samples = load_config(init(y=Y, prob=P, **split)).samples
    assert [sample.where for sample in samples] == [dict.fromkeys(split, value) for value in values]


def test_a_split_without_predictions_is_no_sample(init):
    path = init(y=Y, prob=np.where(CASE < 50, np.nan, P), split=np.where(CASE < 50, "train", "test"))
    assert (load_config(path).samples, rows_used(path)) == ((), ROWS - 50)


def test_candidates_are_found_without_names_or_ids(init):
    path = init(xq=np.repeat(["rf", "lr"], ROWS), y=np.tile(Y, 2), prob=np.concatenate([P, RIVAL]))
    assert offered(path)[1] == ["where: {xq: lr}", "where: {xq: rf}"]


def test_a_balanced_design_is_no_set_of_candidates(init):
    path = init(site=CASE // 100, y=CASE % 2, prob=(P + CASE % 2 / 2) / 1.5)
    assert load_config(path).data.where == {}


def test_a_grid_with_repeats_is_seen_in_a_sample_of_the_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "_MOST_KEPT_ROWS", 400)
    fits = [
        pd.DataFrame({"obs": Y, "prob": P, "rowIndex": CASE, "alpha": alpha, "k": k, "Resample": folds})
        for alpha in (0.1, 0.5)
        for k in (1, 5)
        for folds in ([f"Fold{n % 3}.Rep{repeat}" for n in CASE] for repeat in (1, 2))
    ]
    path, _ = start(pd.concat(fits), tmp_path)
    assert len(offered(path)[1]) == 4
    choose(path, 'where: {alpha: "0.5", k: 5}')
    assert (load_config(path).cluster, rows_used(path)) == ("rowIndex", 2 * ROWS)


def test_a_label_with_a_confidence_is_doubted_wherever_it_stands(init):
    assert offered(init(Score=CONFIDENCE, Label=FLAGGED, Purchase=Y))[1] == [
        "truth: Label",
        "truth: Purchase",
    ]


def test_flags_beside_a_predicted_quantity_are_not_the_truth(init):
    config = load_config(init(eyes=Y, face=FLAGGED, cuteness=SOLD, prediction=PRICE))
    assert (config.task, config.truth) == ("regression", "cuteness")


def test_the_probability_of_the_true_class_is_no_confidence(init):
    path = init(y_true=KIND, y_pred=SHARES.argmax(axis=1), prob=SHARES[CASE, KIND])
    assert load_config(path).models[0].confidence is None


def test_a_stray_word_among_scores_is_left_for_run_to_name(init):
    with pytest.raises(ReportgenError, match=r'csv:9: column "prob": "#DIV/0!"'):
        rows_used(init(y=Y, prob=np.where(CASE == 7, "#DIV/0!", P.astype(str))))


def test_set_settles_a_choice(init):
    assert (
        load_config(init(y=Y, prob=Q), overrides=["models[0].direction=lower"]).models[0].direction == "lower"
    )


def test_a_file_without_a_truth_is_not_judged_on_another_column(init):
    assert offered(init(weekend=CASE % 7 > 4, prob=P))[1] == ["truth: weekend"]
    with pytest.raises(ReportgenError, match="cannot tell which column"):
        init(image=[f"{n}.png" for n in CASE], prediction=ANIMALS[KIND])


@pytest.mark.parametrize("shares", [SHARES, np.column_stack([Q, P])])
def test_lists_sorted_by_score_are_not_in_class_order(init, shares):
    order = np.argsort(-shares)
    truth = KIND if shares is SHARES else Y
    ranked = np.take_along_axis(shares, order, axis=1)
    config = load_config(init(truth=truth, labels=order.tolist(), scores=ranked.tolist()))
    assert said_by(config) == {("prediction", "labels[0]", ()), ("confidence", "scores[0]", None)}


def test_a_rare_class_that_never_leads_keeps_its_place_in_a_list(init):
    config = load_config(init(y=Y, probs=np.column_stack([1 - P / 4, P / 4]).tolist()))
    assert said_by(config) == {("score", "probs[1]", "1")}


def test_two_scores_with_a_shared_offset_are_one_model(init):
    offset = 2 * LOGITS[:, 0]
    (model,) = load_config(init(y=Y, logit_0=offset, logit_1=offset + MARGIN)).models
    assert (model.scores, model.logits) == ({"0": "logit_0", "1": "logit_1"}, True)
    assert offered(init(y=Y, out_0=offset, out_1=offset + MARGIN))[1] == ["logits: true"]
    assert offered(init(y=WORDS[Y], p_yes=P * expit(offset), p_no=Q * expit(offset)))[1] == ["score: p_yes"]
    assert [model.score for model in load_config(init(y=Y, pred_1=P, pred_2=RIVAL)).models] == [
        "pred_1",
        "pred_2",
    ]


def test_class_numbers_that_the_truth_contradicts_are_asked_about(init):
    path = init(y=KIND, pred=(SHARES.argmax(axis=1) + 1) % 3)
    assert offered(path)[1] == ["map: {0: 0, 1: 1, 2: 2}", "map: {0: 2, 1: 0, 2: 1}"]


def test_shuffled_candidates_are_not_pooled(tmp_path):
    table = pd.DataFrame({"C": np.repeat([1, 10], ROWS), "y": np.tile(Y, 2), "p": np.concatenate([P, RIVAL])})
    path, _ = start(table.sample(frac=1, random_state=0), tmp_path)
    assert offered(path)[1] == ["where: {C: 1}", "where: {C: 10}"]


def test_a_row_for_each_class_is_refused(init):
    with pytest.raises(ReportgenError, match=r'a row for each value of "cls"\. Pivot'):
        init(truth=np.repeat(ANIMALS[KIND], 3), cls=np.tile(ANIMALS, ROWS), prob=SHARES.ravel())


def test_a_name_does_not_beat_a_column_that_plainly_predicts(init):
    assert offered(init(y=Y, xq=P, conf=CASE % 2))[1][0].startswith("models: [{score: xq")


def test_a_label_that_is_never_predicted_is_not_dropped_unasked(init):
    assert offered(init(y=KIND - 1, pred=SHARES[:, 1:].argmax(axis=1)))[1] == ["missing: [-1]"]


def test_an_answer_with_a_full_stop_is_mapped(init):
    config = load_config(init(y=WORDS[Y], pred=np.char.add(WORDS[FLAGGED], np.where(CASE % 5, "", "."))))
    assert (config.task, config.models[0].map["Yes."]) == ("binary", "Yes")


def test_a_confidence_in_percent_is_left_out_aloud(tmp_path):
    table = pd.DataFrame({"y": Y, "pred": FLAGGED, "confidence": 100 * CONFIDENCE})
    assert '"confidence" is left out' in start(table, tmp_path)[1]


def test_a_residual_is_neither_a_score_nor_the_truth(init):
    config = load_config(init(BAD=Y, I_BAD=FLAGGED, P_BAD1=P, P_BAD0=Q, R_BAD1=Y - P))
    assert (config.truth, said_by(config)) == ("BAD", {("score", "P_BAD1", "1"), ("prediction", "I_BAD", ())})
