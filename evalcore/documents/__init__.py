"""The JSON files that runs and batches store."""
