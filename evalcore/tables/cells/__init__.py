"""Cells as people write them, and a Table of such cells."""
