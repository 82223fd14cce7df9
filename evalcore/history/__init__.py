"""A run beside earlier runs: what changed, and the gates."""
