"""What `result.json` holds of gates, drift, and changes since an earlier run."""

from typing import Literal

from evalcore.core.messages import Message
from evalcore.formats.base import Stored

Ingredient = Literal["data", "spec", "libraries", "model", "code", "split"]


class GateResult(Stored):
    metric: str
    passed: bool
    message: Message
    model: str | None = None
    keys: str | None = None  # as the spec has them: "metric: recall, min: 0.8"
    unchecked: bool = False  # it passed only as there was no earlier run to compare with

    @property
    def outcome(self) -> Literal["failed", "unchecked", "passed"]:
        return "failed" if not self.passed else "unchecked" if self.unchecked else "passed"


class ColumnShift(Stored):
    column: Message  # its name, or "predictions of linear"
    distance: float  # 0 (alike) to 1 (disjoint)
    message: Message
    chance: float | None = None  # what sampling alone all but never passes, in any column
    p_value: float | None = None  # of this column alone
    rows: Message | None = None  # the rows that were compared with the reference, in words
    model: str | None = None  # whose predictions moved, where it is not a column

    @property
    def beyond_chance(self) -> bool:
        """Sure enough to fail a gate."""
        return self.distance > (self.chance or 0)

    @property
    def may_be_luck(self) -> bool:
        """With no p-value, there is only the gate's far stricter bound."""
        return not self.beyond_chance if self.p_value is None else self.p_value >= 0.05


class ScoreChange(Stored):
    model: str
    before: float
    now: float
    low: float | None  # of now minus before
    high: float | None


class Changes(Stored):
    """What differs from the last comparable run that passed its gates, on the ranking metric."""

    run_id: str
    text: Message
    paired: bool  # on the rows that both runs tested
    changed: list[Ingredient]
    keys: list[str] = []  # the spec's keys that differ
    scores: list[ScoreChange]
    columns: list[ColumnShift]
