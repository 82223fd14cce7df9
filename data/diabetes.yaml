data: diabetes.csv
target: progression
folds: 10
importance: true
