"""Splitting for regression."""

from evalcore.core.seam.splitting import Splitting


class RegressionSplitting(Splitting):
    pass
