"""Findings: what may be fooling the user."""
