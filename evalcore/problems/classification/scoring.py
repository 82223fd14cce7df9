"""Scoring for classification."""

from evalcore.core.seam.scoring import Scoring


class BinaryScoring(Scoring):
    pass


class MulticlassScoring(Scoring):
    pass
