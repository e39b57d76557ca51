task: binary
data: rows.csv
history: history
intervals: {replicates: 50}
truth: y
labels: {positive: 1}
models: [{score: points}]
gates:
  - {metric: recall, at_least: 0.8}
