"""The contract of every registered method."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import RepeatedStratifiedKFold

from evalcore.core.dataset import Dataset, Roles
from evalcore.core.errors import InputError
from evalcore.core.splits import Split
from evalcore.core.target import Target
from evalcore.resampling.folds import inner_splits
from evalcore.resampling.methods import METHODS, make_design
from evalcore.resampling.options import SplitOptions
from tests import samples

seeds = st.integers(0, 10_000)
STRATIFYING = [name for name, method in METHODS.items() if "stratify" in method.uses]


def table(rows, seed=0, shares=(0.5, 0.3, 0.2), **columns):
    y = np.random.default_rng(seed).permutation(
        np.searchsorted(np.cumsum(shares), np.arange(rows) / rows)
    )
    target = Target("y", "multiclass", tuple("abc"))
    return Dataset(target, y, pd.DataFrame(), {}, np.arange(rows), "", roles=Roles(**columns))


def design(dataset, method, **keys):
    return make_design(dataset, method, SplitOptions(**keys))


def assert_apart(split, units):
    assert len(split.test) and len(split.train)
    assert not set(units[split.train]) & set(units[split.test])


def test_the_check_of_disjointness_fails_on_a_planted_overlap():
    with pytest.raises(AssertionError):
        assert_apart(Split(np.array([0, 1]), np.array([1, 2])), np.arange(3))


@pytest.mark.parametrize("method", METHODS)
@given(seed=seeds, grouped=st.booleans(), final=st.booleans())
def test_rows_and_groups_stay_on_one_side_and_the_seed_fixes_them(method, seed, grouped, final):
    count = 7 if method in ("exhaustive", "leave_p_out") else 30
    units = np.repeat(
        range(count), np.random.default_rng(seed).integers(2, 5, count) if grouped else 1
    )
    folds = (units % 3).astype(str) if method == "predefined" else None
    dataset = table(len(units), seed, groups=units.astype(str) if grouped else None, folds=folds)
    keys = {"seed": seed, "repeats": 3, "folds": 3, "test_size": 0.25 if final else None}
    made = design(dataset, method, **keys)
    for split in made.all_splits:
        assert_apart(split, units)
    for split in made.splits if made.final else ():
        assert not set(units[made.final.test]) & set(units[[*split.train, *split.test]])
    again = design(dataset, method, **keys)
    assert [s.fingerprint for s in made.all_splits] == [s.fingerprint for s in again.all_splits]


@pytest.mark.parametrize("method", STRATIFYING)
@given(seed=seeds, rows=st.integers(40, 300))
def test_class_shares_are_kept(method, seed, rows):
    dataset = table(rows, seed)
    shares = np.bincount(dataset.y) / rows
    for split in design(dataset, method, seed=seed, stratify=True, repeats=2).all_splits:
        for part in [split.train] if method == "bootstrap" else [split.train, split.test]:
            assert np.abs(np.bincount(dataset.y[part], minlength=3) - shares * len(part)).max() < 2


@given(seed=seeds, folds=st.integers(2, 24))
def test_each_repeat_of_kfold_tests_every_row_once_for_any_k(seed, folds):
    made = design(table(24, seed), "kfold", folds=folds, repeats=2, seed=seed)
    for repeat in (0, 1):
        tests = [split.test for split in made.splits if split.repeat == repeat]
        assert len(tests) == folds
        assert sorted(np.concatenate(tests)) == list(range(24))


def test_kfold_gives_scikit_learns_splits():
    dataset = table(100)
    theirs = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=3).split(
        dataset.y, dataset.y
    )
    ours = design(dataset, "kfold", folds=5, repeats=2, seed=3).splits
    assert [split.test.tolist() for split in ours] == [test.tolist() for _, test in theirs]


@pytest.mark.parametrize("method", ["time_series", "holdout", "train_validation_test", "auto"])
@given(seed=seeds, gap=st.integers(0, 3), window=st.none() | st.integers(6, 12))
def test_time_runs_forward_in_tuning_too(method, seed, gap, window):
    times = np.random.default_rng(seed).permutation(np.repeat(np.arange(60.0), 3))
    dataset = table(180, seed + 1, times=times)
    made = design(dataset, method, gap=gap, window=window, test_size=0.2)
    series = made.method == "time_series"
    for split in made.all_splits:
        assert times[split.train].max() + (gap if series else 0) < times[split.test].min()
        assert not (series and window) or len(set(times[split.train])) <= window
        for inner in inner_splits(dataset, split.train, 3, seed, gap % 2):
            assert times[inner.train].max() + gap % 2 < times[inner.test].min()


@given(seed=seeds, grouped=st.booleans())
def test_inner_folds_keep_groups_and_bootstrap_copies_together(seed, grouped):
    units = np.arange(60) // (3 if grouped else 1)
    dataset = table(60, seed, groups=units.astype(str) if grouped else None)
    [outer] = design(dataset, "bootstrap", repeats=1, seed=seed).splits
    for inner in inner_splits(dataset, outer.train, 3, seed, None):
        assert_apart(inner, units)
        assert sorted([*inner.train, *inner.test]) == sorted(outer.train)


@given(rows=st.integers(4, 9), p=st.integers(1, 2))
def test_subsets_are_counted_right_with_those_skipped(rows, p):
    dataset = table(rows)
    for method, expected in (("leave_p_out", math.comb(rows, p)), ("exhaustive", 2**rows - 2)):
        made = design(dataset, method, p=p)
        assert len({split.fingerprint for split in made.splits}) + made.skipped == expected
    assert made.skipped == sum(2**size - 1 for size in np.bincount(dataset.y))


@pytest.mark.parametrize(
    ("method", "rows", "words"),
    [
        ("leave_p_out", 1000, "499,500"),
        ("exhaustive", 17, "131,070"),
        ("exhaustive", 20_000, "10^6020"),
    ],
)
def test_too_many_fits_are_refused_with_the_count_and_the_alternative(method, rows, words):
    with pytest.raises(InputError, match="kfold") as refusal:
        design(table(rows), method)
    assert words in str(refusal.value)


def test_any_proportions_work():
    made = design(table(200), "train_validation_test", validation_size=0.3, test_size=0.6)
    assert [len(part) for part in (made.splits[0].train, made.splits[0].test, made.final.test)] == [
        20,
        60,
        120,
    ]


def test_a_regression_holdout_keeps_the_quantiles():
    y = np.random.default_rng(0).lognormal(size=500)
    dataset = replace(table(500), y=y, target=Target("y", "regression"))
    [split] = design(dataset, "holdout").splits
    assert set(np.bincount(pd.qcut(y, 10, labels=False)[split.test])) == {10}


@pytest.mark.parametrize("method", ["holdout", "train_validation_test", "kfold"])
def test_an_id_locks_the_test_set_when_the_file_grows_and_is_reordered(plan_for, method):
    grown = samples.classes(2200).assign(key=[f"r{i}" for i in range(2200)])

    def tested(frame):
        plan = plan_for(frame, target="y", id="key", method=method, test_size=0.2)
        return set(frame.key.iloc[plan.design.all_splits[-1].test])

    before, after = tested(grown[:2000]), tested(grown.sample(frac=1, random_state=1))
    assert after & set(grown.key[:2000]) == before
    assert len(before) == pytest.approx(400, abs=50)
    assert (grown.y[grown.key.isin(after)] == "yes").mean() == pytest.approx(0.4, abs=0.05)


def test_the_lock_never_changes_between_releases():
    # The first 8 bytes of sha256("0:0:" + id), read as a fraction, are below 0.3 for these ids.
    dataset = table(12, ids=np.arange(12).astype(str))
    assert design(dataset, "holdout", test_size=0.3).splits[0].test.tolist() == [4, 7, 10, 11]


@pytest.mark.parametrize(
    ("rows", "method", "splits"),
    [
        (30, "bootstrap", 100),
        (500, "kfold", 50),
        (7000, "kfold", 10),
        (60_000, "kfold", 5),
        (600_000, "holdout", 1),
    ],
)
def test_auto_picks_by_size_and_says_why(rows, method, splits):
    made = design(table(rows), "auto")
    assert (made.method, len(made.splits)) == (method, splits)
    assert f"{rows:,} rows" in made.reason


def test_a_key_that_the_method_ignores_is_named():
    assert "'folds'" in design(table(50), "holdout", folds=3).reason


def test_a_fold_column_may_name_train_validation_and_test():
    made = design(table(30, folds=np.array(["Train", "validation", "test"] * 10)), "auto")
    assert [
        set(part % 3) for part in (made.splits[0].train, made.splits[0].test, made.final.test)
    ] == [{0}, {1}, {2}]


def test_a_given_split_that_cuts_a_group_is_refused():
    dataset = table(
        30, folds=(np.arange(30) % 3).astype(str), groups=(np.arange(30) // 3).astype(str)
    )
    with pytest.raises(InputError, match="both sides"):
        design(dataset, "predefined")
