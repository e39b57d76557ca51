task: regression
data: rows.csv
history: history
intervals: {replicates: 50}
truth: amount
models: [{prediction: forecast}]
weight: w
slices: [site]
