"""What is fitted: estimators and their preprocessing."""
