"""Every figure of a run's report. Importing a family registers its figures, in page order."""

from evalcore.problems.classification.figures import confusion, decisions, probabilities  # noqa: F401
from evalcore.problems.regression import figures  # noqa: F401
from evalcore.report.figures import comparison, fit, over_time, segments, splits, weaknesses  # noqa: F401
from evalcore.report.figures.definition import CHARTS

__all__ = ["CHARTS"]
