"""Drift compares values, over all levels and columns, and its bound for chance is true."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import evalcore
from evalcore.analysis.distances import of_shares
from evalcore.analysis.moves import column_shift
from evalcore.analysis.shifts import profile
from evalcore.report.watch_lines import watch_lines

GATE = [{"max_shift": 0.2}]


def night(rows=400, seed=0, **columns):
    random = np.random.default_rng(seed)
    p = random.random(rows).round(3)
    return pd.DataFrame({"p": p, "y": 1 * (random.random(rows) < p), **columns})


def watched(now, before, **keys):
    keys = {"scores": "p", "reference_data": before, "gates": GATE} | keys
    result = evalcore.score(now, "y", **keys).result
    return {found.column: found for found in result.drift}, result.gates[0]


def levels(random, rows, count, missing=0.0, prefix="s"):
    values = pd.Series(random.integers(count, size=rows)).map(f"{prefix}{{}}".format)
    return values.mask(random.random(rows) < missing).astype("category")


def test_a_column_that_has_vanished_fails(run):
    before = night(income=np.arange(400.0) % 37, x=np.arange(400) % 5, row_id=np.arange(400))
    now, keys = before.drop(columns=["income", "row_id"]), {"models": {"live": {"column": "p"}}}
    result = run(now, reference_data=before, gates=GATE, **keys).result
    assert [(own.column, own.distance) for own in result.drift if own.distance] == [("income", 1)]
    assert result.exit_status == 3 and "gone" in result.gates[0].message
    assert run(now, reference_data=before, gates=GATE, features=["x"], **keys).result.gates_passed


@pytest.mark.parametrize(
    "values",
    [
        np.linspace(1, 9, 400),
        np.resize(["a", "b"], 400),
        pd.date_range("2025-01-01", periods=400),
        np.where(np.arange(400) % 20, np.nan, np.linspace(1, 9, 400)),
    ],
    ids=["numbers", "levels", "dates", "seldom filled"],
)
def test_a_column_that_fills_or_empties_has_wholly_moved(values):
    full, empty = night(c=values), night(c=np.nan)
    for drift, gate in (watched(full, empty), watched(empty, full)):
        assert drift["c"].distance == 1 and not gate.passed


@pytest.mark.parametrize(
    ("before", "now", "told"),
    [
        (["${}"], ["€{}"], "the unit changed from '$' to '€'"),
        (["{} months"], ["{} years"], "the unit changed from 'months' to 'years'"),
        (["${}"], ["€{}"] * 49 + ["${}"], "the unit changed from '$' to '€', in 98% of its rows"),
        (["{}"], ["broken"], "it held numbers, and now holds none"),
    ],
)
def test_a_column_that_is_written_otherwise_says_how(before, now, told):
    def written(forms):
        return night(c=[forms[at % len(forms)].format(at % 37) for at in range(400)])

    drift, gate = watched(written(now), written(before))
    assert drift["c"].message == told and drift["c"].distance > 0.9 and not gate.passed


def test_thousands_of_a_currency_are_no_other_unit():
    amounts = 1 + np.arange(400) % 37
    before, now = night(c=[f"${n}000" for n in amounts]), night(c=[f"${n}K" for n in amounts])
    assert watched(now, before)[0]["c"].distance == 0


@pytest.mark.parametrize(("count", "missing"), [(200, 0), (1_000, 0), (30, 0.95)])
def test_every_row_in_a_new_level_has_wholly_moved(count, missing):
    random = np.random.default_rng(0)
    before, now = (night(2_000, c=levels(random, 2_000, count, missing, own)) for own in "ab")
    drift, gate = watched(now, before)
    assert drift["c"].distance == 1 and not gate.passed and "new levels" in drift["c"].message


def test_rows_that_move_among_many_known_levels_are_seen():
    random = np.random.default_rng(0)
    before, now = levels(random, 5_000, 200), levels(random, 5_000, 100)
    found = column_shift("c", before, now, 0.002)
    assert found.beyond_chance and found.distance == pytest.approx(0.5, abs=0.07)


def test_numbers_that_turn_into_words_have_wholly_moved():
    seldom = np.arange(400) % 10 == 0
    before = night(c=np.where(seldom, np.linspace(1, 9, 400), np.nan))
    drift, gate = watched(night(c=np.where(seldom, "high", None)), before)
    assert drift["c"].distance == 1 and not gate.passed


@pytest.mark.parametrize(("count", "missing"), [(100, 0), (5, 0.95), (None, 0.95), (None, 0)])
def test_two_draws_of_one_kind_pass_the_bound_no_more_often_than_it_says(count, missing):
    random = np.random.default_rng(0)

    def draw():
        numbers = pd.Series(random.normal(size=400)).mask(random.random(400) < missing)
        return levels(random, 400, count, missing) if count else numbers

    found = [column_shift("c", draw(), draw(), 0.002) for _ in range(60)]
    assert not any(own.beyond_chance for own in found)
    assert sum(not own.may_be_luck for own in found) <= 6


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (np.float32([0.1, 0.3, 0.7]), [0.1, 0.3, 0.7]),
        (np.float32([0.1, 0.3, 0.7]).astype(float), [0.1, 0.3, 0.7]),
        ([1, 0, 1], [True, False, True]),
        ([1.0, 0.0, None], ["yes", "no", None]),
        (["Y", "N", "N"], [True, False, False]),
        ([1, 2, 3], ["1.0", "2.0", "3.0"]),
        ([1.5, 2.5, 3.5], ["1,5", "2,5", "3,5"]),
        ([12, 24, 36], ["12 months", "24 months", "36 months"]),
        ([1, 2, 3], pd.Categorical([1, 2, 3])),
    ],
)
def test_the_same_values_typed_otherwise_have_not_moved(before, now):
    one, other = (
        night(90, c=pd.Series(own).take(np.arange(90) % 3).array) for own in (before, now)
    )
    assert watched(one, other)[0]["c"].distance == watched(other, one)[0]["c"].distance == 0


def test_a_parquet_reference_is_compared_by_value_with_a_csv(tmp_path):
    frame = night(rate=np.resize([0.1, 0.3], 400), member=np.resize([True, False, True], 400))
    frame.astype({"rate": "float32", "member": "int8"}).to_parquet(tmp_path / "before.parquet")
    frame.to_csv(tmp_path / "now.csv", index=False)
    drift, _ = watched(str(tmp_path / "now.csv"), str(tmp_path / "before.parquet"))
    assert {name: own.distance for name, own in drift.items()} == dict.fromkeys(
        ("rate", "member", "predictions of p"), 0
    )


@given(*[st.lists(st.integers(-20, 20), min_size=1, max_size=60)] * 2)
def test_the_distance_of_numbers_is_kolmogorovs(before, now):
    found = column_shift("c", pd.Series(before, dtype=float), pd.Series(now, dtype=float), 0.002)
    gaps = [
        np.mean(np.less_equal(before, c)) - np.mean(np.less_equal(now, c)) for c in before + now
    ]
    assert found.distance == pytest.approx(np.abs(gaps).max())


@given(*[st.lists(st.booleans(), min_size=1, max_size=6)] * 2)
def test_the_p_value_of_a_share_counts_every_deal(before, now):
    pooled, seen = before + now, abs(np.mean(before) - np.mean(now))
    dealt = np.array([sum(own) for own in combinations(pooled, len(now))])
    gaps = np.abs(dealt / len(now) - (sum(pooled) - dealt) / len(before))
    move = of_shares(sum(before), len(before), sum(now), len(now), 0.1001)
    assert move.p_value == pytest.approx(np.mean(gaps >= seen - 1e-9))
    assert move.beyond_chance == (move.p_value <= 0.1001)


def months(rows_each, scale):
    random, rows = np.random.default_rng(1), sum(rows_each)
    days = pd.date_range("2025-01-01", periods=len(rows_each), freq="MS").repeat(rows_each)
    return night(rows, day=days, income=random.uniform(1, 2, rows) + np.repeat(scale, rows_each))


BY_MONTH = {"time": "day", "by": "month"}


def test_good_months_do_not_hide_the_drift_of_the_latest():
    drift, gate = watched(months([200] * 7, [0] * 6 + [5]), months([900], [0]), **BY_MONTH)
    assert (drift["income"].distance, drift["income"].rows) == (1, "the 200 rows in 2025-07")
    assert not gate.passed and "2025-07" in gate.message
    assert watched(months([200] * 3, [5, 5, 0]), months([900], [0]), **BY_MONTH)[1].passed


def test_a_period_that_has_just_begun_does_not_hide_the_one_before():
    drift, _ = watched(months([200] * 6 + [3], [0] * 5 + [5, 5]), months([900], [0]), **BY_MONTH)
    assert drift["income"].distance == 1 and "203 rows" in drift["income"].rows


def test_a_drift_too_small_for_one_period_is_seen_in_all():
    now = months([500, 50], [0, 0]).assign(income=np.resize(np.linspace(1.25, 2.25, 50), 550))
    drift, gate = watched(now, months([900], [0]), **BY_MONTH)
    assert not gate.passed and "550 rows" in drift["income"].rows


def test_too_few_rows_to_check_do_not_pass():
    x = np.linspace(0, 1, 400)
    _, gate = watched(night(x=x)[:2].assign(y=[0, 1]), night(x=x)[1:9])
    assert not gate.passed and "too few" in gate.message


@pytest.mark.parametrize(("rows", "known"), [(8, 400), (19, 400), (400, 19), (20, 400)])
def test_it_takes_twenty_rows_on_each_side_to_pass(rows, known):
    now, before = (night(n, x=np.linspace(0, 1, n), country="NZ") for n in (rows, known))
    _, gate = watched(now, before)
    assert gate.passed == (min(rows, known) >= 20) == ("too few to tell" not in gate.message)


def test_few_rows_still_name_a_drift_that_is_sure():
    _, gate = watched(night(10, x=np.linspace(5, 6, 10)), night(x=np.linspace(0, 1, 400)))
    assert not gate.passed and "'x'" in gate.message


def test_the_example_does_not_put_a_real_drift_down_to_luck(run, examples):
    now, before = (pd.read_csv(examples / name) for name in ("loans_live.csv", "loans.csv"))
    keys = {"target": "default", "models": {"live": {"column": "p_live"}}}
    result = run(now, reference_data=before, **keys).result
    test = stats.ks_2samp(before.amount, now.amount[now.default.isna()])
    assert result.drift[0].column == "amount" and test.pvalue < 0.002
    assert result.drift[0].p_value == pytest.approx(test.pvalue, rel=0.3)
    assert "sampling alone" not in dict(watch_lines(result))["Drift"]


def test_no_cell_of_a_single_row_is_stored_or_said():
    numbers = pd.Series(np.random.default_rng(0).lognormal(10, 1, 300))
    assert not {*profile(numbers).cuts} & {*numbers} and len(profile(numbers).cuts) > 15
    said = column_shift("c", numbers, numbers * 3, 0.002).message.split()[5]
    assert len(said.rstrip("0")) <= 3
    names = pd.Series(["ann", "bob", *["common"] * 9], dtype="category")
    assert profile(names).levels == ["common"]
    assert "ann" not in column_shift("c", names[:1], names[1:2], 0.002).message


@pytest.mark.parametrize(("then", "tonight"), [(np.nan, -999), (-999, np.nan), (-999, -9999)])
def test_a_mark_for_missing_is_a_blank(then, tonight):
    income, lacking = np.random.default_rng(1).gamma(4, 900, 400).round(), np.arange(400) % 10 < 3
    before, now = (night(income=np.where(lacking, mark, income)) for mark in (then, tonight))
    drift, gate = watched(now, before)
    assert drift["income"].distance == 0 and gate.passed
    drift, gate = watched(now.assign(income=-999), night(income=income))
    assert drift["income"].distance == 1 and not gate.passed
