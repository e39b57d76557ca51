"""What is refused among the shapes of predictions, and that each line which a message shows does work."""

import numpy as np
import pytest
import yaml

LISTS = ["[0.8,0.2]", "[0.1,0.9]"]
ONE = {"positive": "1"}


def lines_to_write(message):
    return yaml.safe_load(message.split("\n", 1)[1])


@pytest.mark.parametrize(
    ("truth", "predicted", "sure"),
    [
        ("2 0 1", "LABEL_2 LABEL_0 LABEL_1", True),
        ("b a c", ["__label__b", "__label__a", "__label__c"], True),
        ("2 0 1", "fox cat dog", False),
        ("true false true", "1 0 1", False),
    ],
)
def test_no_shared_label_shows_the_map_to_write(opened, refusal, truth, predicted, sure):
    columns = {"y": truth, "p": predicted if isinstance(predicted, list) else predicted.split()}
    message = refusal(columns, "multiclass")
    assert "share no label" in message and ("check each pair" not in message) == sure
    _, rows = opened(columns, "multiclass", models=[{"prediction": "p", **lines_to_write(message)}])
    assert rows.models[0].classes.tolist() == rows.truth.tolist()


@pytest.mark.parametrize(("task", "labels"), [("binary", ONE), ("multiclass", {})])
def test_scores_that_share_no_label_show_the_map_too(opened, refusal, task, labels):
    columns = {"y": "0 1", "p": ['{"LABEL_1": 0.2, "LABEL_0": 0.8}', '{"LABEL_1": 0.9, "LABEL_0": 0.1}']}
    message = refusal(columns, task, labels=labels, models=[{"scores": "p"}])
    _, rows = opened(columns, task, labels=labels, models=[{"scores": "p", **lines_to_write(message)}])
    assert np.atleast_2d(rows.models[0].scores)[-1].tolist() == [0.2, 0.9]


@pytest.mark.parametrize(
    ("task", "truth", "labels"),
    [("binary", "no yes", {"positive": "yes"}), ("multiclass", "a b", {}), ("multiclass", "1 2", {})],
)
def test_the_order_of_a_list_is_never_guessed(opened, refusal, task, truth, labels):
    columns, models = {"y": truth, "p": LISTS}, [{"scores": "p"}]
    added = lines_to_write(refusal(columns, task, labels=labels, models=models))
    assert list(opened(columns, task, labels=labels | added, models=models)[0].classes) == truth.split()


def test_a_list_is_in_the_order_of_the_classes_even_with_the_positive_first(opened):
    labels = {"positive": "yes", "classes": ["yes", "no"]}
    _, rows = opened({"y": "no yes", "p": LISTS}, labels=labels, models=[{"scores": "p"}])
    assert rows.models[0].scores.tolist() == [0.8, 0.1]


def test_a_map_that_numbers_the_classes_otherwise_is_refused(opened, refusal):
    columns, labels = {"y": "no yes", "p": LISTS}, {"positive": "yes", "classes": ["yes", "no"]}
    message = refusal(columns, labels=labels, models=[{"scores": "p", "map": {0: "no", 1: "yes"}}])
    _, rows = opened(columns, labels=labels, models=[lines_to_write(message)])
    assert rows.models[0].scores.tolist() == [0.2, 0.9]


def test_only_the_best_label_is_a_prediction_with_its_confidence(opened, refusal):
    columns = {"y": "a b", "p": [str([{"label": "a", "score": 0.9}]), str([{"label": "a", "score": 0.6}])]}
    model = lines_to_write(refusal(columns, "multiclass", models=[{"scores": "p"}]))
    facts, rows = opened(columns, "multiclass", models=[model])
    assert rows.models[0].confidence.tolist() == [0.9, 0.6] and not facts.models[0].has_scores


@pytest.mark.parametrize(
    ("cells", "model", "expected"),
    [
        (LISTS, {"score": "p"}, 'Name one of its values: "p[0]", "p[1]"'),
        (LISTS, {"score": "p[2]"}, 'no row of d.csv has "p[2]"'),
        ([0.1, 0.2], {"scores": "p"}, 'write `score: "p"`'),
        ([0.1, 0.2], {"score": "p.x"}, 'no column "p.x"'),
        (["[0.2]", "[0.9]"], {"scores": "p"}, 'write `score: "p[0]"`'),
        ([LISTS[0], "[1]"], {"scores": "p"}, 'd.csv:3: column "p": "[1]" does not have 2 scores'),
        ([LISTS[0], "timeout"], {"scores": "p"}, 'd.csv:3: column "p": "timeout" is not a whole list'),
        ([LISTS[0], "[0.1,,0.9]"], {"score": "p[1]"}, "d.csv:3: "),
        ([LISTS[0], "[0.1 ... 0.9]"], {"score": "p[1]"}, "d.csv:3: "),
        ([LISTS[0], "[0.1, len('a')]"], {"score": "p[1]"}, "d.csv:3: "),
        (["{0: 0.5, 1: 0.5}", "{1: 0.5, 2: 0.5}"], {"scores": "p"}, "does not have the same classes"),
        ([LISTS[0], "(2,[2],[1.0])"], {"scores": "p"}, "is not a whole sparse vector"),
        (['[{"label": "", "score": 1}]'] * 2, {"scores": "p"}, "has no label with a score"),
        (["[2, -3]", "[0, 4]"], {"scores": "p"}, "add `logits: true`"),
        ([85, 90], {"prediction": "y", "confidence": "p"}, 'd.csv:2: column "p": the confidence 85 is not'),
        ([0.1, 0.2], {"confidence": "p"}, "as in `prediction: label`"),
        ([0.1, 0.2], {"score": "p", "scores": "p"}, "one kind of scores"),
        ([0.1, 0.2], {"prediction": "y", "logits": True}, "is about `score` or `scores`"),
        ([0.1, 0.2], {"prediction": "p"}, 'If these are scores, write `score: "p"`'),
    ],
)
def test_refusals(refusal, cells, model, expected):
    message = refusal({"y": "0 1", "p": cells}, labels=ONE, models=[model])
    assert expected in message


def test_the_positives_probability_is_not_taken_for_a_confidence(refusal):
    columns = {"y": "0 1 " * 5, "p": [0.1, 0.9] * 5}
    assert 'write `score: "p"`' in refusal(
        columns, labels=ONE, models=[{"prediction": "y", "confidence": "p"}]
    )


def test_blank_cells_exclude_their_rows(opened):
    columns = {"y": "0 1 1 1 1 1", "p": [*LISTS, "", "NA", "[]", "[nan, None]"]}
    facts, _ = opened(columns, labels=ONE, models=[{"scores": "p"}])
    assert (facts.rows.used, facts.rows.reasons) == (2, {'no value in "p[0]"': 4})


def test_a_column_of_the_very_name_wins(opened):
    columns = {"y": "no yes", "p": LISTS, "p[1]": [0.3, 0.4]}
    _, rows = opened(columns, models=[{"score": "p[1]"}, {"score": "p[0]"}])
    assert [model.scores.tolist() for model in rows.models] == [[0.3, 0.4], [0.8, 0.1]]


def test_models_that_share_a_column_each_read_it_their_own_way(opened):
    models = [{"score": "p", "prediction": "q", "logits": True, "map": {1: 0, 0: 1}}]
    models.append({"score": "p", "prediction": "q"})
    _, rows = opened({"y": "0 1", "p": [0, -np.log(3)], "q": "0 1"}, labels=ONE, models=models)
    assert [model.classes.tolist() for model in rows.models] == [[1, 0], [0, 1]]
    np.testing.assert_allclose([model.scores for model in rows.models], [[0.5, 0.25], [0, -np.log(3)]])


def test_a_models_map_names_classes_and_not_the_truths_values(opened):
    labels = {"positive": "1", "map": {0: 1, 1: 0}}
    models = [{"prediction": "p", "map": {"bad": 1, "good": 0}}]
    _, rows = opened({"y": "0 1", "p": "bad good"}, labels=labels, models=models)
    assert rows.truth.tolist() == rows.models[0].classes.tolist() == [1, 0]


@pytest.mark.parametrize("positive", ["1", "true"])
def test_true_is_1(opened, positive):
    columns = {"y": "True FALSE true", "p": "1.0 0 0"}
    _, rows = opened(columns, labels={"positive": positive}, models=[{"prediction": "p"}])
    assert (rows.truth.tolist(), rows.models[0].classes.tolist()) == ([1, 0, 1], [1, 0, 0])


def test_a_third_label_shows_how_to_call_it_missing(opened, refusal):
    columns = {"y": "0 0 1 -1", "p": [0.1, 0.2, 0.3, 0.4]}
    facts, _ = opened(columns, labels=ONE | lines_to_write(refusal(columns, labels=ONE)))
    assert facts.rows.reasons == {'no value in "y"': 1}


@pytest.mark.parametrize(
    ("columns", "truth", "expected"),
    [
        ({"a": "1 1", "b": "0 1"}, {0: "a", 1: "b"}, 'd.csv:3: column "a": this row has 2 classes marked 1'),
        ({"a": "1 0", "b": "0 0"}, {0: "a", 1: "b"}, "has 0 classes marked 1"),
        ({"a": "1 0", "b": "0 0.7"}, {0: "a", 1: "b"}, '"0.7" is neither 0 nor 1'),
        ({"a": "1 0", "b": "0 1"}, ["a", "b"], 'truth: {class1: "a", class2: "b"}'),
        ({"a": ["[1 0]", "[1 1]"]}, "a", 'd.csv:3: column "a": "[1 1]" has 2 classes marked 1'),
    ],
)
def test_a_one_hot_truth_has_one_class(refusal, columns, truth, expected):
    assert expected in refusal(columns | {"p": [0.1, 0.2]}, truth=truth, labels=ONE)


def test_a_one_hot_truth_is_compared_with_that_of_a_models_own_file(refusal, write_columns):
    columns = {"id": "1 2", "a": "1 0", "b": "0 1", "p": [0.1, 0.2]}
    models = [{"score": "p", "data": write_columns(columns | {"id": "2 1"}, "own.csv")}]
    message = refusal(columns, truth={"no": "a", "yes": "b"}, id="id", models=models)
    assert '"yes" disagrees with "no"' in message
