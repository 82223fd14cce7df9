"""Cox's partial likelihood, with Efron's allowance for ties, and the hazard that it gives."""

import numpy as np

from evalcore.core.arrays import Array


class RiskSets:
    """The rows that are still at risk when each event comes."""

    def __init__(self, y: Array, weights: Array) -> None:
        self.steps, self._step_of = np.unique(y["time"], return_inverse=True)
        self._weights, self._seen = weights, y["event"]
        self.events = weights * self._seen
        # An entry for each event: its step, the share of its tie that has gone, and its weight.
        self._at = at = np.sort(self._step_of[self._seen])
        tied = np.bincount(at)[at]
        self._gone = (np.arange(len(at)) - np.searchsorted(at, at)) / tied
        self._share = self._by_step(self.events)[at] / tied

    def loss(self, log_risk: Array) -> tuple[float, Array]:
        """The negative log likelihood, and its slope along each row's log risk."""
        shifted = np.maximum(log_risk - log_risk.max(), -600)
        risk, at_risk = self._at_risk(shifted)
        rise = self._share / at_risk
        spared = self._summed(rise * self._gone)[self._step_of] * self._seen
        expected = risk * (self._summed(rise).cumsum()[self._step_of] - spared)
        return float(self._share @ np.log(at_risk) - self.events @ shifted), expected - self.events

    def log_hazard(self, log_risk: Array) -> Array:
        """Of the cumulative hazard after each step, for a row whose log risk is 0."""
        at_risk = self._at_risk(np.maximum(log_risk - log_risk.max(), -600))[1]
        with np.errstate(divide="ignore"):
            return np.log(self._summed(self._share / at_risk).cumsum()) - log_risk.max()

    def exposure(self, log_risk: Array) -> Array:
        """The hazard that each row lived through, for a log risk of 0."""
        return np.exp(self.log_hazard(log_risk))[self._step_of]

    def _at_risk(self, log_risk: Array) -> tuple[Array, Array]:
        risk = self._weights * np.exp(log_risk)
        every, ending = self._by_step(risk)[::-1].cumsum()[::-1], self._by_step(risk * self._seen)
        return risk, every[self._at] - self._gone * ending[self._at]

    def _by_step(self, of_rows: Array) -> Array:
        return np.bincount(self._step_of, of_rows)

    def _summed(self, of_events: Array) -> Array:
        return np.bincount(self._at, of_events, len(self.steps))
