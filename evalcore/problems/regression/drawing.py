"""Which figures a regression has."""

from evalcore.core.seam.drawing import Drawing
from evalcore.problems.regression import figures


class RegressionDrawing(Drawing):
    charts = (figures.over_time, figures.predicted, figures.residuals, figures.target_means)
    main_charts = (figures.predicted,)
