# An unattended check. It exits with 1 when a gate fails, so a scheduler or CI job can act on it:
#   reportgen run penguins-nightly.yaml --data tonight.csv
# The scores are out-of-fold predictions for the Palmer penguins (Gorman, Horst and Hill; CC0).

title: Penguin sex classifier, nightly check
task: binary
data: penguins.csv
truth: sex
labels:
  positive: female
id: penguin_id
terms: {row: penguin, egg_date: laying date}

models:
  - name: All measurements
    score: p_female
    probability: true

use_cases:
  - name: Shortlist for a blood test
    threshold: 0.2

slices: [species]

time:
  column: egg_date
  every: quarter                # eggs are laid in November and December, so this is one period a year

gates:
  # `previous` is the last run that passed. It catches a sudden drop, and is skipped on the first run.
  - {metric: roc_auc, versus: previous, at_least: -0.02}
  # Small drops add up unnoticed, so a floor stands beside it. `confident` judges the interval's bound.
  - {metric: roc_auc, at_least: 0.93, confident: true}
  # Every species must pass.
  - {metric: recall, use_case: Shortlist for a blood test, slice: species, at_least: 0.9}
  # An export that was cut short fails, however good its rows are.
  - {metric: rows_used, at_least: 300}

history: output/penguins-history   # keeps every run, for the trends and for `previous`

output:
  formats: [html, pdf, md, junit]  # summary.md suits a pull request, and junit.xml shows the gates in CI
