"""Presenting for classification."""

from evalcore.core.seam.presenting import Presenting


class BinaryPresenting(Presenting):
    pass


class MulticlassPresenting(Presenting):
    pass
