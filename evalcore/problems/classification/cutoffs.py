"""What flagging the rows above each score would do: rates, cost, gains and net benefit."""

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.disclosure import FEWEST_TO_SHOW, on_grid, round_step
from evalcore.core.predictions import Predictions
from evalcore.formats.base import Curve
from evalcore.formats.details import ThresholdTable
from evalcore.metrics.sample import ratio
from evalcore.metrics.scoring import defined
from evalcore.problems.classification.curves import counts_by_score, rounded, shown_classes
from evalcore.problems.classification.metrics.money import Prices

_STEPS = 100


class Cutoffs:
    """Of two classes. Amounts are shares of the total weight."""

    def __init__(self, predictions: Predictions, positive: int) -> None:
        self._predictions, self._positive = predictions, positive
        self._scores = np.unique(np.asarray(predictions.scores)[:, positive])[::-1]
        self._hits, self._false = self._summed(np.ones(len(predictions)))

    @staticmethod
    def of(predictions: Predictions) -> "Cutoffs | None":
        positive = predictions.target.positive
        return (
            Cutoffs(predictions, positive)
            if positive is not None and shown_classes(predictions)
            else None
        )

    def table(self, prices: Prices | None, given: float | None = None) -> ThresholdTable:
        """It is exact at the threshold that the user has `given`."""
        grid = np.union1d(self._grid(), [] if given is None else [given])
        called = self._called(grid)
        tp, fp, positives = self._hits[called], self._false[called], self._hits[-1]
        table = ThresholdTable(
            threshold=grid.tolist(),
            precision=[defined(value) for value in ratio(tp, tp + fp).round(5)],
            recall=rounded(tp / positives),
            f1=rounded(2 * tp / (tp + fp + positives)),
            fpr=rounded(fp / self._false[-1]),
        )
        if prices is None:
            return table
        spared, wasted = self._summed(prices.at_stake(self._predictions))
        cost = spared[-1] - spared[called] + wasted[called]
        return table.model_copy(
            update={"cost": cost.tolist(), "cost_of_nothing": float(spared[-1])}
        )

    def cheapest(self, prices: Prices) -> tuple[float, float]:
        """The threshold and its cost. For a rare class it can lie between the table's steps."""
        spared, wasted = self._summed(prices.at_stake(self._predictions))
        cost = (spared[-1] - spared + wasted)[1:]
        return float(self._scores[cost.argmin()]), float(cost.min())

    def gains(self) -> Curve:
        grid = np.linspace(0, 1, 101)
        caught = np.interp(grid, self._hits + self._false, self._hits / self._hits[-1])
        return Curve(x=rounded(grid), y=rounded(caught))

    def net_benefit(self) -> Curve | None:
        """Vickers and Elkin's: a false alarm counts as the odds of the threshold."""
        if not self._predictions.probabilistic:
            return None
        grid = np.arange(100) / 100 * min(1, 10 * self._hits[-1])
        called = self._called(grid)
        benefit = self._hits[called] - self._false[called] * grid / (1 - grid)
        return Curve(x=grid.round(8).tolist(), y=benefit.round(8).tolist())

    def _grid(self) -> Array:
        """The scores themselves where they are few, such as deciles, and none is one row's."""
        predictions = self._predictions
        steps = np.arange(_STEPS + 1) / _STEPS
        if predictions.probabilistic:
            return steps
        common = np.empty(0)
        if len(self._scores) <= _STEPS + 1:
            scores = np.asarray(predictions.scores)[predictions.firsts, self._positive]
            values, rows = np.unique(scores, return_counts=True)
            common = values[rows >= FEWEST_TO_SHOW]
        if len(common) == len(self._scores) > 1:
            return common
        return np.union1d(np.linspace(*self._round_ends(), len(steps)), common)

    def _round_ends(self) -> tuple[float, float]:
        """Just outside the least and the greatest score, each of which is one row's."""
        least, most = self._scores[-1], self._scores[0]
        step = round_step((most - least) / 100) if most > least else 1.0
        low, high = on_grid(np.array([least, most]), step).tolist()
        return low - step * (low > least), high + step * (high < most)

    def _summed(self, amounts: Array) -> tuple[Array, Array]:
        """Over the positives, and over the others, as none and then ever more rows are flagged."""
        hits, false = counts_by_score(
            self._predictions, self._positive, amounts[None] / len(amounts)
        )
        return np.append(0, hits), np.append(0, false)

    def _called(self, thresholds: Array) -> Array:
        return np.searchsorted(-self._scores, -thresholds, "right")
