"""What a model predicts for some rows. A fit returns this, and every later step works from it."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from evalcore.core.arrays import Array, evenly
from evalcore.core.target import Target

BASELINE = "baseline"

# Arrays by name, each with an entry for each row. A metric says which it needs. A kind of problem
# may add names of its own to these.
Outputs = Mapping[str, Array]
PREDICTIONS = "predictions"  # the one answer for each row, which a saved model's `predict` gives
PROBABILITIES = "probabilities"  # rows x outcomes
SCORES = "scores"  # in place of those, on any scale; higher means more likely
LOW, HIGH = "low", "high"  # the ends of a prediction interval, where the run sets `coverage`

# What is known of a row beside its truth, and travels with each prediction of it.
Context = Mapping[str, Array]
WEIGHTS = "weights"  # as given, and all above 0
PRICES = "prices"  # rows x (a false alarm, a miss), where a cost is a column
LISTS = "lists"  # a code that rows share if they are judged by their order among each other

# From which score a row is flagged: one number, or one for each named column of scores.
Threshold = float | dict[str, float]


def outputs_of(
    prediction: Array | None, scores: Array | None = None, probabilistic: bool = False
) -> Outputs:
    named = {PREDICTIONS: prediction, PROBABILITIES if probabilistic else SCORES: scores}
    return {name: values for name, values in named.items() if values is not None}


def taken(arrays: Mapping[str, Array], where: Array) -> dict[str, Array]:
    return {name: values[where] for name, values in arrays.items()}


def in_whole_lists(context: Context, rows: Array, sample: Array) -> Array:
    """A sample of the rows; or about as many others, where it would thin out their lists."""
    if LISTS not in context or len(sample) == len(rows):
        return sample
    codes, list_of = np.unique(context[LISTS][rows], return_inverse=True)
    return rows[np.isin(list_of, evenly(len(codes), max(1, len(codes) * len(sample) // len(rows))))]


@dataclass(frozen=True, eq=False)
class Predictions:
    target: Target
    rows: Array  # positions in the Dataset
    truth: Array
    outputs: Outputs = field(default_factory=dict)
    context: Context = field(default_factory=dict)
    test_sets: Array | None = None  # where several were joined: which of them each row is from

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def prediction(self) -> Array | None:
        return self.outputs.get(PREDICTIONS)

    @property
    def scores(self) -> Array | None:
        """Probabilities serve as scores too."""
        return self.outputs.get(PROBABILITIES, self.outputs.get(SCORES))

    @property
    def said(self) -> Array:
        """Its scores, or else its predictions: whichever tells the most."""
        return self.outputs[PREDICTIONS] if self.scores is None else self.scores

    @property
    def probabilistic(self) -> bool:
        return PROBABILITIES in self.outputs

    @property
    def weights(self) -> Array | None:
        return self.context.get(WEIGHTS)

    @cached_property
    def derived(self) -> dict[Hashable, Any]:
        """Where metrics keep what is dear to work out, and the same under every weighting."""
        return {}

    @cached_property
    def relative_weights(self) -> Array:
        """The weights with a mean of 1, or all 1."""
        assert (self.weights is None) == (self.target.weight is None), "the weights were lost"
        if self.weights is None or not len(self):
            return np.ones(len(self))
        return self.weights / self.weights.mean()

    @property
    def firsts(self) -> Array:
        """Where each row's first prediction is, in the order of the rows. Repeats give several."""
        return np.unique(self.rows, return_index=True)[1]

    def with_prediction(self, prediction: Array) -> Predictions:
        return replace(self, outputs={**self.outputs, PREDICTIONS: prediction})

    def with_scores(self, scores: Array) -> Predictions:
        """In place of its own, and of the same sort."""
        name = PROBABILITIES if self.probabilistic else SCORES
        return replace(self, outputs={**self.outputs, name: scores})

    def with_outputs_of(self, other: Predictions) -> Predictions:
        """These rows, with what the other predicts for each; or for all, if it has one row."""
        if len(other) == 1:
            other = other.take(np.zeros(len(self), int))
        return replace(self, outputs=other.outputs)

    def unweighted(self) -> Predictions:
        context = {name: values for name, values in self.context.items() if name != WEIGHTS}
        return replace(self, target=replace(self.target, weight=None), context=context)

    def first(self) -> Predictions:
        return self.take(np.zeros(1, int))

    def take(self, where: Array) -> Predictions:
        outputs, context = taken(self.outputs, where), taken(self.context, where)
        sets = None if self.test_sets is None else self.test_sets[where]
        return Predictions(self.target, self.rows[where], self.truth[where], outputs, context, sets)

    def of_rows(self, rows: Array) -> Predictions:
        """Where it has each row once, in order."""
        return self.take(np.searchsorted(self.rows, rows))

    def at_threshold(self, threshold: Threshold) -> Predictions:
        cut = self.target.kind.scoring.at_threshold
        assert cut, "a threshold is refused for this kind of problem"
        return cut(self, threshold)

    @staticmethod
    def join(parts: Sequence[Predictions]) -> Predictions:
        """With the outputs that all of them have."""
        if len(parts) == 1:
            return parts[0]
        outputs = [part.outputs for part in parts]
        if not all(part.probabilistic for part in parts):
            outputs = [{SCORES if n == PROBABILITIES else n: o[n] for n in o} for o in outputs]
        return Predictions(
            parts[0].target,
            np.concatenate([part.rows for part in parts]),
            np.concatenate([part.truth for part in parts]),
            _joined(outputs),
            _joined([part.context for part in parts]),
            np.arange(len(parts), dtype=np.min_scalar_type(len(parts))).repeat([*map(len, parts)]),
        )


def _joined(parts: Sequence[Mapping[str, Array]]) -> dict[str, Array]:
    shared = (name for name in parts[0] if all(name in part for part in parts))
    return {name: np.concatenate([part[name] for part in parts]) for name in shared}
