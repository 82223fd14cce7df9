name: topics
data: topics.csv
target: topics
folds: 3
threshold: f1
language: zh
models:
  linear: {}
curves: false
save_model: linear
seed: 0
