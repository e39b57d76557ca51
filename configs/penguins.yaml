# A review of one binary model: is this penguin female?
# The scores are out-of-fold predictions for the Palmer penguins (Gorman, Horst and Hill; CC0).

title: Penguin sex classifier
task: binary
data: penguins.csv              # paths are relative to this file
truth: sex                      # the column of true classes
labels:
  positive: female              # the class that the score is for
id: penguin_id                  # lets the report notice a penguin that appears twice
terms: {row: penguin}           # your words for a row, and for any metric or column

models:
  - name: All measurements
    score: p_female
    probability: true           # a score outside 0 to 1 is then an error

thresholds: [0.2, 0.5, 0.8]     # female when the score is at least this

# A use case fixes a threshold, or says what it needs and lets the report find one.
use_cases:
  - name: Colony census
    threshold: 0.5
    note: Counting the sexes, where either mistake is as bad as the other.
  - name: Shortlist for a blood test
    at_least: {recall: 0.95}
    note: The test clears a male, but a female left off the list is lost to the study.
  - name: Fitting trackers
    costs: {fp: 5, fn: 1}
    note: A tracker on a male is wasted, while another female is easily found.

slices: [species]               # the metrics again for each species

about:
  version: "1.0"
  intended_use: Sexing adult Adélie, Chinstrap and Gentoo penguins from bill, flipper and body mass.
  limitations: Fitted on nesting adults of three islands near Palmer Station, 2007 to 2009. Not for chicks.
