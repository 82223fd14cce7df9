"""A row has any number of labels. The truth is rows x labels, of 0 and 1."""
