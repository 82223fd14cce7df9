"""k-fold, time series and predefined folds, and the inner folds of tuning."""

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say, say_counted
from evalcore.core.splits import Split
from evalcore.core.wording import n_rows, sentences
from evalcore.resampling.design import Design, check_count, then_test, with_repeats
from evalcore.resampling.holdout import final_test, in_time
from evalcore.resampling.options import SplitOptions
from evalcore.resampling.units import Units, shuffled_by_stratum

TRAIN_MARKS = {"train", "training", "-1", "训练", "训练集"}
_VALIDATION_MARKS = {"validation", "valid", "val", "dev", "验证", "验证集"}
_TEST_MARKS = {"test", "testing", "测试", "测试集"}


def kfold(dataset: Dataset, options: SplitOptions) -> Design:
    final = final_test(dataset, options)
    units = Units.among(dataset, final.train if final else None)
    folds, repeats = options.folds or min(10, len(units)), options.repeats or 1
    if not 2 <= folds <= len(units):
        raise InputError(_too_few_units(units, max(folds, 2)))
    check_count(folds * repeats, say("This k-fold"), say("Lower `folds` or `repeats`."))
    usual = dataset.target.kind.splitting.stratifies
    stratify = usual if options.stratify is None else options.stratify
    random = np.random.RandomState(options.seed)
    splits = tuple(
        Split(units.rows[held], units.rows[~held] if final else len(dataset), repeat)
        for repeat in range(repeats)
        for held in _deal(dataset, units, folds, stratify, random)
    )
    once = say("shuffled {n}-fold cross-validation", n=folds)
    if stratify:
        once = say("stratified {n}-fold cross-validation", n=folds)
    description = then_test(with_repeats(once, repeats), final)
    return Design(description, "folds", splits, final)


def _too_few_units(units: Units, folds: int) -> Message:
    remedy = say("Use at most one fold for each row, and at least 2.")
    if units.grouped:
        remedy = say("Use at most one fold for each group, and at least 2.")
    return sentences(
        say("{n} folds cannot be made from {units}.", n=folds, units=units.counted), remedy
    )


def time_series(dataset: Dataset, options: SplitOptions) -> Design:
    order = np.arange(len(dataset)) if dataset.roles.times is None else dataset.roles.times
    final = final_test(dataset.with_roles(times=order), options)
    rows = final.train if final else np.arange(len(dataset))
    folds = options.folds or int(np.clip(len(np.unique(order[rows])) - 1, 2, 5))
    gap = options.gap or 0
    check_count(folds, say("This time series"), say("Lower `folds`."))
    splits = _forward(dataset, rows, folds, gap, options.window)
    if final:
        steps = np.unique(order[rows])[: -gap or None][-(options.window or 0) :]
        final = Split(final.test, rows[np.isin(order[rows], steps)])
    description = _forward_in_words(folds, gap, options.window)
    if dataset.roles.times is None:
        description = say("{design} (rows taken in file order)", design=description)
    return Design(then_test(description, final), "folds", splits, final, chronological=True)


def _forward_in_words(folds: int, gap: int, steps: int | None) -> Message:
    window = say("a sliding window of {n:,}", n=steps) if steps else say("an expanding window")
    values = {"n": folds, "window": window}
    if gap:
        return say("{n} time-series splits with {window} and a gap of {gap:,}", gap=gap, **values)
    return say("{n} time-series splits with {window}", **values)


def predefined(dataset: Dataset, options: SplitOptions) -> Design:
    final = final_test(dataset, SplitOptions())
    if dataset.roles.folds is None:
        if final is None:
            raise InputError(
                say("The method predefined needs a split. Give --fold COLUMN or --test-data FILE.")
            )
        description = say("a separate test file of {rows}", rows=n_rows(len(final.test)))
        return Design(description, "rows", (final,))
    rows = final.train if final else np.arange(len(dataset))
    marks = np.array([str(mark).casefold() for mark in dataset.roles.folds[rows]])
    names = sorted(set(marks) - TRAIN_MARKS, key=lambda name: (len(name), name))
    tested = np.isin(marks, list(_TEST_MARKS))
    if final is None and tested.any() and len(names) > 1:
        final, rows, marks = Split(rows[tested], rows[~tested]), rows[~tested], marks[~tested]
        names = [name for name in names if name not in _TEST_MARKS]
    if not names or len(set(marks)) < 2:
        raise InputError(
            say("The fold column makes no split: it needs two folds, or both train and test rows.")
        )
    check_count(len(names), say("This fold column"), say("Is it the right column?"))
    splits = tuple(Split(rows[marks == name], rows[marks != name]) for name in names)
    if final and set(names) <= _VALIDATION_MARKS and len(splits) == 1:
        final = Split(final.test, final.train, tuning=splits[0])
        splits = (Split(splits[0].test, splits[0].train, tuning=splits[0]),)
    description = say_counted("{n:,} predefined split", "{n:,} predefined splits", len(splits))
    return Design(
        then_test(description, final), "folds" if len(splits) > 1 else "rows", splits, final
    )


def inner_splits(
    dataset: Dataset, rows: Array, folds: int, seed: int, gap: int | None
) -> tuple[Split, ...]:
    """Splits of a training fold, under the rules that the outer splits follow.

    With a `gap`, even of 0, they run forward in time.
    """
    if gap is not None:
        steps = len(np.unique(rows if dataset.roles.times is None else dataset.roles.times[rows]))
        return _forward(dataset, rows, max(2, min(folds, steps // (gap + 1) - 1)), gap, None)
    units = Units.among(dataset, rows)
    if len(units) < 2:
        raise InputError(
            say("Tuning needs at least two groups in each training fold.")
            if units.grouped
            else say("Tuning needs at least two rows in each training fold.")
        )
    stratify, random = dataset.target.kind.splitting.stratifies, np.random.RandomState(seed)
    dealt = _deal(dataset, units, min(folds, len(units)), stratify, random)
    return tuple(Split(rows[held], rows[~held]) for held in dealt)


def _deal(
    dataset: Dataset, units: Units, folds: int, stratify: bool, random: np.random.RandomState
) -> list[Array]:
    """A mask over the rows for each fold. No fold is empty."""
    from sklearn.model_selection import KFold, StratifiedKFold

    dealt, y = dataset.target.kind.splitting.dealt, dataset.y[units.rows]
    if stratify and (own := dealt(y, units.of_row, folds, random)) is not None:
        return [own[units.of_row] == fold for fold in range(folds)]
    strata = units.strata(dataset, folds, stratify)
    fold_of = np.empty(len(units), int)
    if stratify and np.unique(strata, return_counts=True)[1].min() < folds:
        # scikit-learn warns of, or refuses, classes with fewer rows than folds.
        fold_of[shuffled_by_stratum(strata, random)] = np.arange(len(units)) % folds
    else:
        splitter = (StratifiedKFold if stratify else KFold)(
            folds, shuffle=True, random_state=random
        )
        for fold, (_, held) in enumerate(splitter.split(strata, strata)):
            fold_of[held] = fold
    return [fold_of[units.of_row] == fold for fold in range(folds)]


def _forward(
    dataset: Dataset, rows: Array, folds: int, gap: int, window: int | None
) -> tuple[Split, ...]:
    """Splits over distinct times, so that rows of one moment stay together."""
    from sklearn.model_selection import TimeSeriesSplit

    times = rows if dataset.roles.times is None else dataset.roles.times[rows]
    steps, step_of = np.unique(times, return_inverse=True)
    if len(steps) <= folds or len(steps) - gap <= len(steps) // (folds + 1) * folds:
        raise InputError(
            say_counted(
                "{n:,} distinct time cannot make {folds} splits with a gap of {gap}. Lower `folds` "
                "or `gap`.",
                "{n:,} distinct times cannot make {folds} splits with a gap of {gap}. Lower "
                "`folds` or `gap`.",
                len(steps),
                folds=folds,
                gap=gap,
            )
        )
    splitter = TimeSeriesSplit(folds, gap=gap, max_train_size=window)
    return tuple(
        in_time(dataset, rows[np.isin(step_of, past)], rows[np.isin(step_of, future)], turn)
        for turn, (past, future) in enumerate(splitter.split(steps))
    )
