# A nightly watch on a model in use, through the predictions that it logged.
# To ask the model itself, write  live: {fitted: path/to/model.pkl}.
data: loans_live.csv
target: default
time: date
by: month
reference_data: loans.csv
models:
  live: {column: p_live}
champion: live
gates:
  - {metric: roc_auc, min: 0.7}
  - {max_drop: 0.02}
  - {max_shift: 0.2}
