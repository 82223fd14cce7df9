"""Predictions that were made at one time go wrong together, whichever series they are of.

So each such block counts as one observation. Blocks that look into the same stretch of time are
taken to be as alike as they overlap, which is the most that shared surprises can make them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say, say_counted
from evalcore.core.predictions import Predictions
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import in_blocks, measure

BLOCKED_T = "blocked_t"  # the name of the test
_MOST, _FEWEST = 30, 3
_FEWEST_APART = 2  # how many they must be worth, for all their overlap
# How alike neighbours are taken to be with no overlap. Hard times last, and hit all models alike.
_OF_A_SCORE, _OF_A_DIFFERENCE = 0.5, 0.2


@dataclass(frozen=True, eq=False)
class Blocks:
    of_prediction: Array  # from 0, in time order
    overlap: Array  # blocks x blocks, from 0 to 1
    apart: Array  # likewise, where 1 is from one block to the next that does not overlap it
    origins: int  # past `_MOST`, neighbours share a block

    @staticmethod
    def of(predictions: Predictions) -> "Blocks | None":
        if not len(predictions):
            return None
        if not (spans := predictions.target.kind.splitting.spans(predictions)):
            return None
        origins, origin_of = np.unique(spans[0], return_inverse=True)
        count = min(len(origins), _MOST)
        block_of = origin_of * count // len(origins)
        starts, ends = np.full(count, np.inf), np.full(count, -np.inf)
        np.minimum.at(starts, block_of, spans[0].astype(float))
        np.maximum.at(ends, block_of, spans[1].astype(float))
        shared = np.maximum(np.minimum.outer(ends, ends) - np.maximum.outer(starts, starts), 0)
        overlap = shared / np.sqrt(np.outer(ends - starts, ends - starts))
        unit = max(np.median(ends - starts), np.ptp(starts) / max(1, count - 1))
        apart = np.abs(np.subtract.outer(starts, starts)) / unit
        return Blocks(block_of, overlap, apart, len(origins))

    def __len__(self) -> int:
        return len(self.overlap)

    @property
    def too_few(self) -> Message | None:
        if len(self) < _FEWEST:
            return say_counted(
                "there is {n} origin, and its forecasts may all be lucky together; {fewest} are "
                "needed",
                "there are {n} origins, and the forecasts of each may all be lucky together; "
                "{fewest} are needed",
                len(self),
                fewest=_FEWEST,
            )
        if len(self) ** 2 < _FEWEST_APART * self.overlap.sum():
            return say("the origins are so close that they test nearly the same times")
        return None

    def replicates(self, metrics: Sequence[Metric], predictions: Predictions) -> Array:
        """metrics x blocks: the jackknife's pseudo-values."""
        count, own = len(self), self.of_prediction
        without = (1.0 * (own != some[:, None]) for some in in_blocks(count, len(own)))
        whole = measure(metrics, predictions)
        return count * whole - (count - 1) * measure(metrics, predictions, without)

    def error(
        self, replicates: Array, *, paired: bool = True, of_one_more: bool = False
    ) -> tuple[float, float]:
        """Of their mean, or of one more less their mean; with its degrees of freedom.

        `paired`: they are differences, as between two models.
        """
        if self.too_few or (known := np.isfinite(replicates)).sum() < _FEWEST:
            return np.nan, 1.0
        lingering = (_OF_A_DIFFERENCE if paired else _OF_A_SCORE) ** self.apart
        alike = (self.overlap + (1 - self.overlap) * lingering)[np.ix_(known, known)]
        centred = alike - alike.mean(axis=0) - alike.mean(axis=1)[:, None] + alike.mean()
        values = replicates[known]
        varies = np.ptp(values) > 1e-11 * np.abs(values).max()  # by more than rounding
        variance = varies * ((values - values.mean()) ** 2).sum() / centred.trace()
        freedom = centred.trace() ** 2 / (centred**2).sum()  # Satterthwaite's
        return float(np.sqrt(variance * (alike.mean() + of_one_more))), float(freedom)

    @property
    def widening(self) -> float:
        """Of an error that takes the blocks for independent."""
        some = np.arange(len(self), dtype=float)
        return np.nan if self.too_few else self.error(some)[0] / some.std(ddof=1) * len(self) ** 0.5

    @property
    def freedom(self) -> float:
        return self.error(np.arange(len(self), dtype=float))[1]

    def scores(self, metric: Metric, predictions: Predictions) -> Array:
        own = self.of_prediction
        each = (1.0 * (own == some[:, None]) for some in in_blocks(len(self), len(own)))
        return measure([metric], predictions, each)[0]
