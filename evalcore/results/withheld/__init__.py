"""What a report leaves out unless `show_rows` is set: all that tells of a single row."""
