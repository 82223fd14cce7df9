"""Which figures a run has: those that every kind of problem shares, and then its kind's."""

from evalcore.core.seam.registry import problem_named
from evalcore.report.figures import (
    comparison,
    coverage,
    effects,
    fit,
    over_time,
    segments,
    weaknesses,
)
from evalcore.report.figures.definition import Chart

SHARED = (
    comparison.scores,
    comparison.differences,
    comparison.spread,
    comparison.bootstrap,
    comparison.validation_and_test,
    over_time.periods,
    segments.segments,
    coverage.coverage,
    fit.fitted,
    fit.learning,
    fit.validation,
    fit.tuning,
    fit.bias_variance,
    weaknesses.slices,
    weaknesses.importance,
    effects.effects,
)
_MAIN = (over_time.periods, comparison.scores, comparison.differences, fit.fitted)


def charts_of(problem: str) -> dict[str, Chart]:
    """By name, in the order that each section of the report shows them."""
    return {chart.name: chart for chart in (*SHARED, *problem_named(problem).drawing.charts)}


def main_charts(problem: str) -> list[str]:
    """The names of those that may stand for the run, the most telling first."""
    return [chart.name for chart in (*_MAIN, *problem_named(problem).drawing.main_charts)]
