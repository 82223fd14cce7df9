name: nightly
data: DataFrame
group: patient
target: y
drop:
- amount
- p
- w
folds: 3
gates:
- max_drop: 0.05
- min: 0.6
models:
  linear: {}
curves: false
seed: 0
