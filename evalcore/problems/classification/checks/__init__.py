"""What may fool the user of a classifier."""
