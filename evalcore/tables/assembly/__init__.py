"""The columns of a Table are put together as a Dataset. Start at `loading`."""
