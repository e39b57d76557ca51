task: binary
data: rows.csv
history: history
intervals: {replicates: 50}
truth: y
labels: {positive: 1}
models: [{score: p}]
thresholds: [0.5]
gates:
  - {metric: roc_auc, slice: {column: age, bands: 2}, versus: previous, at_least: -0.1}
