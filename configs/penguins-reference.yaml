# Would a plain model do as well? One is fitted on the spot. This needs reportgen's `fit` extra.
# The scores are out-of-fold predictions for the Palmer penguins (Gorman, Horst and Hill; CC0).

title: Penguin sex classifier against a reference model
task: binary
data: penguins.csv
truth: sex
labels:
  positive: female
id: penguin_id
terms: {row: penguin, bill_length_mm: bill length}

models:
  - name: All measurements
    score: p_female
    probability: true
  - name: Reference
    fit: sex ~ bill_length_mm + C(species)   # a logistic regression; C() marks a column of categories

# The reference is fitted on the training rows, and both models are judged on the rest.
split:
  train: 0.6
  strata: sex
seed: 0                         # the same seed gives the same split
