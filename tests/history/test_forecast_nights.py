"""Gates on forecasts that were made elsewhere, night after night."""

import numpy as np
import pandas as pd
import pytest

KEYS = {"time": "day", "cutoff": "cutoff", "models": {"live": {"column": "told"}}, "folds": None}
DROP = [{"model": "live", "metric": "mae", "max_drop": 0.05}]


def forecasts(week, horizon=7):
    """From twelve weekly origins. Each week's is the same whenever it is drawn."""
    cutoff = 7 * np.repeat(week + np.arange(12), horizon)
    day = cutoff + np.tile(np.arange(horizon), 12) + 1
    y, miss = np.random.default_rng(0).normal(size=(2, 200))[:, day]
    return pd.DataFrame({"cutoff": cutoff, "day": day, "y": 50 + y, "told": 50 + y + miss})


def test_one_origin_that_explodes_is_not_excused_by_its_own_spread(night):
    night(forecasts(0), DROP, **KEYS)
    for week in (1, 2):
        table = forecasts(week)
        table.loc[table.cutoff == 7 * 12, "told"] *= 3
        result = night(table, DROP, **KEYS)
        assert not result.gates_passed and "within sampling noise" not in result.changes.text
    assert night(forecasts(3), DROP, **KEYS).gates_passed
    assert "`horizon`" in night(forecasts(3, horizon=2), DROP, **KEYS).gates[0].message


def test_with_no_history_no_comparison_with_the_baseline_is_claimed(night):
    result = night(forecasts(0), [{"model": "live", "beats_baseline": True}], **KEYS)
    assert "could be compared" in result.findings[0].message
    assert not result.gates_passed and "cannot be compared" in result.gates[0].message


@pytest.mark.parametrize("times_worse", [1, 8])
def test_a_latest_period_of_one_origin_is_judged_by_the_noise_of_the_others(night, times_worse):
    table = pd.concat([forecasts(0).assign(shop=shop) for shop in range(5)], ignore_index=True)
    misses = np.random.default_rng(0).normal(size=(2, len(table)))
    misses[0, table.cutoff == table.cutoff.max()] *= times_worse
    table = table.assign(told=table.y + misses[0], plain=table.y + 3 * misses[1])
    gates = [*DROP, {"model": "live", "beats_baseline": True}]
    result = night(table, gates, series="shop", by=35, baseline={"column": "plain"}, **KEYS)
    assert [gate.passed for gate in result.gates] == [times_worse == 1] * 2


@pytest.mark.parametrize(
    ("live", "plain", "passes"), [(10, 1, False), (3, 3, True), (1, 0.1, True)]
)
def test_among_volatile_origins_the_baseline_tells_faults_from_hard_times(run, live, plain, passes):
    table = pd.concat([forecasts(0).assign(shop=shop) for shop in range(5)], ignore_index=True)
    misses = np.random.default_rng(0).normal(size=(2, len(table)))
    misses *= np.array([0.3, 3, 1, 0.2, 2, 0.5, 4, 1, 0.3, 2, 0.5, 1])[table.cutoff // 7]
    misses[:, table.cutoff == table.cutoff.max()] *= [[live], [plain]]
    table = table.assign(told=table.y + misses[0], plain=table.y + 1.5 * misses[1])
    keys = {"series": "shop", "by": 35, "baseline": {"column": "plain"}, **KEYS}
    assert run(table, gates=DROP, **keys).result.gates_passed == passes
