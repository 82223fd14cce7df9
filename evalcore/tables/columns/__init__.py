"""One column of cells becomes a typed feature, a time or a name; and new rows are read alike."""
