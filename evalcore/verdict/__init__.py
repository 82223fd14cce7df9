"""What to ship. `decision` settles it, and `text` puts it in words once the gates are checked."""
