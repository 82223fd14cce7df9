"""Examining for regression."""

from evalcore.core.seam.examining import Examining


class RegressionExamining(Examining):
    pass
