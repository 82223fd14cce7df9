"""Metrics of labels, of scores and of money."""
