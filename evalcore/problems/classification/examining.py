"""Examining for classification."""

from evalcore.core.seam.examining import Examining


class BinaryExamining(Examining):
    pass


class MulticlassExamining(Examining):
    pass
