"""What a run's splits kept apart. Scores are comparable only where that is the same."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from evalcore.formats.older.runs import split_is_in_spec, upgraded_split
from evalcore.formats.result import Result
from evalcore.store.runs import stored_spec
from evalcore.tables.cells.table import column_named

_GIVEN = ("given", "predefined")  # no column changes which rows these test
_IN_TIME = ("time_series", "holdout", "train_validation_test")


@dataclass(frozen=True)
class SplitRules:
    group: str | None = None
    time: str | None = None
    in_order: bool = False  # of `time`, or else of the file
    copies: Literal["together", "anywhere"] | None = None  # None where the table has none

    def is_like(self, other: "SplitRules") -> bool:
        """A night that brings a table's first copies of rows is split as soundly as before."""
        columns = (self.group, self.time, self.in_order)
        same_copies = {self.copies, other.copies} != {"together", "anywhere"}
        return columns == (other.group, other.time, other.in_order) and same_copies


def split_of(run: Result, keys: Mapping[str, Any]) -> SplitRules:
    """`keys` are those of its spec."""
    method = run.method
    if method.name in _GIVEN:
        return SplitRules()
    data, keys = upgraded_split(run.data, keys, column_named)
    time = data.time if method.name in _IN_TIME else None
    in_order = bool(time) or method.name == "time_series"
    if method.copies_together:
        return SplitRules(data.group, time, in_order, "together")
    kept = keys.get("duplicates") == "keep"
    return SplitRules(data.group, time, in_order, "anywhere" if kept else None)


def is_split_like(run: Result, ours: SplitRules) -> bool:
    """Its spec is read only where its result does not tell."""
    may_part_copies = ours.copies == "together" and not run.method.copies_together
    needs_spec = may_part_copies or split_is_in_spec(run.data)
    return split_of(run, stored_spec(run) if needs_spec else {}).is_like(ours)
