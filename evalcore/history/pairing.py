"""The noise in a change between two runs, given the rows that they share.

Rows with one key are resampled together in both runs. That is sound for any key: a wrong match
only loses the gain of pairing.
"""

from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO

import numpy as np
import pandas as pd

from evalcore.analysis.row_tables import CELLS, keys_table, stored_context
from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.predictions import WEIGHTS, Predictions
from evalcore.core.target import Target
from evalcore.formats.older.runs import keys_without_a_file
from evalcore.formats.result import Result
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import in_blocks, measure
from evalcore.statistics.blocks import Blocks
from evalcore.statistics.held_out import HeldOutSet, in_stretches
from evalcore.store.remote import place, read_file
from evalcore.store.runs import INDEX_FILE, KEYS_FILE

_FEWEST_KEYS = 100
_FEWEST_UNITS = 10  # of groups or of stretches of time
_SHARED = 0.2  # of the smaller run's rows: with fewer, pairing gains next to nothing


@dataclass(frozen=True)
class Noise:
    se: float
    freedom: float


# By the earlier run's id, the model's names then and now, and the metric.
Pairings = dict[tuple[str, str, str, str], Noise | None]


def paired_noise(
    last: Result, then: str, held_out: HeldOutSet, model: str, metric: Metric
) -> Noise | None:
    """None unless the runs share rows. `then` is the earlier run's name for the model.

    Stored rows that cannot be read are an error, as the runs may well share them.
    """
    now, dataset = held_out.models[model].pooled, held_out.dataset
    if held_out.family == "bootstrap" or last.method.name == "bootstrap" or held_out.unsound:
        return None
    if not (before := _stored(last, then, now.target)) or metric.lacks(before):
        return None
    if held_out.blocks:
        return _noise_of_blocks(before, now, held_out.blocks, metric)
    tables = stored_keys(last, before.rows), keys_table(held_out)
    keys_then = tables[0].set_index("row").loc[before.rows]
    if (context := stored_context(keys_then, now.context)) is None:
        return None
    before = replace(before, context=context)
    places = before.rows, dataset.rows[now.rows]
    readable = now.target.kind.examining.readable
    truths = [
        readable(own.target, own.truth).groupby(at).first()
        for own, at in zip((before, now), places, strict=True)
    ]
    if (keys := _keys(*tables, in_same_order(*truths), held_out)) is None:
        return None
    cluster_of = pd.factorize(keys)[0]
    parts = np.split(cluster_of, [len(tables[0])])
    old, new = (
        own[np.searchsorted(t["row"], at)] for own, t, at in zip(parts, tables, places, strict=True)
    )
    clusters, width = int(cluster_of.max()) + 1, len(old) + len(new)
    unchanged = np.array_equal(old, new) and _are_equal(before, now)
    if unchanged or clusters < _FEWEST_UNITS:
        return Noise(0.0, np.inf) if unchanged else None
    random, changes = np.random.default_rng(held_out.seed), []
    for block in in_blocks(int(np.clip(6e6 / width, 100, 400)), width):
        drawn = random.poisson(size=(len(block), clusters)).astype(float)
        scores = [
            measure([metric], predictions, [drawn[:, own]])[0]
            for predictions, own in ((before, old), (now, new))
        ]
        changes.append(scores[1] - scores[0])
    known = (every := np.concatenate(changes))[np.isfinite(every)]
    if len(known) < len(every) / 2:
        return None
    return Noise(held_out.overlap * float(known.std(ddof=1)), min(clusters, len(known)) - 1)


def _noise_of_blocks(
    before: Predictions, now: Predictions, blocks: Blocks, metric: Metric
) -> Noise | None:
    """Only runs from the very same origins are paired."""
    theirs = Blocks.of(before)
    if not theirs or not np.array_equal(theirs.of_prediction, blocks.of_prediction):
        return None
    if not np.array_equal(before.truth, now.truth):
        return None
    if all(np.array_equal(before.outputs[name], now.outputs[name]) for name in metric.needs):
        return Noise(0.0, np.inf)
    if now.weights is not None:
        before = replace(before, context={**before.context, WEIGHTS: now.weights})
    old, new = (blocks.replicates([metric], own)[0] for own in (before, now))
    se, freedom = blocks.error(new - old)
    return Noise(se, freedom) if np.isfinite(se) else None


def _are_equal(old: Predictions, new: Predictions) -> bool:
    then, now = ({"": own.truth, **own.outputs, **own.context} for own in (old, new))
    return then.keys() == now.keys() and all(np.array_equal(then[key], now[key]) for key in now)


def _keys(
    old: pd.DataFrame, new: pd.DataFrame, same_order: bool, held_out: HeldOutSet
) -> Array | None:
    """For the rows of both tables, one after the other."""

    both = set(old) & set(new)
    if "group" in new:
        met = "group" in both and new["group"].isin(old["group"]).mean() >= _SHARED
        return _joined(old, new, "group") if met else None
    if "time" in new or held_out.chronological:
        key = "time" if "time" in new else "row"
        met = (
            key in both
            and new[key].isin(old[key]).mean() >= _SHARED
            and (key == "time" or same_order)
        )
        times = np.concatenate([old[key], new[key]]) if met else None
        if times is None or (stretches := in_stretches(times)) is not None:
            return None if times is None else stretches
    return keys_of_rows(old, new, same_order)


def keys_of_rows(old: pd.DataFrame, new: pd.DataFrame, same_order: bool) -> Array | None:
    """Likewise, of single rows: whatever matches the most of them."""

    def shared(keys: Array) -> float:
        """Beyond the rows that have a twin in their own table, and so would have one by chance."""
        smaller, larger = sorted(np.split(keys, [len(old)]), key=len)
        return float(np.isin(smaller, larger).mean() - pd.Index(larger).duplicated(False).mean())

    both, joined = set(old) & set(new), partial(_joined, old, new)
    cells = [name for name in new if name in both and name.startswith(CELLS)]
    kept = [name for name in cells if new[name].isin(old[name]).mean() >= _SHARED]
    candidates = [joined(name) for name in ("id", "features") if name in both]
    candidates += [joined(*kept)] if kept else []
    candidates += [joined("row")] if same_order else []
    distinct = [keys for keys in candidates if len(pd.unique(keys)) >= min(_FEWEST_KEYS, len(new))]
    best = max(distinct, key=shared, default=None)
    return best if best is not None and shared(best) >= _SHARED else None


def _joined(old: pd.DataFrame, new: pd.DataFrame, *columns: str) -> Array:
    both = pd.concat([old[list(columns)], new[list(columns)]])
    return pd.util.hash_pandas_object(both, index=False).to_numpy()


def in_same_order(old: pd.Series, new: pd.Series) -> bool:
    """Whether the truths agree place by place. In a table sorted by class, that shows nothing."""
    then, now = (own.to_numpy() for own in old.align(new, join="inner"))
    varied = (now[1:] != now[:-1]).sum() >= 20
    return bool(varied and (then != now).mean() <= 0.1 * (then != np.roll(now, 1)).mean())


def stored_keys(run: Result, rows: Array) -> pd.DataFrame:
    keys = _parquet(run, KEYS_FILE)
    return pd.DataFrame(keys_without_a_file(rows.tolist())) if keys is None else keys


def _stored(run: Result, model: str, target: Target) -> Predictions | None:
    """Its `rows` are places in that run's table."""
    table = stored_predictions(run, [("model", "==", model), ("part", "==", "test")])
    return target.kind.examining.from_columns(table, run.data, target)


def stored_predictions(run: Result, filters: object = None) -> pd.DataFrame:
    if (table := _parquet(run, "predictions.parquet", filters)) is None:
        raise InputError(say("{file} is missing.", file=run.file("predictions.parquet")))
    return table


def stored_index(run: Result, rows: Array) -> pd.Index:
    """Of the frame that the run was given; or else the rows' places in the table."""
    if (table := _parquet(run, INDEX_FILE)) is None:
        return pd.Index(rows, name="row")
    return table.index[pd.Index(table["row"]).get_indexer(pd.Index(rows))]


def _parquet(run: Result, name: str, filters: object = None) -> pd.DataFrame | None:
    if (content := read_file(place(run.file(name)))) is None:
        return None
    try:
        return pd.read_parquet(BytesIO(content), filters=filters)
    except (OSError, ValueError) as error:
        raise InputError(say("{file} is damaged.", file=run.file(name))) from error
