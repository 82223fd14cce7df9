"""Drawing for regression."""

from evalcore.core.seam.drawing import Drawing


class RegressionDrawing(Drawing):
    pass
