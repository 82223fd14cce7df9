"""The metrics and the baseline of a kind of problem, and its words in the verdict.

`--help` and the workers import this part, so it must load without pandas, SciPy or scikit-learn.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from evalcore.core.messages import Message, say

if TYPE_CHECKING:
    from evalcore.core.arrays import Array
    from evalcore.core.predictions import Outputs, Predictions
    from evalcore.core.target import Target
    from evalcore.formats.result import Result
    from evalcore.metrics.metric import Metric
    from evalcore.spec.model import Spec

    Baseline = Callable[[Predictions, Predictions], Outputs]  # (training rows, rows to answer)


class Featured(NamedTuple):
    """Names of metrics, the most wanted first."""

    ranking: tuple[str, ...]  # unless the user names one: the first that most models have
    on_the_page: tuple[str, ...] = ()  # these two: beside the ranking one, on the leaderboard
    in_the_terminal: tuple[str, ...] = ()
    between_segments: tuple[str, ...] = ()  # searched for gaps, as the ranking one is
    judging_fits: tuple[str, ...] = ()  # for underfit and overfit, in place of the ranking one
    with_best_split: tuple[str, ...] = ()  # those that mean something on the smallest of splits


class CustomArguments(NamedTuple):
    """To the function of a custom metric."""

    arguments: Callable[[Predictions], tuple[Array, Array]]  # the truth, and one output
    keywords: Mapping[str, Any] = {}


class Scoring(ABC):
    """The first four members must be written."""

    @property
    @abstractmethod
    def metrics(self) -> Mapping[str, Metric]:
        """Every metric that a spec may name, with its default settings."""

    @property
    @abstractmethod
    def featured(self) -> Featured:
        """The metric that ranks by default, and those that stand beside it."""

    @abstractmethod
    def baseline(self, metric: Metric, truths: Predictions | None) -> Baseline:
        """How to do best on the metric without looking at a feature.

        `truths` has the rows of all splits, where one answer may serve them all.
        """

    @abstractmethod
    def row_loss(self, predictions: Predictions) -> Array | None:
        """How wrong each row's prediction is, from 0 up. None where no row is wrong by itself."""

    # --- What the spec asks to measure

    def metrics_for(self, spec: Spec) -> Iterable[Metric]:
        """Those that a run measures, with the spec's settings."""
        return self.metrics.values()

    def rankings_for(self, spec: Spec) -> tuple[str, ...]:
        """In place of `featured.ranking`, where a key of the spec says what matters."""
        return self.featured.ranking

    def custom_arguments(
        self, target: Target, needs: str, scorer: Any = None
    ) -> CustomArguments | None:
        """What a custom metric, or a scorer of scikit-learn, gets. None if it cannot apply."""
        if needs != "predictions":
            return None
        return CustomArguments(lambda predictions: (predictions.truth, predictions.outputs[needs]))

    # How a number, or what `best_threshold` gave, turns scores into predictions. None: it has none.
    at_threshold: Callable[[Predictions, Any], Predictions] | None = None

    # --- The baseline

    def completed_baseline(self, logged: Predictions) -> Predictions:
        """The user's baseline, with any outputs that follow from those that it has."""
        return logged

    def other_baselines(self, tested: Predictions) -> Mapping[Message, Outputs]:
        """Answers as plain as the baseline's, by their words. A useful model loses to none."""
        return {}

    def guess_proof(self, metric: Metric) -> Metric | None:
        """A second metric that must agree, where ignorance can beat the baseline on this one."""
        return None

    # --- Rows that a model did not answer

    def stand_in(self, baseline: Predictions, train: Predictions) -> Outputs:
        """What takes the place of a missing prediction, for each of the baseline's rows."""
        return baseline.outputs

    def stand_in_words(self) -> tuple[Message, Message]:
        """What became of the rows with no prediction, and the remedy."""
        return say("They got the baseline's answer, which its scores include."), say(
            "If it was never asked about those rows, set `unanswered: drop`, which leaves them out "
            "for every model."
        )

    def attempted(self, truths: Predictions, answered: Array) -> Array | None:
        """Where to leave out some rows is itself an answer: the rows that it has dealt with."""
        return None

    # --- Words in the verdict

    def baseline_in_words(self, target: Target) -> Message | None:
        """Where its baseline is more than a guess that gives every row the same answer."""
        return None

    def plain_sentence(self, result: Result, model: str, truths: Predictions) -> Message | None:
        """The verdict's sentence on how a model did, for someone who knows no metric."""
        return None
