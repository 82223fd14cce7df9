"""The catalogue of every sentence that foldwise shows."""
