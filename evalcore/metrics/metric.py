"""What a metric declares about itself."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from evalcore.core.arrays import Array
from evalcore.core.predictions import Predictions
from evalcore.core.target import Loss, ProblemName
from evalcore.metrics.sample import Sample

BINARY: tuple[ProblemName, ...] = ("binary",)
MULTICLASS: tuple[ProblemName, ...] = ("multiclass",)
CLASSES = BINARY + MULTICLASS
REGRESSION: tuple[ProblemName, ...] = ("regression",)

Needs = Literal["predictions", "scores", "probabilities"]


class RowAmounts(NamedTuple):
    """Of a metric that is a mean of sums of money."""

    seen: Array  # one for each prediction
    possible: Array  # what such answers can come to, though no row may have shown it


def all_rows(sample: Sample) -> Array:
    return sample.total


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    compute: Callable[[Sample], Array]
    problems: tuple[ProblemName, ...]
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0.0, 1.0)
    needs: Needs = "predictions"
    undefined: str = "there are no rows to score"  # why `compute` can give NaN
    # The shape of its interval. "rank" metrics are also averaged by split rather than pooled,
    # because scores from different fits are not on one scale.
    shape: Literal["proportion", "rank", "loss", "plain"] = "proportion"
    counted_rows: Callable[[Sample], Array] = all_rows  # the count of rows that the value rests on
    binomial: tuple[ProblemName, ...] = ()  # where it is simply successes over that count
    unseen_miss: Callable[[float], float] | None = None  # loss of one confident miss in n rows
    tail_sensitive: bool = False  # whether a few huge errors can decide it
    caveat: Callable[[Sample], str | None] = lambda sample: None
    whole_weights: bool = False  # whether it can only count a row a whole number of times
    # The best constant for a truth and its weights, where a formula has it.
    best_number: Callable[[Array, Array | None], float] | None = None
    unsuited: Callable[[Array], str | None] = lambda truth: None  # why this target can have none
    loss: Loss | None = None  # what the short names fit when it ranks them
    prices: str | None = None
    amounts: Callable[[Predictions], RowAmounts] | None = None
    dearest_mistake: float = 1.0  # the scale of a bounded metric
    fingerprint: str | None = ""  # of what the name does not tell; None if it cannot be known

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    @property
    def perfect(self) -> float:
        return self.bounds[self.higher_is_better]

    @property
    def bounded(self) -> bool:
        return all(map(math.isfinite, self.bounds))

    def effective_rows(self, sample: Sample) -> float:
        """The count that it rests on; with weights, Kish's count of equal rows that are as good."""
        rows = float(self.counted_rows(sample)[0])
        if not (sample.predictions.target.weight and rows > 0):
            return rows
        return rows**2 / float(self.counted_rows(Sample(sample.predictions, sample.weights))[0])

    def lacks(self, predictions: Predictions) -> str | None:
        """Why these predictions cannot be scored at all."""
        if self.needs == "predictions":
            lacking = predictions.prediction is None
            return "only scores were given: set `threshold` to get labels" if lacking else None
        if predictions.scores is None:
            return "the model gives labels, but no scores or probabilities"
        if self.needs == "probabilities" and not predictions.probabilistic:
            return "the model gives scores that are not probabilities"
        return None
