task: multiclass
data: rows.csv
history: history
intervals: {replicates: 50}
truth: kind
models: [{prediction: guess}]
