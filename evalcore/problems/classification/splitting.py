"""Splitting for classification."""

from evalcore.core.seam.splitting import Splitting


class BinarySplitting(Splitting):
    pass


class MulticlassSplitting(Splitting):
    pass
