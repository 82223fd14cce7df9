"""A saved model goes to work: on a new table, or as a pipeline that needs no foldwise."""
