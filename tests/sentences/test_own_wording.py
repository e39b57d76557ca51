"""A user's wording.toml: what it can replace, and how its mistakes are told."""

import pytest

import reportgen
from reportgen.config import load_config
from reportgen.report.sentences import load_sentences
from tests.sentences.known import ANIMALS, CALIBRATED, amounts, animals, cases, page, says
from tests.support import binary

CASES = {
    "binary": cases(CALIBRATED),
    "multiclass": animals(ANIMALS),
    "regression": amounts(range(50), [1, -2]),
}
RELEASED_KEYS = {
    "sections": """
        criteria data comparison thresholds use_cases ranking classes errors calibration
        decision_curve groups folds over_time reference_models appendix summary
    """,
    "summary": """
        title task model rows tally tile tiles
        more_findings
    """,
    "findings": """
        beats_baseline no_better_than_baseline baseline_not_shown_beaten skill_without_accuracy
        probabilities_below_baseline gate_backwards constant_truth scores_inverted
        too_good_to_be_true few_cases imbalance rows_excluded repeated_ids few_clusters
        certain_and_wrong requirement_not_met costs_not_lowered threshold_flags_nothing
        threshold_flags_everything threshold_dominated prediction_not_a_threshold miscalibrated
        classes_never_predicted classes_mostly_missed classes_absent most_confused biased
        rsq_above_r2 error_grows few_rows_dominate rsq_unstable group_worse rival_better
        changed_since_last_run prevalence_changed score_drift same_data_as_last_run
        history_not_comparable history_damaged
    """,
    "criteria": "criterion remark failure",
    "data": "rows null_error_rate mean",
    "comparison": "opening outcome agreement_columns",
    "use_cases": "lead named_lead counts change advice job goal correction more",
    "calibration": "no_fault x y",
    "decision_curve": "meaning",
    "errors": "r_squared spread",
    "groups": "heading remark verdict",
    "folds": "meaning",
    "over_time": "first_run runs since periods",
    "reference_models": "split fit",
    "tables": """
        estimate undefined criteria thresholds ranking_metrics deciles calibration regression
        overall classes averages mistakes ranking differences agreements use_cases_by_model
        groups fold_means folds periods changes coefficients
    """,
    "figures": """
        classes truth confusion mosaic threshold_sweep cost roc precision_recall scores gains
        lift calibration decision_curve class_confusion class_mosaic class_roc observed
        residuals errors groups periods trend model_curves differences differences_by_group
    """,
    "appendix": "intervals tests bounded not_assessed counts columns record config run",
}


@pytest.fixture
def worded(tmp_path):
    """The text of a task's page under this wording.toml."""

    def read(text, task="binary", sections=()):
        (tmp_path / "wording.toml").write_text(text, "utf-8")
        config, columns = CASES[task]
        return page(({**config, "output": {"templates": str(tmp_path)}}, columns), *sections)

    return read


@pytest.mark.parametrize("task", CASES)
def test_every_released_key_is_accepted_whatever_the_task(worded, task):
    groups = [
        f"[{group}]\n"
        + "".join(f'{name} = "Our {group}.{name} for {{{{ task }}}}"\n' for name in names.split())
        for group, names in RELEASED_KEYS.items()
    ]
    says(worded("".join(groups), task), f"Our summary.task for {task}", f"Our summary.tile for {task}")


def test_an_entry_for_one_task_wins_there_and_changes_no_other(worded):
    text = '[regression.summary]\nmodel = "Forecaster"\n[summary]\nmodel = "Classifier {{ model|quote }}"'
    says(worded(text, "regression"), "Regression on “y” · Forecaster")
    says(worded(text, "binary"), "· Classifier “p”")


def test_a_part_of_a_sentence_can_be_replaced_alone(worded):
    text = worded('[appendix]\nbaseline_test = "Audit tests it."', sections=["appendix"])
    says(text, "Audit tests it. The reliability curve")


def test_one_runs_wording_does_not_reach_the_next(worded):
    says(worded('[summary]\nmodel = "First"'), "· First")
    says(worded('[summary]\nmodel = "Second"'), "· Second")
    says(page(CASES["binary"]), "· Model “p”")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'[finding]\nbiased = "x"', 'unknown group "finding". Did you mean "findings"?'),
        (b'[binery.summary]\ntask = "x"', 'unknown group "binery". Did you mean "binary"?'),
        (b'[binary.sumary]\ntask = "x"', 'unknown group "binary.sumary". Did you mean "summary"?'),
        (b'[findings]\nbiassed = "x"', 'unknown key "biassed" in [findings]. Did you mean "biased"?'),
        (b'[regression.findings]\nbiassed = "x"', 'Did you mean "biased"?'),
        (b'[summary]\nthresholds = "x"', 'unknown key "thresholds" in [summary]. Put it under [sections]'),
        (b'more_failures = "x"', '"more_failures" is not in a group. Put it under [summary].'),
        (b"[findings]\nbiased = 3", '"findings.biased" is not text.'),
        (b'[findings]\nbiased = ["x"]', '"findings.biased" is not text.'),
        (b'[findings.biased]\ntext = "x"', '"findings.biased" is not text.'),
        (b'[findings]\nbiased = "{% if bias %}"', "findings.biased is not a valid template: Unexpected end"),
        (b'[findings]\nbiased = "{{ bias }"', "findings.biased is not a valid template"),
        (
            b'[findings]\nbiased = "{{ bias|figur if bias }}"',
            'unknown filter "figur". Did you mean "figure"?',
        ),
        (b'[findings]\nbiased = "{{ 1 if bias is non }}"', 'unknown test "non". Did you mean "none"?'),
        (b"[findings]\nbiased = \"{% include 'summary.rose' %}\"", 'Did you mean "summary.rows"?'),
        (b"[findings]\nbiased = x", "wording.toml is not valid TOML: Invalid value (at line 2"),
        (b'[findings]\nbiased = "biais\xe9"', "wording.toml is not UTF-8 text."),
    ],
)
def test_a_mistake_is_a_config_error_that_needs_no_data(tmp_path, content, message):
    (tmp_path / "wording.toml").write_bytes(content)
    config = load_config(binary(data="absent.csv", output={"templates": str(tmp_path)}))
    with pytest.raises(reportgen.ReportgenError, match=r"output\.templates: wording\.toml") as raised:
        load_sentences(config)
    assert message in str(raised.value)


def test_a_file_saved_on_windows_is_read(worded):
    says(worded('\ufeff[summary]\nmodel = """\nModèle\n{{ model }}"""\n'.replace("\n", "\r\n")), "· Modèle p")


@pytest.mark.parametrize(
    "template", ["{{ modle }}", "{{ model|value }}", "{{ 1 / 0 }}", "{% include 'summary.model' %}"]
)
def test_a_sentence_that_fails_as_it_is_filled_in_is_named(worded, template):
    with pytest.raises(reportgen.ReportgenError, match=r"a template failed: wording\.toml: summary\.model"):
        worded(f'[summary]\nmodel = "{template}"')
