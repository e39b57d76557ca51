# Three classes: a penguin's species from its bill length and body mass alone.
# The scores are out-of-fold predictions for the Palmer penguins (Gorman, Horst and Hill; CC0).

title: Penguin species classifier
task: multiclass
data: penguins-species.csv
truth: species
labels:
  classes: [Adelie, Chinstrap, Gentoo]   # the order in tables and charts; any other label is an error
id: penguin_id
terms: {row: penguin}

models:
  - name: Bill length and mass
    scores:                     # each class's column; the largest score is the prediction
      Adelie: p_Adelie
      Chinstrap: p_Chinstrap
      Gentoo: p_Gentoo
    probability: true

slices: [sex]
