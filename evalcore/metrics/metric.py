"""What a metric declares about itself. No other code knows a metric by its name."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say
from evalcore.core.predictions import LOW, PREDICTIONS, PROBABILITIES, SCORES, Predictions
from evalcore.core.target import Loss, Target
from evalcore.metrics.sample import Sample

if TYPE_CHECKING:
    from evalcore.statistics.held_out import HeldOutSet

Needs = Literal["predictions", "scores", "probabilities"]  # the outputs that a custom one may ask
_NO_ROWS = say("there are no rows to score")


class RowAmounts(NamedTuple):
    """Of a metric that is a mean of sums of money."""

    seen: Array  # one for each prediction
    possible: Array  # what such answers can come to, though no row may have shown it


class PairedTest(NamedTuple):
    """Of the difference between two models on one test set."""

    name: str
    se: float
    p_value: float | None = None  # where it does not follow from the standard error


class Tails(NamedTuple):
    """Of a metric that a few huge errors can decide."""

    are_heavy: Callable[[Predictions], bool]
    interval: Callable[[HeldOutSet, Predictions, Metric, float], tuple[float, float] | None]
    steadier: Message  # the label of a metric to use in its place


def all_rows(sample: Sample) -> Array:
    return sample.total


@dataclass(frozen=True)
class Metric:
    name: str
    label: Message
    compute: Callable[[Sample], Array]
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0.0, 1.0)
    needs: tuple[str, ...] = (PREDICTIONS,)  # the outputs that it reads
    neutral: bool = False  # whether it only describes: neither end is better, so it cannot rank
    whole_weights: bool = False  # whether it can only count a row a whole number of times
    moves_with_size: bool = False  # whether more rows score otherwise, so training rows cannot tell
    fingerprint: str | None = ""  # of what the name does not tell; None if it cannot be known

    # In words.
    meaning: Message | Callable[[Target], Message] | None = None  # for someone who has not met it
    qualifier: Message | None = None  # what a table or an axis adds to its label
    undefined: Message = _NO_ROWS  # why `compute` can give NaN
    undefined_unsplit: Message | None = None  # the same of one set of rows, if that names splits
    unsuited: Callable[[Array], Message | None] = lambda truth: None  # why this truth has none
    unsuited_target: Callable[[Target], Message | None] = lambda target: None
    caveat: Callable[[Sample], Message | None] = lambda sample: None
    caveat_of_splits: Callable[[Sample, int], Message | None] = lambda sample, splits: None

    # How sure its value is. "rank" metrics are also averaged by split rather than pooled,
    # because scores from different fits are not on one scale.
    shape: Literal["proportion", "rank", "loss", "plain"] = "proportion"
    counted_rows: Callable[[Sample], Array] = all_rows  # the count of rows that the value rests on
    also_rests_on: Metric | None = None  # whose count serves too, where mistakes lower its own
    binomial: bool = False  # whether it is simply successes over that count
    steadied_by_strata: bool = False  # whether stratified splits hide some of its spread
    own_se: Callable[[Predictions], float] | None = None  # these two: formulas for one test set
    own_test: Callable[[Predictions, Predictions], PairedTest] | None = None
    # Where it is a mean over lists: each row's value and weight in it, which spare resampling.
    mean_of_lists: Callable[[Predictions], tuple[Array, Array]] | None = None
    ceiling: Callable[[Predictions], float] | None = None  # where the rows set its upper bound
    likely_most: Callable[[Predictions], float] | None = None  # a bound that they only estimate
    unseen_miss: Callable[[float], float] | None = None  # loss of one confident miss in n rows
    tails: Tails | None = None

    # What does well on it.
    best_number: Callable[[Array, Array | None], float] | None = None  # of a truth and its weights
    loss: Loss | None = None  # what the short names fit when it ranks them

    # Of money.
    prices: str | None = None
    amounts: Callable[[Predictions], RowAmounts] | None = None
    dearest_mistake: float = 1.0  # the scale of a bounded metric

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    @property
    def perfect(self) -> float:
        return self.bounds[self.higher_is_better]

    @property
    def bounded(self) -> bool:
        return all(map(math.isfinite, self.bounds))

    def explained(self, target: Target) -> Message | None:
        return self.meaning(target) if callable(self.meaning) else self.meaning

    def effective_rows(self, sample: Sample) -> float:
        """The count that it rests on; with weights, Kish's count of equal rows that are as good."""
        rows = float(self.counted_rows(sample)[0])
        if not (sample.predictions.target.weight and rows > 0):
            return rows
        return rows**2 / float(self.counted_rows(Sample(sample.predictions, sample.weights))[0])

    def lacks(self, predictions: Predictions) -> Message | None:
        """Why these predictions cannot be scored at all."""
        for output in self.needs:
            if output in predictions.outputs or (output == SCORES and predictions.probabilistic):
                continue
            if output == PREDICTIONS:
                return say("only scores were given: set `threshold` to get labels")
            if output == LOW:
                return say("the model gives no prediction intervals")
            if output not in (SCORES, PROBABILITIES):
                return say("the model gives no '{output}'", output=output)
            if predictions.scores is None:
                return say("the model gives labels, but no scores or probabilities")
            return say("the model gives scores that are not probabilities")
        return None


def by_name(*metrics: Metric) -> dict[str, Metric]:
    return {metric.name: metric for metric in metrics}
