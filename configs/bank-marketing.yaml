# A review out of time: two models were fitted on a bank's sales calls of 2009, and are judged on those of 2010.
# The calls are from the Bank Marketing data set (Moro, Rita and Cortez; UCI Machine Learning Repository,
# https://doi.org/10.24432/C5K306; CC BY 4.0). Rows were selected, and the predictions added.

title: Term deposit calls, out-of-time review
task: binary
data: bank-marketing.csv
truth: subscribed
labels:
  positive: "yes"
id: call                          # an id that is in two samples would be a grave finding
terms: {row: call}

models:
  - {name: Random forest, score: p_forest}
  - {name: Logistic regression, score: p_logistic}

samples:                          # in order; the last is the one judged
  - {name: Development, where: {split: train}}    # 2009, fitted on
  - {name: Validation, where: {split: valid}}     # 2009, held out
  - {name: Out of time, where: {split: later}}    # all of 2010

use_cases:
  # Each model's threshold is chosen on the sample before the last, and frozen. `choose_on` names another.
  - name: Call list
    at_least: {recall: 0.6}

slices:
  - {column: age, bands: [30, 60]}

gates:
  - {metric: recall, use_case: Call list, at_least: 0.6}
  - {metric: gini, at_least: 0.2}
  # Amber: page one shows these where they are not met, and the run still passes.
  - {metric: gini, versus: Validation, at_least: -0.1, warn: true}
  - {metric: psi, versus: Validation, at_most: 0.25, warn: true}

about:                            # what the author of a review adds
  opinion: Usable for ordering the calls, but not for its probabilities, until it is refitted on 2010.
  actions:
    - {action: Refit both models on the calls of 2010, owner: Modelling team, due: Before the next campaign}

output:
  own_sections:
    - {title: Scope, markdown: bank-marketing-scope.md}
