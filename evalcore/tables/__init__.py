"""A file, query or frame becomes a Dataset."""
