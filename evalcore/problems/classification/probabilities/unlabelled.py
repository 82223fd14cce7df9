"""What a classifier's scores would be, if its calibrated probabilities still hold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say
from evalcore.core.predictions import Predictions
from evalcore.formats.base import Interval
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import measure
from evalcore.problems.classification.probabilities.calibration import Calibrator
from evalcore.statistics.classical import quantile

_CALIBRATIONS = 20  # each on a resample of the labelled rows, so that their luck counts
_DRAWS_EACH = 10
_MOST_ROWS = 20_000
_FEWEST_OF_A_CLASS = 10
_CALIBRATED = say(
    "an estimate, from probabilities calibrated on the labelled rows: it cannot see a change in "
    "how the target depends on the features"
)
_AT_THEIR_WORD = say(
    "an estimate, from probabilities taken at their word: it cannot see a change in how the "
    "target depends on the features"
)


class Estimator:
    """`contexts` has a line for each labelled row, and for each that has no label."""

    def __init__(self, labelled: Predictions, contexts: tuple[Array, Array], seed: int) -> None:
        self._random, self._contexts = np.random.default_rng(seed), contexts
        self._labelled = labelled = self._some(labelled)
        self._calibrators: list[Calibrator] = []
        common_classes = (np.bincount(labelled.truth) >= _FEWEST_OF_A_CLASS).sum()
        if common_classes >= 2 and labelled.probabilistic:
            weights = self._random.exponential(size=(_CALIBRATIONS, len(labelled)))
            self._calibrators = [
                Calibrator(labelled, w, contexts[0][labelled.rows]) for w in weights
            ]

    def scores(self, predictions: Predictions, metrics: Sequence[Metric]) -> dict[str, Interval]:
        """The mean and the spread of each metric, over labels drawn from the probabilities."""
        predictions, classes = self._some(predictions), len(predictions.target.classes)
        assert predictions.scores is not None
        chances = [
            own(predictions.scores, self._contexts[1][predictions.rows])
            for own in self._calibrators
        ]
        chances = chances or [predictions.scores] * _CALIBRATIONS
        labels = np.array([self._draw(own) for own in chances for _ in range(_DRAWS_EACH)])
        # A line for each label that a row was ever given, so that one pass scores every draw.
        cells, line_of = np.unique(
            np.arange(len(predictions)) * classes + labels, return_inverse=True
        )
        lines = replace(predictions.take(cells // classes), truth=cells % classes)
        blocks = (
            np.array([np.bincount(own, minlength=len(cells)) for own in block], float)
            for block in np.split(line_of.reshape(labels.shape), _CALIBRATIONS)
        )
        reason = _CALIBRATED if self._calibrators else _AT_THEIR_WORD
        drawn = measure(metrics, lines, blocks)
        return {m.name: _summed_up(m, own, reason) for m, own in zip(metrics, drawn, strict=True)}

    def calibrated_in_order(self, times: Array) -> tuple[Predictions, Array] | None:
        """The labelled rows in time order, with their calibrated probabilities."""
        if not self._calibrators:
            return None
        rows = self._labelled.rows
        predictions = self._labelled.take(np.lexsort((rows, times[rows])))
        assert predictions.scores is not None
        chances = [
            own(predictions.scores, self._contexts[0][predictions.rows])
            for own in self._calibrators
        ]
        return predictions, np.mean(chances, axis=0)

    def _some(self, predictions: Predictions) -> Predictions:
        if len(predictions) <= _MOST_ROWS:
            return predictions
        return predictions.take(self._random.choice(len(predictions), _MOST_ROWS, replace=False))

    def _draw(self, chances: Array) -> Array:
        return (self._random.random((len(chances), 1)) > chances.cumsum(axis=1)[:, :-1]).sum(axis=1)


def _summed_up(metric: Metric, drawn: Array, reason: Message) -> Interval:
    known = drawn[np.isfinite(drawn)]
    if len(known) < len(drawn) / 2:
        return Interval(value=None, reason=metric.undefined)
    value, reach = float(known.mean()), quantile(_CALIBRATIONS - 1) * known.std()
    low, high = np.clip([value - reach, value + reach], *metric.bounds).tolist()
    return Interval(value=value, low=low, high=high, reason=reason)
