"""A table becomes a Figure."""
