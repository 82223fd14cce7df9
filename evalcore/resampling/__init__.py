"""A Dataset becomes splits."""
