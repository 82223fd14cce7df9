# Too stiff, about right and too supple, on the same 30 points.
data: sine.csv
target: y
folds: 10
repeats: 5
bias_variance: true
models:
  degree 1:
    estimator: sklearn.linear_model.LinearRegression
  degree 4:
    steps: [{transformer: sklearn.preprocessing.PolynomialFeatures, params: {degree: 4}}]
    estimator: sklearn.linear_model.LinearRegression
  degree 15:
    steps: [{transformer: sklearn.preprocessing.PolynomialFeatures, params: {degree: 15}}]
    estimator: sklearn.linear_model.LinearRegression
