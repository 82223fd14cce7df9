"""Concordance, and the scores at set times. Each takes any weighting of the rows."""
