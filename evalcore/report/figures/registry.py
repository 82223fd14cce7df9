"""Every figure of a run's report. Importing a family registers its figures, in page order."""

from evalcore.report.figures import (  # noqa: F401
    comparison,
    confusion,
    decisions,
    fit,
    over_time,
    probabilities,
    regression,
    segments,
    splits,
    weaknesses,
)
from evalcore.report.figures.definition import CHARTS

__all__ = ["CHARTS"]
