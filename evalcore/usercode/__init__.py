"""The objects that a spec names, and telling when their code has changed."""
