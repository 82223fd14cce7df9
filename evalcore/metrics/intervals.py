"""Metrics of prediction intervals. A run has them if it sets `coverage`, whatever its kind."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say, say_counted
from evalcore.core.predictions import HIGH, LOW
from evalcore.metrics.metric import Metric
from evalcore.metrics.sample import Sample

COVERAGE, WIDTH, SCORE = "interval_coverage", "interval_width", "interval_score"


class IntervalMetrics(NamedTuple):
    coverage: Metric
    width: Metric
    score: Metric


def in_percent(coverage: float) -> str:
    return f"{100 * coverage:g}%"


def interval_metrics(coverage: float) -> IntervalMetrics:
    """Only the score can rank: the widest interval covers best, and the emptiest is narrowest."""
    aim, of_ends = in_percent(coverage), partial(Metric, needs=(LOW, HIGH))
    length = partial(
        of_ends, higher_is_better=False, bounds=(0.0, math.inf), shape="loss", caveat=_open_ended
    )
    return IntervalMetrics(
        of_ends(
            COVERAGE,
            say("coverage (aim {aim})", aim=aim),
            lambda sample: sample.mean(1.0 * (_outside(sample) == 0)),
            meaning=say("the share of true values that lie inside its interval"),
            neutral=True,
            binomial=True,
        ),
        length(
            WIDTH,
            say("{aim} interval width", aim=aim),
            lambda sample: sample.mean(_width(sample)),
            meaning=say("the average width of its intervals"),
            neutral=True,
        ),
        length(
            SCORE,
            say("{aim} interval score", aim=aim),
            lambda sample: sample.mean(_width(sample) + 2 / (1 - coverage) * _outside(sample)),
            meaning=say("the width of its intervals, plus a penalty for each miss"),
        ),
    )


def _width(sample: Sample) -> Array:
    return sample.predictions.outputs[HIGH] - sample.predictions.outputs[LOW]


def _open_ended(sample: Sample) -> Message | None:
    rows = len(np.unique(sample.predictions.rows[np.isinf(_width(sample))]))
    if not rows:
        return None
    return say_counted(
        "{n:,} interval has an infinite end",
        "{n:,} intervals have an infinite end",
        rows,
    )


def _outside(sample: Sample) -> Array:
    ends = sample.predictions.outputs
    return np.abs(sample.truth - np.clip(sample.truth, ends[LOW], ends[HIGH]))
