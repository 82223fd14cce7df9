"""A Dataset in the making: columns are read, and rows left out, until it is finished."""

from collections.abc import Hashable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from evalcore.core.addresses import hide_password
from evalcore.core.arrays import Array, digest
from evalcore.core.dataset import Dataset, RawForm, Roles
from evalcore.core.errors import InputError
from evalcore.core.memory import trim_heap
from evalcore.core.messages import Message, say
from evalcore.core.notes import ReadingNotes
from evalcore.core.predictions import Context
from evalcore.core.seam.reading import Clues, Truth
from evalcore.core.wording import n_rows
from evalcore.tables.cells.fingerprint import cells_fingerprint
from evalcore.tables.cells.notes import Notes
from evalcore.tables.cells.numbers import Conventions
from evalcore.tables.cells.table import Table
from evalcore.tables.columns.conform import Conform, LevelRule, feature_frame
from evalcore.tables.columns.features import ColumnRequest, Feature, read_feature, why_useless
from evalcore.tables.columns.roles import read_names, read_times
from evalcore.tables.columns.source import Source, find_conventions
from evalcore.tables.options import TableOptions

_THREADS = min(pa.cpu_count(), 4)
_MOST_IN_A_NAME = 8
_COLUMN_OF = {
    "id": say("the id column"),
    "group": say("the group column"),
    "fold": say("the fold column"),
    "time": say("the time column"),
    "weight": say("the weight column"),
}


@dataclass(frozen=True)
class _Context:
    """The key of some context among a draft's arrays."""

    name: str


class Draft:
    def __init__(
        self,
        table: Table,
        options: TableOptions,
        targets: Sequence[str],
        conventions: Conventions | None = None,
        fingerprint: Future[str] | None = None,
        rows: Array | None = None,
    ) -> None:
        self.table, self.options, self.targets = table, options, tuple(targets)
        # What the target is called. With one column, it is that column's name.
        self.target = ", ".join(targets[:_MOST_IN_A_NAME]) + ", …" * (
            len(targets) > _MOST_IN_A_NAME
        )
        self.legend: tuple[str, ...] = ()  # what the columns of `truth` stand for, if its kind says
        self.notes = table.notes
        self._fingerprint = fingerprint or cells_fingerprint(table)
        self.conventions = conventions or find_conventions(table, options)
        self.unlabelled = np.arange(0)  # the rows that are kept aside, as they have no label yet
        self.rows = np.arange(len(table)) if rows is None else rows
        self.arrays: dict[Hashable, Any] = {}  # what is not a feature, with an entry for each row
        self.features: dict[str, Feature] = {}
        self.steering: dict[str, str] = {}  # the column of each role
        self.series: tuple[str, ...] = ()

    @property
    def truth(self) -> Any:
        """As its kind of problem read it, for the rows that are left."""
        return self.arrays["truth"]

    @property
    def context(self) -> Context:
        return {key.name: own for key, own in self.arrays.items() if isinstance(key, _Context)}

    def add_context(self, context: Context) -> None:
        self.arrays |= {_Context(name): values for name, values in context.items()}

    def aside(self, rows: Array | None = None) -> "Draft":
        """Another look at the table, which leaves no notes and keeps its cells."""
        table = replace(self.table, columns=dict(self.table.columns), notes=Notes())
        if rows is None and len(self.rows) == len(table):
            rows = self.rows
        return Draft(table, self.options, self.targets, self.conventions, self._fingerprint, rows)

    def source(self, name: str) -> Source:
        cells = self.table.columns[name]
        if len(self.rows) < len(cells):
            cells = cells.take(self.rows)
        table, conventions = self.table.joined.get(name, (self.table, self.conventions))
        return Source(name, cells, self.rows, table, conventions, self.notes)

    def leave_out(self, mask: Array, code: str, column: str | None, fault: Message) -> None:
        """`fault` is what such a row has, such as "a weight of 0"."""
        if not (amount := int(mask.sum())):
            return
        if amount == len(self.rows):
            raise InputError(
                say(
                    "No row of {table} can be used: each has {fault}.",
                    table=self.table.name,
                    fault=fault,
                )
            )
        message = say(
            "Left out {rows} with {fault}: {where}.",
            rows=n_rows(amount),
            fault=fault,
            where=self.table.where(self.rows[mask]),
        )
        self.notes.repair(code, column, amount, message)
        self.rows = self.rows[~mask]
        self.arrays = {key: values[~mask] for key, values in self.arrays.items()}
        for name, feature in self.features.items():
            self.features[name] = replace(feature, values=feature.values[~mask])

    def require(self, key: Hashable, column: str, values: Any, code: str) -> None:
        """Keep an array, and only the rows that have a value in it."""
        self.arrays[key] = values
        self.leave_out(_gaps(values), code, column, say("no usable '{name}'", name=column))

    def require_truth(self, truth: Any, clues: Clues) -> None:
        """Rows without one are kept aside, where a model that is never trained can answer them."""
        gaps = _gaps(truth)
        if not clues.has_untrained or (clues.trains and gaps.all()):
            self.require("truth", self.target, truth, "missing_target")
            return
        self.unlabelled, self.rows = self.rows[gaps], self.rows[~gaps]
        self.arrays["truth"] = truth[~gaps]
        message = say(
            "No '{target}' is known for {rows}, which no measured score includes: {where}.",
            target=self.target,
            rows=n_rows(len(self.unlabelled)),
            where=self.table.where(self.unlabelled),
        )
        self.notes.repair("missing_target", self.target, len(self.unlabelled), message)

    def take_for(self, role: str, written: str, described: Message | None = None) -> str:
        """The column's own name. It is then no feature. A kind's own role is `described`."""
        name = self.steering[role] = self.table.find(written)
        described = described or _COLUMN_OF[role]
        if name in self.targets:
            raise InputError(
                say("'{name}' cannot be both the target and {role}.", name=name, role=described)
            )
        self.notes.dropped[name] = described
        return name

    def read_roles(self) -> None:
        self.series = tuple(map(self.table.find, self.options.series))
        for role, written in self.options.roles.items():
            if written is None:
                continue
            name, read = self.take_for(role, written), read_times if role == "time" else read_names
            if len(self.rows):
                self.require(role, name, read(self.source(name)), f"missing_{role}")

    def read_features(self, requests: Mapping[str, ColumnRequest]) -> None:
        large, requests = len(self.rows) > 100_000, requests if len(self.rows) else {}

        def read(name: str) -> tuple[Feature | Message, Notes]:
            source = self.source(name).quietly()
            # The text of a large table outweighs its numbers, so it goes as soon as it is read.
            del self.table.columns[name]
            return read_feature(source, requests[name]), source.notes

        with ThreadPoolExecutor(_THREADS) as threads:
            readings = threads.map(read, requests) if large else map(read, requests)
            for at, (name, (feature, notes)) in enumerate(zip(requests, readings, strict=True)):
                if large and at in (len(requests) // 3, 2 * len(requests) // 3):
                    trim_heap()  # or the cells that were freed would count until the end
                self.notes.add(notes)
                if isinstance(feature, Message):
                    self.notes.dropped[name] = feature
                elif why := why_useless(feature.values):
                    self.notes.dropped[name] = why
                else:
                    self.features[name] = feature
                    self.notes.dropped.pop(name, None)
        if large:
            pa.default_memory_pool().release_unused()
            trim_heap()

    def finish(self, truth: Truth, offered: Sequence[str]) -> Dataset:
        columns, y, context = {}, truth.y, self.context
        for name, feature in self.features.items():
            values = feature.values
            is_category = isinstance(values, pd.Categorical)
            columns[name] = _without_unused(values) if is_category else values
        rules = {name: feature.rule for name, feature in self.features.items()}
        for name, rule in rules.items():
            if isinstance(rule, LevelRule):
                rules[name] = replace(rule, levels=tuple(columns[name].categories.tolist()))
        groups, times = self.arrays.get("group"), self.arrays.get("time")
        with ThreadPoolExecutor(_THREADS) as threads:
            arrays = (*columns.values(), y, groups, times, *context.values())
            contents = list(threads.map(lambda values: digest(*_hashable(values)), arrays))
        appended = self.table.appended
        roles = Roles(
            ids=self.arrays.get("id"),
            groups=groups,
            times=times,
            folds=self.arrays.get("fold"),
            in_test_file=self.rows >= appended[0] if appended else None,
            group_column=self.steering.get("group"),
            time_column=self.steering.get("time"),
            series=self.series,
        )
        notes = ReadingNotes(
            source=hide_password(self.options.data),
            cells_fingerprint=self._fingerprint.result(),
            offered=tuple(offered),
            dropped=self.notes.dropped,
            decisions=tuple(self.notes.decisions),
            repairs=self.notes.summed_repairs(),
            findings=tuple(self.notes.findings),
            **truth.notes,
        )
        plain_dtypes = {n: f.plain_dtype for n, f in self.features.items() if f.plain_dtype}
        return Dataset(
            target=truth.target,
            y=y,
            features=feature_frame(columns, len(y)),
            types={name: rule.kind for name, rule in rules.items()},
            rows=self.rows,
            fingerprint=digest(list(columns), truth.legend, *contents),
            context=context,
            roles=roles,
            notes=notes,
            own=truth.own,
            raw=RawForm(Conform(rules, self.table.has_header), plain_dtypes=plain_dtypes),
        )


def _gaps(values: Any) -> Array:
    gaps = pd.isna(values)
    return gaps.any(axis=1) if gaps.ndim > 1 else gaps


def _without_unused(values: pd.Categorical) -> pd.Categorical:
    used = np.bincount(values.codes.astype(int) + 1, minlength=len(values.categories) + 1)[1:]
    return values if used.all() else values.remove_unused_categories()


def _hashable(values: Any) -> tuple[object, ...]:
    if values is None:
        return (None,)
    if isinstance(values, pd.Categorical):
        return values.categories.tolist(), values.codes
    if isinstance(values.dtype, pd.DatetimeTZDtype):
        return values.asi8, values.tz_localize(None).asi8
    if isinstance(values, np.ndarray) and values.dtype.kind != "O":
        return (values.dtype.kind, values.view(f"i{values.itemsize}"))
    return (pd.util.hash_array(np.asarray(values, dtype=object)),)
