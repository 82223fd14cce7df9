"""A file, a query or a frame becomes a Table of cells, whose columns have no kinds yet."""
