"""What decides how a table must be split: subjects, time and copies of rows. And leaks."""
