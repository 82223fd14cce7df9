"""A metric over a series of runs, laid out for an SVG of 1000 by 1000 units.

The history page is rewritten after every run, so it does without matplotlib.
"""

import math
from dataclasses import dataclass
from itertools import groupby
from typing import get_args

from evalcore.core.messages import Message
from evalcore.core.predictions import BASELINE
from evalcore.formats.changes import Ingredient
from evalcore.formats.result import Result
from evalcore.formats.scores import Score
from evalcore.report.figures.palette import Look
from evalcore.report.figures.scales import padded, tick_labels

CHANGES = get_args(Ingredient)
NO_SCORE = Score(value=None)


@dataclass(frozen=True)
class Series:
    """SVG paths. A run without a score is a gap in the line."""

    look: Look
    line: str
    dots: str
    intervals: str


@dataclass(frozen=True)
class Timeline:
    label: Message
    higher_is_better: bool
    ticks: list[tuple[int, str]]
    series: list[Series]
    latest: dict[str, float]


def place(position: float, runs: int) -> int:
    """Runs are evenly spaced: on a time axis, an afternoon's trials would fall on one spot."""
    return round(1000 * (position + 0.5) / runs)


def changes(runs: list[Result]) -> list[list[Ingredient]]:
    """For each run, what its own report says has changed."""
    return [run.changes.changed if run.changes else [] for run in runs]


def timelines(runs: list[Result], looks: dict[str, Look]) -> list[Timeline]:
    """One for each metric of the latest run that has a value, the ranking metric first."""
    drawn = (_timeline(runs, metric, looks) for metric in runs[-1].metric_info)
    return [timeline for timeline in drawn if timeline]


def charted_models(runs: list[Result]) -> list[str]:
    """Without the baseline, which would squash the others against one edge."""
    names = dict.fromkeys(name for run in reversed(runs) for name in run.models)
    return [name for name in names if name != BASELINE] or list(names)


def _timeline(runs: list[Result], metric: str, looks: dict[str, Look]) -> Timeline | None:
    def score_in(run: Result, name: str) -> Score:
        alike = run.metric_info.get(metric) == runs[-1].metric_info[metric]  # in its settings
        found = run.models.get(name) if alike else None
        return found.metrics.get(metric, NO_SCORE) if found else NO_SCORE

    scores = {name: [score_in(run, name) for run in runs] for name in looks}
    known = [score for series in scores.values() for score in series if score.value is not None]
    if not known:
        return None
    low, high = padded(end for score in known for end in (score.value, score.low, score.high))

    def height(value: float | None) -> int:
        assert value is not None
        return round(1000 * (high - value) / (high - low))

    series = []
    nudge = min(0.6 / len(scores), 0.012 * len(runs))  # side by side, intervals stay apart
    for order, (name, found) in enumerate(scores.items()):
        shift = (order - (len(scores) - 1) / 2) * nudge
        placed = [(place(at + shift, len(runs)), score) for at, score in enumerate(found)]
        stretches = [
            [f"{x} {height(score.value)}" for x, score in stretch]
            for scored, stretch in groupby(placed, key=lambda pair: pair[1].value is not None)
            if scored
        ]
        bounded = [(x, s) for x, s in placed if s.low is not None and s.high is not None]
        series.append(
            Series(
                looks[name],
                line="".join("M" + "L".join(points) for points in stretches),
                dots="".join(f"M{point}h0" for points in stretches for point in points),
                intervals="".join(f"M{x} {height(s.low)}V{height(s.high)}" for x, s in bounded),
            )
        )
    ticks, info = _round_values(low, high), runs[-1].metric_info[metric]
    return Timeline(
        info.label,
        info.higher_is_better,
        list(zip(map(height, ticks), tick_labels(ticks), strict=True)),
        series,
        {name: last for name, found in scores.items() if (last := found[-1].value) is not None},
    )


def _round_values(low: float, high: float) -> list[float]:
    unit = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size * 6 >= (high - low) * 0.999)
    return [at * step for at in range(math.ceil(low / step), math.floor(high / step) + 1)]
