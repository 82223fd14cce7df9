data: breast_cancer.csv
target: diagnosis
positive: malignant
folds: 10
gates:
  - {metric: recall, min: 0.85}
  - {metric: roc_auc, max_drop: 0.02}
