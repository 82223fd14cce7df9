"""Predicting one class for each row: `binary` and `multiclass`."""
