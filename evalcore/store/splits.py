"""What a run's splits kept apart. Scores are comparable only where that is the same."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from evalcore.formats.result import Result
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


def records_its_split(run: Result) -> bool:
    """A run from before foldwise looked for subjects and time has them in its spec alone."""
    return "group" in run.data.model_fields_set


def split_of(run: Result, keys: Mapping[str, Any]) -> SplitRules:
    """`keys` are those of its spec."""
    method = run.method
    if method.name in _GIVEN:
        return SplitRules()
    if records_its_split(run):
        group, time, duplicates = run.data.group, run.data.time, keys.get("duplicates")
    else:
        group, time = _column(run, keys.get("group")), _column(run, keys.get("time"))
        duplicates = keys.get("duplicates", "keep")
    time = time if method.name in _IN_TIME else None
    in_order = bool(time) or method.name == "time_series"
    if method.copies_together:
        return SplitRules(group, time, in_order, "together")
    return SplitRules(group, time, in_order, "anywhere" if duplicates == "keep" else None)


def _column(run: Result, written: object) -> str | None:
    if written is None:
        return None
    # Such a column is left out of the features, and those left out are in the table's order.
    return column_named(str(written), [*run.data.dropped] or [str(written)]) or str(written)
