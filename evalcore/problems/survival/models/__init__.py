"""The estimators that have a short name, and how any survival estimator is asked."""
