"""Where forecasts start, and the rows that each origin trains and tests on."""

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError
from evalcore.core.messages import say, say_counted
from evalcore.core.predictions import HIGH, LOW, PREDICTIONS
from evalcore.core.splits import Split
from evalcore.problems.forecasting.bounds import around, naive_ends
from evalcore.problems.forecasting.history import repeated, scales
from evalcore.problems.forecasting.settings import (
    HORIZON,
    NAIVE,
    NAIVE_ENDS,
    OTHER_NAIVE,
    SCALES,
    SERIES,
    SHARE,
    STEP,
    Settings,
)

MAX_ORIGINS = 500
_MANY_ROWS = 100_000
_FOR_AN_INTERVAL = 3


def choose_origins(steps: int, horizon: int, step: int, folds: int | None, rows: int) -> range:
    """The last leaves one whole horizon. By default, the first has half of the history."""
    last = steps - 1 - horizon

    def fitting(earliest: int) -> int:
        return max(0, (last - earliest) // step + 1)

    if not folds:
        most = 5 if rows > _MANY_ROWS else 12
        few = min(_FOR_AN_INTERVAL, fitting(max(1, steps // 3)))
        folds = max(min(most * max(1, horizon // step), fitting(steps // 2), 4 * most), few, 1)
    if folds > MAX_ORIGINS:
        raise InputError(
            say("The limit is {most} origins. Lower `folds`, and raise `step`.", most=MAX_ORIGINS)
        )
    if folds > fitting(1):
        raise InputError(
            say_counted(
                "The table spans {steps:,} steps, which are too few for {n:,} origin and a horizon "
                "of {horizon:,}. Lower `horizon`.",
                "The table spans {steps:,} steps, which are too few for {n:,} origins, {step:,} "
                "apart, and a horizon of {horizon:,}. Lower `folds`, `step` or `horizon`.",
                folds,
                steps=steps,
                step=step,
                horizon=horizon,
            )
        )
    return range(last - (folds - 1) * step, last + 1, step)


def split_at(dataset: Dataset, origin: int) -> Split:
    """A series that has not begun by then is not forecast."""
    settings, series, steps = Settings.of(dataset.target), *_places(dataset)
    past = dataset.own[:, : origin + 1]
    begun = np.isfinite(past).any(axis=1)
    test = np.flatnonzero((steps > origin) & (steps <= origin + settings.horizon) & begun[series])
    ahead, coverage = steps[test] - origin, dataset.target.coverage
    context = context_of(past, series[test], ahead, settings, coverage)
    return Split(test, _up_to(steps, origin), context=context)


def context_of(
    past: Array, series: Array, ahead: Array, settings: Settings, coverage: float | None
) -> dict[str, Array]:
    """Of forecasts from one origin, at which `past` ends."""
    present, place, counts = np.unique(series, return_inverse=True, return_counts=True)
    naive = repeated(past[present], settings.lag or 1, settings.horizon)[place, ahead - 1]
    context = {
        HORIZON: ahead,
        SCALES: scales(past[present], settings.season)[place],
        SHARE: 1 / counts[place],
        NAIVE: naive,
    }
    if lag := settings.other_lag:
        context[OTHER_NAIVE] = repeated(past[present], lag, settings.horizon)[place, ahead - 1]
    if not coverage:
        return context
    if (ends := naive_ends(past, settings, coverage)) is None:
        return context | {NAIVE_ENDS: np.full((len(series), 2), np.nan)}
    outputs = around({PREDICTIONS: naive}, ends, past, settings, series, ahead)
    return context | {NAIVE_ENDS: np.column_stack([outputs[LOW], outputs[HIGH]])}


def given_splits(dataset: Dataset) -> list[Split]:
    """One for each `cutoff`."""
    steps = dataset.context[STEP]
    origins = steps - dataset.context[HORIZON]
    order = np.argsort(origins, kind="stable")
    distinct, starts = np.unique(origins[order], return_index=True)
    tests = np.split(order, starts[1:])
    if len(distinct) > MAX_ORIGINS:  # nothing is trained on so many
        parts = np.array_split(np.arange(len(tests)), MAX_ORIGINS)
        tests = [np.sort(np.concatenate([tests[at] for at in part])) for part in parts]
    return [Split(test, _up_to(steps, origins[test].min())) for test in tests]


def origin_of(dataset: Dataset, split: Split) -> int:
    """With nothing to test, it is the end of the history."""
    if not len(split.test):
        return dataset.own.shape[1] - 1
    context = dataset.tested(split).context
    return int((context[STEP] - context[HORIZON]).min())


def _places(dataset: Dataset) -> tuple[Array, Array]:
    return dataset.context[SERIES], dataset.context[STEP]


def _up_to(steps: Array, origin: int) -> Array:
    return np.flatnonzero(steps <= origin).astype(np.int32)
