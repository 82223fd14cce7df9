"""What a classifier's mistakes cost, and what it saves."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from evalcore.metrics.metric import BINARY, Metric
from evalcore.metrics.sample import Sample
from evalcore.records import Array, Predictions


@dataclass(frozen=True)
class Prices:
    """Of a false alarm and of a miss. Where one is a column, the predictions hold both."""

    false_alarm: float | str
    miss: float | str

    def at_stake(self, said: Predictions) -> Array:
        """What each row costs if it is called wrongly."""
        prices = np.array([[self.false_alarm, self.miss]]) if said.prices is None else said.prices
        return np.where(said.truth == said.target.positive, prices[:, 1], prices[:, 0]).astype(
            float
        )

    def metrics(self) -> tuple[Metric, Metric]:
        def cost(s: Sample) -> Array:
            return s.mean(self.at_stake(s.predictions) * (s.residuals != 0))

        def saving(s: Sample) -> Array:
            """A row that is flagged spares its miss, or costs its false alarm."""
            flagged = s.predictions.prediction == s.positive
            return s.mean(self.at_stake(s.predictions) * flagged * np.where(s.residuals, -1, 1))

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
                **common,
            ),
            Metric(
                "saving",
                "saving per row",
                saving,
                bounds=(-math.inf, math.inf),
                shape="plain",
                **common,
            ),
        )
