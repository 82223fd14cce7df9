"""Learning for classification."""

from evalcore.core.seam.learning import Learning


class BinaryLearning(Learning):
    pass


class MulticlassLearning(Learning):
    pass
