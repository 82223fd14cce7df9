"""What is to be predicted."""

from dataclasses import dataclass, field
from typing import Any, Literal

from evalcore.core.arrays import Array
from evalcore.core.seam.problem import Problem
from evalcore.core.seam.registry import problem_named


@dataclass(frozen=True)
class Loss:
    """What a regressor should minimise, in place of the squared error."""

    kind: Literal["tweedie", "quantile", "log"]
    value: float = 0.0  # the power, or the quantile


@dataclass(frozen=True)
class Target:
    name: str
    problem: str  # the name of its kind
    # Only a kind's own folder reads these three. A label elsewhere is a position in `classes`.
    classes: tuple[str, ...] = ()
    positive: int | None = None
    labels: tuple[Any, ...] = field(default=(), compare=False)  # as pandas holds them: 1, True, "a"
    weight: str | None = None  # the column that says how much each row counts
    coverage: float | None = None  # the share of truths that its intervals are to hold
    own: Any = None  # its kind's settings: hashable, and plain or among its `saved_classes`
    columns: tuple[str, ...] = ()  # of the table, where `target` names several
    # The positions of `labels` as scikit-learn would sort them, if that is another order.
    resorted: tuple[int, ...] = field(default=(), compare=False)

    @property
    def kind(self) -> Problem:
        return problem_named(self.problem)


def in_sorted_order(target: Target, by_label: Array) -> Array:
    """As a saved model gives them: scorers take the columns to be those of the sorted labels."""
    return by_label[..., list(target.resorted)] if target.resorted else by_label
