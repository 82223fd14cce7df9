import pickle

import numpy as np
import pandas as pd
import pytest

import evalcore
from tests import samples

TEN = pd.DataFrame(
    {
        "y": [1, 1, 0, 1, 0, 0, 1, 0, 0, 0],
        "p": [0.95, 0.85, 0.75, 0.65, 0.55, 0.45, 0.35, 0.25, 0.15, 0.05],
        "amount": [100, 200, 1, 300, 1, 1, 400, 1, 1, 1],
    }
)


def at(xs, ys, x):
    return ys[np.abs(np.array(xs) - x).argmin()]


def test_net_benefit_and_gains_on_paper():
    tables = evalcore.score(TEN, truth="y", scores=["p"]).details.models["p"]
    benefit, gains = tables.net_benefit, tables.gains
    assert at(benefit.x, benefit.y, 0.2) == pytest.approx(4 / 10 - 4 / 10 * 0.2 / 0.8)
    assert at(benefit.x, benefit.y, 0.6) == pytest.approx(3 / 10 - 1 / 10 * 0.6 / 0.4)
    assert [at(gains.x, gains.y, share) for share in (0.2, 0.5, 0.7)] == [0.5, 0.75, 1]


def test_a_cost_that_is_a_column_on_paper():
    found = evalcore.score(TEN, truth="y", scores=["p"], costs={"fp": 20, "fn": "amount"})
    model, table = found.result.models["p"], found.details.models["p"].thresholds
    assert model.threshold == 0.5
    assert model.metrics["cost"].value == pytest.approx((2 * 20 + 400) / 10)
    assert model.metrics["saving"].value == pytest.approx((600 - 2 * 20) / 10)
    assert table.cost_of_nothing == pytest.approx(100)
    assert at(table.threshold, table.cost, 0.3) == pytest.approx(3 * 20 / 10)


def test_a_costly_threshold_is_found_and_tuning_mends_it(run):
    frame = samples.classes(1500).assign(amount=np.arange(1500) % 20)
    keys = {"costs": {"fp": 1, "fn": "amount"}, "folds": 3, "repeats": 1}
    assert "costly_threshold" in samples.findings(run(frame, **keys))
    tuned = run(frame, threshold="cost", save_model=True, **keys)
    assert "costly_threshold" not in samples.findings(tuned)
    threshold = tuned.result.models["linear"].threshold
    assert threshold == pytest.approx(1 / (1 + 9.5), abs=0.06)
    saved = pickle.loads(tuned.pickled_model)
    assert (
        (saved.predict_proba(frame)[:, 1] >= threshold) == (saved.predict(frame) == "yes")
    ).all()
