name: diabetes
data: diabetes.csv
coverage: 0.9
target: progression
folds: 3
models:
  linear: {}
  splines: {}
  blend: {}
curves: false
importance: true
save_model: blend
seed: 0
