"""Scoring for regression."""

from evalcore.core.seam.scoring import Scoring


class RegressionScoring(Scoring):
    pass
