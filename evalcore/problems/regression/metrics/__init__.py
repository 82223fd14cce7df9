"""Metrics of numbers and of amounts."""
