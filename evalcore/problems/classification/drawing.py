"""Drawing for classification."""

from evalcore.core.seam.drawing import Drawing


class BinaryDrawing(Drawing):
    pass


class MulticlassDrawing(Drawing):
    pass
