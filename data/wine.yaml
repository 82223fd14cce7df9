data: wine.csv
target: cultivar
folds: 10
models:
  linear: {}
  forest: {}
  svm:
    grid: {C: [0.01, 0.1, 1, 10, 100]}
