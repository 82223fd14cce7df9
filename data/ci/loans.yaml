# The spec that github.yml checks.
data: ../loans.csv
target: default
models: [linear]
curves: false
gates:
  - {max_drop: 0.01}
