"""Which rows the runs share, found by matching each run's to those of one of them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array, digest
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.formats.result import Result
from evalcore.history.comparing.choosing import refusal
from evalcore.history.pairing import in_same_order, keys_of_rows
from evalcore.history.stored_run import StoredRun
from evalcore.statistics.held_out import in_stretches

_RELABELLED = 0.1  # of the shared rows: beyond that, the target means something else
_MOSTLY_SHARED = 0.5  # of the smallest run's rows


@dataclass(frozen=True, eq=False)
class Rows:
    """Those that a run tested. Each array has an entry for each."""

    places: Array  # in its own table, in order
    matches: Array  # in the anchor's table, or -1
    units: Array  # a hash of what is resampled as one: equal in all runs that share it
    times: Array | None  # where neighbours go wrong together
    origins: str | None = None  # a fingerprint, where predictions were made in blocks
    is_whole: bool = True  # False once it is cut down to the shared rows

    def among(self, shared: Array) -> "Rows":
        if (kept := np.isin(self.matches, shared)).all():
            return self
        times = None if self.times is None else self.times[kept]
        own = self.places[kept], self.matches[kept], self.units[kept]
        return Rows(*own, times, is_whole=False)

    def by_stretch(self) -> "Rows":
        if self.times is None or (stretches := in_stretches(self.times)) is None:
            return self
        return replace(self, units=_hashed(stretches, digest(np.unique(self.times))))


@dataclass(frozen=True, eq=False)
class _Tested:
    run: Result
    keys: pd.DataFrame
    truth: pd.Series  # by place
    origins: str | None

    @staticmethod
    def of(run: StoredRun) -> "_Tested":
        lines = run.tested(run.result.focus)
        found = run.predictions(lines, keys := run.row_keys(lines))
        truth = run.target.kind.examining.readable(run.target, found.truth)
        spans = run.target.kind.splitting.spans(found)
        origins = digest(*map(np.sort, (*spans, found.truth))) if spans else None
        by_place = truth.groupby(found.rows).first().reindex(keys["row"])
        return _Tested(run.result, keys, by_place, origins)


def tested_rows(runs: Sequence[StoredRun], anchor: StoredRun) -> tuple[list[Rows | None], int]:
    """None for a run that cannot be read. With how many rows all are ranked on, or else 0."""
    by_test: dict[object, Rows] = {}
    first: _Tested | None = None
    for run in (anchor, *runs):
        own = None
        with suppress(InputError):
            own = None if _test_of(run) in by_test else _Tested.of(run)
        if own and len(own.keys):
            by_test[_test_of(run)] = replace(_rows(own, first := first or own), origins=own.origins)
        if first and not _may_be_one_table(run.result, first.run, by_test.get(_test_of(run))):
            raise refusal(run.result, first.run, say("Their tables share no row and no feature."))
    shared = np.empty(0)
    if all(_test_of(run) in by_test for run in runs):
        every = [rows.matches for rows in by_test.values()]
        shared = reduce(np.intersect1d, every, every[0][every[0] >= 0])
        cut = {test: rows.among(shared) for test, rows in by_test.items()}
        # The .632+ estimate needs the fit on all rows, whose predictions are not stored.
        is_fixed = any(run.result.method.name == "bootstrap" for run in runs)
        can_cut = not is_fixed or all(rows.is_whole for rows in cut.values())
        # The same row, seen from another origin, is another test.
        same_origins = len({rows.origins for rows in by_test.values()}) == 1
        if can_cut and same_origins and len(shared) >= _MOSTLY_SHARED * min(map(len, every)):
            by_test = cut
        else:
            shared = shared[:0]
    by_test = {test: rows.by_stretch() for test, rows in by_test.items()}
    return [by_test.get(_test_of(run)) for run in runs], len(shared)


def _test_of(run: StoredRun) -> object:
    result = run.result
    return result.provenance.cells, result.data.fingerprint, result.method.fingerprint


def _may_be_one_table(run: Result, other: Result, rows: Rows | None) -> bool:
    features = set(run.data.features), set(other.data.features)
    if not all(features) or features[0] & features[1]:
        return True
    return rows is None or bool((rows.matches >= 0).any())


def _rows(own: _Tested, anchor: _Tested) -> Rows:
    keys, places, matches = own.keys, own.keys["row"].to_numpy(), _matches(own, anchor)
    if "group" in keys:
        return Rows(places, matches, keys["group"].to_numpy(), None)
    units = np.where(matches >= 0, _hashed(matches, ""), _hashed(places, own.run.data.fingerprint))
    if anchor.run.method.copies_together and "features" in anchor.keys:
        at = pd.Index(anchor.keys["row"]).get_indexer(pd.Index(matches))
        units = np.where(at >= 0, anchor.keys["features"].to_numpy()[at], units)
    in_order = places if own.run.method.name == "time_series" else None
    return Rows(places, matches, units, keys["time"].to_numpy() if "time" in keys else in_order)


def _matches(own: _Tested, anchor: _Tested) -> Array:
    ours, theirs = (truth.to_numpy() for truth in own.truth.align(anchor.truth, join="inner"))
    cells = own.run.provenance.cells
    same_cells = cells and cells == anchor.run.provenance.cells
    same_data = own.run.data.fingerprint == anchor.run.data.fingerprint
    if (same_cells or same_data) and np.array_equal(ours, theirs):
        return own.keys["row"].to_numpy()
    keys = keys_of_rows(anchor.keys, own.keys, in_same_order(anchor.truth, own.truth))
    if keys is None:
        return np.full(len(own.keys), -1)
    old, new = (
        pd.DataFrame({"key": key, "truth": run.truth.to_numpy(), "row": run.truth.index})
        for key, run in zip(np.split(keys, [len(anchor.keys)]), (anchor, own), strict=True)
    )
    met = pd.merge(*(t.drop_duplicates("key", keep=False) for t in (old, new)), on="key")
    if (met["truth_x"] != met["truth_y"]).mean() > _RELABELLED:
        why = say("The same rows have other values of '{target}'.", target=own.run.data.target)
        raise refusal(own.run, anchor.run, why)
    for table in (old, new):  # copies of a row are matched in turn
        table["turn"] = table.groupby(["key", "truth"]).cumcount()
    joined = new.merge(old, how="left", on=["key", "truth", "turn"])
    return joined["row_y"].fillna(-1).to_numpy(int)


def _hashed(values: Array, salt: str) -> Array:
    return pd.util.hash_array(values.astype(np.uint64) ^ np.uint64(int(digest(salt)[:15], 16)))
