import pytest

THREE = {"y": "a b c", "pa": ".8 .1 .1", "pb": ".1 .8 .1", "pc": ".1 .1 .8"}
SCORES = {"a": "pa", "b": "pb", "c": "pc"}


def binary(truth):
    return {"y": truth, "p": [0.5] * len(truth.split() if isinstance(truth, str) else truth)}


@pytest.mark.parametrize(
    ("positive", "spellings"),
    [
        ("Female", ["female", "FEMALE", " Female "]),
        ("1", ["1", "1.0", "1.00", "1,0", "１"]),
        ("1.0", ["1"]),
        ("true", ["TRUE", "True"]),
        ("Adélie", ["Ade\u0301lie", "ADÉLIE"]),
        ("Straße", ["STRASSE"]),
    ],
)
def test_spellings_of_a_label_match(opened, positive, spellings):
    facts, rows = opened(binary([*spellings, "other"]), labels={"positive": positive})
    assert facts.classes == ("other", positive)
    assert rows.truth.tolist() == [1] * len(spellings) + [0]


def test_codes_and_versions_stay_apart(opened):
    facts, _ = opened({"y": "007 7 1.1 1.10 1,000 1", "p": "7 7 7 7 7 7"}, "multiclass")
    assert sorted(facts.classes) == sorted(["007", "7", "1.1", "1.10", "1,000", "1"])


def test_classes_that_the_config_spells_apart_stay_apart(opened, refusal):
    _, rows = opened({"y": "a A B", "p": "A A b"}, "multiclass", labels={"classes": ["A", "a", "b"]})
    assert (rows.truth.tolist(), rows.models[0].classes.tolist()) == ([1, 0, 2], [0, 0, 2])
    assert '"AB" is none of' in refusal(
        {"y": "AB", "p": "ab"}, "multiclass", labels={"classes": ["Ab", "ab"]}
    )


def test_many_values_map_to_one_class(opened):
    facts, rows = opened(
        binary("F f woman M male"),
        labels={"positive": "female", "map": {"F": "female", "woman": "female", "M": "male"}},
    )
    assert (facts.classes, rows.truth.tolist()) == (("male", "female"), [1, 1, 1, 0, 0])


def test_a_map_may_swap_the_classes(opened):
    _, rows = opened(binary("0 1.0 1"), labels={"positive": "1", "map": {"0": "1", "1": "0"}})
    assert rows.truth.tolist() == [1, 0, 0]


def test_a_mapped_class_is_kept_though_it_never_occurs(opened):
    facts, rows = opened(
        {"y": "0 2", "p": "0 2"}, "multiclass", labels={"map": {"2": "cow", "0": "ant", "1": "bee"}}
    )
    assert (facts.classes, rows.truth.tolist()) == (("ant", "bee", "cow"), [0, 2])


@pytest.mark.parametrize("truth", ["yes No no no NO", "NO no no No yes"])
def test_the_commonest_spelling_names_a_class_in_any_order(opened, truth):
    assert opened(binary(truth))[0].classes == ("no", "yes")


def test_classes_sort_naturally_and_include_those_only_predicted(opened):
    facts, _ = opened({"y": "c10 c2 10.0 -1", "p": "c2 C3 9 -1"}, "multiclass")
    assert facts.classes == ("-1", "9", "10", "c2", "C3", "c10")


def test_a_class_seen_only_in_excluded_rows_is_no_class(opened):
    assert opened({"y": "a b c", "p": "a b _"}, "multiclass")[0].classes == ("a", "b")


@pytest.mark.parametrize(
    ("truth", "positive", "classes"),
    [
        ("0 0", "1", ("0", "1")),
        ("1 1", "1", ("not 1", "1")),
        ("male male", "female", ("male", "female")),
        ("Class2", "Class1", ("Class2", "Class1")),
        ("normal", "abnormal", ("normal", "abnormal")),
    ],
)
def test_one_class_is_valid(opened, truth, positive, classes):
    assert opened(binary(truth), labels={"positive": positive})[0].classes == classes


@pytest.mark.parametrize(
    ("truth", "positive", "meant"),
    [
        ("female male", "femal", "female"),
        ("fraud fraud", "fruad", "fraud"),
        ("YES", "1", "YES"),
        ("no yes", "1", "yes"),
    ],
)
def test_a_mistyped_positive_is_refused(refusal, truth, positive, meant):
    message = refusal(binary(truth), labels={"positive": positive})
    assert "labels.positive" in message and f'Did you mean "{meant}"?' in message


def test_declared_classes_vouch_for_a_near_miss(opened):
    labels = {"positive": "atypical", "classes": ["atypical", "typical"]}
    assert opened(binary("typical"), labels=labels)[0].classes == ("typical", "atypical")


def test_a_third_label_is_refused_with_its_line_and_the_counts(refusal):
    message = refusal(binary("yes maybe no no yes yes"))
    assert message.startswith('d.csv:3: column "y": "maybe" is a third label')
    assert '"yes" (3), "no" (2), "maybe" (1)' in message


def test_a_third_label_is_refused_in_a_prediction_and_in_an_excluded_row(refusal):
    message = refusal({"y": "yes no _", "p": "yes no 1"}, models=[{"prediction": "p"}])
    assert message.startswith('d.csv:4: column "p": "1"')


def test_a_label_outside_the_classes_is_refused(refusal):
    message = refusal(
        {"y": "low high hihg", "p": "low low low"}, "multiclass", labels={"classes": ["low", "high"]}
    )
    assert message.startswith("d.csv:4:") and 'Did you mean "high"?' in message


def test_na_in_a_multiclass_truth_needs_declared_classes(opened, refusal):
    columns = {"y": "EU NA AS", "p": "EU NA EU"}
    assert refusal(columns, "multiclass").startswith('d.csv:3: column "y": "NA" may be a class or a missing')
    assert opened(columns, "multiclass", labels={"classes": ["EU", "NA", "AS"]})[0].rows.used == 3
    assert opened(columns, "multiclass", labels={"classes": ["EU", "AS"]})[0].rows.used == 2


def test_scores_follow_the_classes_whatever_their_order(opened):
    facts, rows = opened(
        THREE, "multiclass", models=[{"scores": SCORES}], labels={"classes": ["C", "A", "B"]}
    )
    assert facts.classes == ("C", "A", "B")
    assert rows.models[0].scores.tolist() == [[0.1, 0.1, 0.8], [0.8, 0.1, 0.1], [0.1, 0.8, 0.1]]
    assert rows.models[0].classes.tolist() == rows.truth.tolist() == [1, 2, 0]


def test_score_keys_may_be_the_values_that_map_to_classes(opened):
    labels = {"map": {"a": "ant", "b": "bee", "c": "cow"}}
    facts, rows = opened(THREE, "multiclass", models=[{"scores": SCORES}], labels=labels)
    assert (facts.classes, rows.truth.tolist()) == (("ant", "bee", "cow"), [0, 1, 2])


def test_every_class_needs_a_score_column(refusal):
    models = [{"scores": {"a": "pa", "b": "pb"}}]
    assert refusal(THREE, "multiclass", models=models).startswith(
        'd.csv:4: column "y": "c" has no score column'
    )
    assert 'no score column for "c"' in refusal(
        THREE, "multiclass", models=models, labels={"classes": ["a", "b", "c"]}
    )


def test_the_limit_on_classes(opened, refusal):
    assert opened({"y": range(1000), "p": range(1000)}, "multiclass")[1].truth.tolist() == list(range(1000))
    for classes in (1001, 20_000):
        assert "over 1,000 different labels" in refusal(
            {"y": range(classes), "p": range(classes)}, "multiclass"
        )


def test_a_multiclass_task_needs_two_classes(refusal):
    assert "only one class" in refusal({"y": "a a", "p": "a a"}, "multiclass")
