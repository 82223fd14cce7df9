"""Logged predictions that only repeat the truth are void."""

import numpy as np
import pandas as pd
import pytest

from tests.history.test_forecast_nights import KEYS, forecasts
from tests.history.test_unlike_rows import LOGGED, passes

GATES = [{"max_drop": 0.02}, {"beats_baseline": True}]
X, LUCK = np.random.default_rng(0).normal(size=(2, 120))
Y, GRADE = X + LUCK, np.digitize(X + LUCK, [0, 1])
YES, DAYS = 1 * (Y > 0), np.exp(Y)
TAGS = np.array(["a", "a;b", "b;c"])[GRADE]
COPIES = {
    "labels": ({"y": YES, "p": YES}, {}),
    "scores": ({"y": YES, "p": 2 * YES - 1}, {"models": {"live": {"column": "p"}}}),
    "probabilities": (
        {"y": GRADE, **{f"p_{k}": 1.0 * (k == GRADE) for k in range(3)}},
        {"models": {"live": {"column": "p_"}}},
    ),
    "rounded, with gaps": ({"y": Y, "p": np.where(X < 1, Y.round(2), np.nan)}, {}),
    "a few numbers": ({"y": Y[:8], "p": Y[:8].astype("float32")}, {}),
    "grades": ({"y": GRADE, "p": GRADE, "q": np.arange(120) // 6}, {"rank_within": "q"}),
    "durations": ({"y": DAYS, "p": -DAYS, "e": LUCK < 1}, {"event": "e"}),
    "events": ({"y": DAYS, "p": 1 - YES, "e": 1 - YES}, {"event": "e"}),
    "tags": ({"y": TAGS, "p": TAGS}, {"problem": "multilabel"}),
    "forecasts": (forecasts(0).assign(told=lambda table: table.y), KEYS),
}


def severities(result):
    return [own.severity for own in result.findings if own.code == "copied_truth"]


@pytest.mark.parametrize("copy", COPIES)
def test_a_copy_passes_no_gate_and_is_not_recommended(run, copy):
    columns, keys = COPIES[copy]
    result = run(pd.DataFrame(columns), gates=GATES, **LOGGED | keys).result
    assert passes(result) == [False, False] and result.choice is None
    assert "copied_truth in `mute`" in result.gates[0].message


def test_a_copy_is_no_reference_even_with_no_gates(night):
    honest = pd.DataFrame({"y": Y, "p": X})
    night(honest, GATES, **LOGGED)
    night(honest.assign(p=Y), [], mute=["target_leak"], **LOGGED)
    assert night(honest, GATES, **LOGGED).gates_passed


def test_a_perfect_classifier_passes_by_its_scores_by_mute_or_on_few_rows(run):
    def judged(rows, p, **keys):
        table = pd.DataFrame({"y": YES, "p": p})[:rows]
        result = run(table, gates=GATES, **LOGGED, **keys).result
        return result.gates_passed, severities(result)

    assert judged(120, 1 / (1 + np.exp(-Y))) == (True, [])
    assert judged(120, YES, mute=["copied_truth"]) == (True, [])
    assert judged(25, YES) == (True, ["warning"])


@pytest.mark.parametrize("keys", [{"time": "day"}, {"by": 40}])
def test_the_latest_rows_are_void_if_luck_cannot_explain_them(run, keys):
    late = np.arange(120) >= 80
    numbers = pd.DataFrame({"y": Y, "p": np.where(late, Y, X), "day": np.arange(120)})
    labels = numbers.assign(y=YES, p=np.where(late | (X < 1), YES, 1 - YES))
    found = [severities(run(table, **LOGGED | keys).result) for table in (numbers, labels)]
    assert found == [["serious"], []]
