# Two models on the same rows: are the bill and flipper worth measuring, or will scales do?
# The scores are out-of-fold predictions for the Palmer penguins (Gorman, Horst and Hill; CC0).

title: Penguin sex, all measurements against mass alone
task: binary
data: penguins.csv
truth: sex
labels:
  positive: female
id: penguin_id
terms: {row: penguin}

models:                         # the first is under review, and is compared with each of the others
  - name: All measurements
    score: p_female
    probability: true
  - name: Mass alone
    score: p_female_mass
    probability: true
    # data: other.parquet       # a model may have a file of its own, joined on `id`

use_cases:                      # each model gets its own threshold
  - name: Shortlist for a blood test
    at_least: {recall: 0.95}

slices: [species]               # the differences are shown for each species too
