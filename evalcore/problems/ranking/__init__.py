"""Ranking: putting the rows of each query in order, the most relevant first."""
