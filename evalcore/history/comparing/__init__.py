"""The models of many stored runs, ranked on one metric. Start at ranking.py."""
