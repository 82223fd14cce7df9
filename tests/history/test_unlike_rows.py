"""Nights on which a score holds up only because the table is broken."""

import numpy as np
import pandas as pd
import pytest

from evalcore.core.errors import InputError
from tests.history.test_forecast_nights import KEYS, forecasts

LOGGED = {"models": {"live": {"column": "p"}}, "folds": None}


def passes(result):
    return [gate.passed for gate in result.gates]


def test_a_log_of_only_relevant_rows_passes_nothing_and_is_no_reference(night):
    p, luck = np.random.default_rng(0).normal(size=(2, 400))
    table = pd.DataFrame(
        {"q": np.arange(400) // 10, "p": p, "y": np.digitize(p + luck, [0.7, 1.5])}
    )
    gates, keys = [{"min": 0.6}, {"max_drop": 0.02}], {"rank_within": "q", **LOGGED}
    night(table, gates, **keys)
    for _ in range(2):
        result = night(table[table.y > 0], gates, **keys)
        assert passes(result) == [False, False] and "so easy" in result.gates[0].message
    assert night(table, gates, **keys).gates_passed
    for rows in (table, table[table.y > 0], table[table.y > 0]):  # where no run has passed
        assert not night(rows, [{"min": 0.9}], name="strict", **keys).gates_passed
    with pytest.raises(InputError, match="every grade reaches"):
        night(table[table.y > 0], [{"metric": "map", "min": 0.6}], **keys)


@pytest.mark.parametrize("broken", [False, True])
def test_a_latest_period_of_only_relevant_rows_cannot_hide_a_useless_order(night, broken):
    p, luck, noise = np.random.default_rng(0).normal(size=(3, 1200))
    table = pd.DataFrame({"q": np.arange(1200) // 10, "p": p})
    table["y"] = np.digitize(p + luck, [0.7, 1.5])
    table["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(table.q // 40, "D")
    late = (table.q >= 80) & broken
    table = table.assign(p=np.where(late, noise, p))[~late | (table.y > 0)]
    keys = {"rank_within": "q", "time": "day", "by": "day", **LOGGED}
    assert passes(night(table, [{"min": 0.6}, {"max_drop": 0.02}], **keys)) == [not broken] * 2


def test_a_top_that_takes_every_row_cannot_pass_but_a_rate_that_any_guess_meets_can(night):
    table = pd.DataFrame({"y": [0, 0, 1] * 4, "p": [0.2, 0.2, 0.9] * 4})
    gates = [{"metric": "recall_at_k", "min": 0.5}]
    assert not night(table, gates, k=20, **LOGGED).gates_passed
    assert night(table, [{"metric": "fpr", "max": 0.5}], **LOGGED).gates_passed


def test_a_guess_that_flips_to_the_other_class_is_no_alarm(night):
    for positives in (95, 105):
        y = 1 * (np.arange(200) < positives)
        table = pd.DataFrame({"y": y, "p": 0.2 + 0.6 * y})
        assert night(
            table, [{"metric": "recall", "min": 0.6}], metric="accuracy", **LOGGED
        ).gates_passed


def test_a_label_that_vanishes_fails_max_drop_and_a_renamed_one_does_not(night):
    random = np.random.default_rng(0)
    p = pd.DataFrame(random.random((100, 3)), columns=["p_a", "p_b", "p_c"])
    has = random.random((100, 3)) < p.assign(p_c=0.5).to_numpy()

    def tonight(labels):
        y = [";".join(label for label, on in zip(labels, row, strict=False) if on) for row in has]
        table = p.set_axis([f"p_{own}" for own in labels.ljust(3, "c")], axis=1).assign(y=y)
        return night(table, [{"max_drop": 0.02}], models={"live": {"column": "p_"}}, folds=None)

    tonight("abc")
    assert "rows with 'c' fell" in tonight("ab").gates[0].message
    assert tonight("abd").gates_passed


def test_a_follow_up_cut_to_a_few_events_fails_a_limit_that_it_may_not_meet(night):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"p": random.normal(size=150), "event": 1})
    table["y"] = random.exponential(np.exp(-table.p))
    assert night(table, [{"min": 0.6}], event="event", **LOGGED).gates_passed
    end = np.sort(table.y)[2]
    short = table.assign(y=table.y.clip(upper=end), event=1 * (table.y <= end))
    assert (
        "with the event fell"
        in night(short, [{"min": 0.6}], event="event", **LOGGED).gates[0].message
    )


def test_forecasts_of_far_fewer_series_or_steps_are_not_compared(night):
    table = pd.concat([forecasts(0, 2).assign(shop=n) for n in range(3)], ignore_index=True)
    gates, keys = [{"metric": "mae", "max_drop": 0.5}], {"series": "shop", "horizon": 2, **KEYS}
    night(table, gates, **keys)
    for part, lost in ((table.shop > 0, "series"), (table.day == table.cutoff + 1, "steps ahead")):
        assert f"{lost} fell" in night(table[part], gates, **keys).gates[0].message


@pytest.mark.parametrize("reach", [2, 200])
def test_intervals_cannot_meet_their_coverage_by_width_alone(night, reach):
    p, miss = np.random.default_rng(0).normal(size=(2, 60))
    table = pd.DataFrame({"y": p + miss, "p": p, "lo": p - reach, "hi": p + reach})
    gates = [{"metric": "interval_coverage", "min": 0.8}]
    models = {"live": {"column": "p", "low": "lo", "high": "hi"}}
    assert passes(night(table, gates, models=models, coverage=0.9, folds=None)) == [reach == 2]


def logged_night(rows, seed, skill=1.0):
    p, luck, noise = np.random.default_rng(seed).normal(size=(3, rows))
    return pd.DataFrame({"y": 1 * (p + luck > 0), "p": skill * p + (1 - skill) * noise})


def test_a_night_cut_too_short_to_show_a_ruin_fails_and_a_quiet_one_passes(night):
    gates = [{"model": "live", "min": 0.6}, {"model": "live", "max_drop": 0.02}]
    night(logged_night(3_000, 0), gates, **LOGGED)
    lucky = logged_night(16, 7, skill=0)
    for _ in range(2):
        result = night(lucky, gates, **LOGGED)
        assert passes(result) == [False, False] and "only 16 rows" in result.gates[1].message
    assert night(logged_night(250, 1), gates, **LOGGED).gates_passed
    for table in (logged_night(30, 1), lucky):  # where nights were always small
        assert night(table, gates, name="small", **LOGGED).gates_passed


def test_a_night_cut_too_short_to_find_its_subjects_is_not_excused_by_its_new_split(night):
    gates, keys = [{"model": "linear", "max_drop": 0.02}], {"folds": 3, "repeats": 1}
    table = logged_night(50, 0).loc[np.arange(300) // 6].rename_axis("patient").reset_index()
    table["p"] += np.random.default_rng(0).normal(size=300) / 10
    assert night(table, gates, **keys).data.group == "patient"
    short = night(table[:108:6].drop(columns="patient"), gates, **keys)
    assert short.data.group is None and "only 18 rows" in short.gates[0].message
