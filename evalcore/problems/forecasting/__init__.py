"""Forecasts: many series, predicted several steps ahead from one origin after another."""
