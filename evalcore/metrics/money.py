"""What a classifier's mistakes cost, and what it saves."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from evalcore.metrics.metric import BINARY, Metric, RowAmounts
from evalcore.metrics.sample import Sample
from evalcore.records import Array, Predictions


@dataclass(frozen=True)
class Prices:
    """Of a false alarm and of a miss. Where one is a column, the predictions hold both."""

    false_alarm: float | str
    miss: float | str

    def at_stake(self, said: Predictions) -> Array:
        """What each row costs if it is called wrongly."""
        prices = self._of_rows(said)
        return np.where(said.truth == said.target.positive, prices[:, 1], prices[:, 0])

    def _of_rows(self, said: Predictions) -> Array:
        prices = [[self.false_alarm, self.miss]] if said.prices is None else said.prices
        return np.broadcast_to(np.asarray(prices, float), (len(said), 2))

    def _usual(self, said: Predictions) -> tuple[float, float]:
        """The mean prices, over the rows that each mistake could befall, if there are any."""
        positive = said.truth == said.target.positive
        false_alarm, miss = (
            float(prices[rows].mean() if rows.any() else prices.mean())
            for prices, rows in zip(self._of_rows(said).T, (~positive, positive), strict=True)
        )
        return false_alarm, miss

    def _costs(self, said: Predictions) -> Array:
        return self.at_stake(said) * (said.prediction != said.truth)

    def _savings(self, said: Predictions) -> Array:
        """A row that is flagged spares its miss, or costs its false alarm."""
        return self.at_stake(said) * _flagged(said) * np.where(said.prediction == said.truth, 1, -1)

    def _cost_amounts(self, said: Predictions) -> RowAmounts:
        """A model that flags every row can miss none, and one that flags none raises no alarm."""
        (false_alarm, miss), flagged = self._usual(said), _flagged(said)
        possible = [0, false_alarm * flagged.any(), miss * (not flagged.all())]
        return RowAmounts(self._costs(said), np.array(possible))

    def _saving_amounts(self, said: Predictions) -> RowAmounts:
        false_alarm, miss = self._usual(said)
        return RowAmounts(
            self._savings(said), np.array([-false_alarm, miss]) * _flagged(said).any()
        )

    def metrics(self) -> tuple[Metric, Metric]:
        def cost(s: Sample) -> Array:
            return s.mean(self._costs(s.predictions))

        def saving(s: Sample) -> Array:
            return s.mean(self._savings(s.predictions))

        fixed = [price for price in (self.false_alarm, self.miss) if not isinstance(price, str)]
        common: dict[str, Any] = {
            "problems": BINARY,
            "prices": (prices := f"{self.false_alarm},{self.miss}"),
            "fingerprint": prices,
        }
        return (
            Metric(
                "cost",
                "cost per row",
                cost,
                higher_is_better=False,
                bounds=(0.0, max(fixed) if fixed[1:] else math.inf),
                shape="proportion" if fixed[1:] else "loss",
                amounts=self._cost_amounts,
                dearest_mistake=max(fixed, default=1.0),
                **common,
            ),
            Metric(
                "saving",
                "saving per row",
                saving,
                bounds=(-math.inf, math.inf),
                shape="plain",
                amounts=self._saving_amounts,
                **common,
            ),
        )


def _flagged(said: Predictions) -> Array:
    return np.asarray(said.prediction == said.target.positive)
