"""Learning for regression."""

from evalcore.core.seam.learning import Learning


class RegressionLearning(Learning):
    pass
