"""No interval or bound leaves the range that its metric can take, however few the rows."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalcore.formats.scores import Score
from evalcore.history import sureness

LOGGED = {"a": {"column": "a"}, "b": {"column": "b"}}


def few_rows(seed, rows=16):
    random = np.random.default_rng(seed)
    y = np.arange(rows) % 2
    a, b = (np.clip(0.2 + 0.6 * y + random.normal(0, sd, rows), 0.01, 0.99) for sd in (0.2, 0.4))
    return pd.DataFrame({"y": y, "a": a, "b": b, "side": np.arange(rows) // 2 % 2})


@settings(max_examples=4)
@given(st.integers(0, 1000), st.sampled_from(["roc_auc", "brier"]))
def test_scores_segments_periods_and_differences(run, seed, metric):
    keys = {"models": LOGGED, "metric": metric, "segments": "side", "by": 8, "show_rows": True}
    result = run(few_rows(seed), **keys).result
    tables = [own.metrics for own in result.models.values()]
    tables += [own for part in (*result.segments, *result.periods) for own in part.models.values()]
    scores = [table[name] for table in tables for name in ("roc_auc", "brier", "f1")]
    ends = [end for own in scores for end in (own.low, own.high) if end is not None]
    assert len(ends) > 50 and 0 <= min(ends) <= max(ends) <= 1
    assert all(-1 <= pair.low <= pair.high <= 1 for pair in result.comparisons)


@pytest.mark.parametrize(("metric", "perfect"), [("roc_auc", 1), ("brier", 0)])
def test_no_rival_is_said_to_be_better_than_perfect(run, metric, perfect):
    y = np.arange(60) % 2
    a, b = 0.9 * np.where(np.arange(60) < 2, 1 - y, y), 0.99 * y
    frame = pd.DataFrame({"y": y, "a": a, "b": b})
    result = run(frame, models=LOGGED, metric=metric, champion="a", margin=0.2).result
    room = abs(perfect - result.models["a"].metrics[metric].value)
    assert result.verdict.max_regret == pytest.approx(room)
    assert f"costs at most {room:.3f}" in result.verdict.text


def test_a_change_since_an_earlier_run_is_no_wider_than_the_scale(run, monkeypatch):
    found = run(few_rows(0), models=LOGGED)
    monkeypatch.setattr(sureness, "score_of", lambda *_: Score(value=0.5, se=0.4))
    two_folds = SimpleNamespace(splits=2, final_test=False)
    result = SimpleNamespace(method=two_folds, data=found.result.data)
    change = sureness.change_since([result], "a", result, found.experiment, "a", "roc_auc")
    assert (change.low, change.high) == (-1, 1)
