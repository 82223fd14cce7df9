"""Predicting a number for each row: `regression`."""
