# A cross-validated regression: a penguin's body mass from its bill, flipper and species.
# These are out-of-fold predictions for the Palmer penguins (Gorman, Horst and Hill; CC0).

title: Penguin body mass
task: regression
data: penguins-mass.csv
truth: body_mass_g
unit: g                         # the commentary gives errors in this unit
id: penguin_id
terms: {row: penguin, body_mass_g: body mass}   # your words for a row and for a column

models:
  - name: Linear regression
    prediction: predicted_mass_g

folds: fold                     # each fold's metrics, with their mean and standard error
slices: [species, sex]          # the model was not told the sex, and the errors show it
