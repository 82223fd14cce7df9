"""Presenting for regression."""

from evalcore.core.seam.presenting import Presenting


class RegressionPresenting(Presenting):
    pass
