"""What a classifier's mistakes cost, and what it saves."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say
from evalcore.core.predictions import PRICES, Predictions
from evalcore.metrics.metric import Metric, RowAmounts
from evalcore.metrics.sample import Sample

if TYPE_CHECKING:
    from evalcore.spec.model import Spec


@dataclass(frozen=True)
class Prices:
    """Of a false alarm and of a miss. Where one is a column, the predictions hold both."""

    false_alarm: float | str
    miss: float | str

    @staticmethod
    def of(spec: "Spec") -> "Prices | None":
        return Prices(spec.costs.fp, spec.costs.fn) if spec.costs else None

    def in_words(self) -> Message:
        false_alarm, miss = (
            say("the row's '{column}'", column=own) if isinstance(own, str) else f"{own:,.10g}"
            for own in (self.false_alarm, self.miss)
        )
        return say("A false alarm costs {alarm}, and a miss {miss}.", alarm=false_alarm, miss=miss)

    def at_stake(self, predictions: Predictions) -> Array:
        """What each row costs if it is called wrongly."""
        prices = self._of_rows(predictions)
        return np.where(
            predictions.truth == predictions.target.positive, prices[:, 1], prices[:, 0]
        )

    def _of_rows(self, predictions: Predictions) -> Array:
        prices = predictions.context.get(PRICES, [[self.false_alarm, self.miss]])
        return np.broadcast_to(np.asarray(prices, float), (len(predictions), 2))

    def _usual(self, predictions: Predictions) -> tuple[float, float]:
        """The mean prices, over the rows that each mistake could befall, if there are any."""
        positive = predictions.truth == predictions.target.positive
        false_alarm, miss = (
            float(prices[rows].mean() if rows.any() else prices.mean())
            for prices, rows in zip(
                self._of_rows(predictions).T, (~positive, positive), strict=True
            )
        )
        return false_alarm, miss

    def _costs(self, predictions: Predictions) -> Array:
        return self.at_stake(predictions) * (predictions.prediction != predictions.truth)

    def _savings(self, predictions: Predictions) -> Array:
        """A row that is flagged spares its miss, or costs its false alarm."""
        return (
            self.at_stake(predictions)
            * _flagged(predictions)
            * np.where(predictions.prediction == predictions.truth, 1, -1)
        )

    def _cost_amounts(self, predictions: Predictions) -> RowAmounts:
        """A model that flags every row can miss none, and one that flags none raises no alarm."""
        (false_alarm, miss), flagged = self._usual(predictions), _flagged(predictions)
        possible = [0, false_alarm * flagged.any(), miss * (not flagged.all())]
        return RowAmounts(self._costs(predictions), np.array(possible))

    def _saving_amounts(self, predictions: Predictions) -> RowAmounts:
        false_alarm, miss = self._usual(predictions)
        return RowAmounts(
            self._savings(predictions), np.array([-false_alarm, miss]) * _flagged(predictions).any()
        )

    def metrics(self) -> tuple[Metric, Metric]:
        def cost(s: Sample) -> Array:
            return s.mean(self._costs(s.predictions))

        def saving(s: Sample) -> Array:
            return s.mean(self._savings(s.predictions))

        fixed = [price for price in (self.false_alarm, self.miss) if not isinstance(price, str)]
        common: dict[str, Any] = {
            "prices": (prices := f"{self.false_alarm},{self.miss}"),
            "fingerprint": prices,
        }
        return (
            Metric(
                "cost",
                say("cost per row"),
                cost,
                meaning=say("what its mistakes cost on average"),
                higher_is_better=False,
                bounds=(0.0, max(fixed) if fixed[1:] else math.inf),
                shape="proportion" if fixed[1:] else "loss",
                amounts=self._cost_amounts,
                dearest_mistake=max(fixed, default=1.0),
                **common,
            ),
            Metric(
                "saving",
                say("saving per row"),
                saving,
                meaning=say("what it saves on average, over flagging no row"),
                bounds=(-math.inf, math.inf),
                shape="plain",
                amounts=self._saving_amounts,
                **common,
            ),
        )


def _flagged(predictions: Predictions) -> Array:
    return np.asarray(predictions.prediction == predictions.target.positive)
