"""Ordered classes keep their order when a model answers with a word of its own."""

import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

import evalcore


@pytest.mark.parametrize("order", [None, ["差", "中", "好", "优"]])
def test_it_counts_as_the_farthest_miss(run, tmp_path, order):
    steps = pd.DataFrame({"y": [0, 1, 2, 3] * 10, "m": [3, 3, 0, 0] + [0, 1, 2, 2] * 9})
    frame = steps.map((order or "1234").__getitem__).assign(exact=lambda own: own.y)
    frame.loc[:3, "m"] = "unsure"
    keys = {"mute": ["copied_truth"]} | ({"class_order": order} if order else {})
    scored = run(frame, models={n: {"column": n} for n in ("m", "exact")}, metric="mae", **keys)
    scores = scored.result.models["m"].metrics
    assert scores["mae"].value == pytest.approx((steps.y - steps.m).abs().mean())
    kappa = cohen_kappa_score(steps.y, steps.m, weights="quadratic")
    assert scores["quadratic_kappa"].value == pytest.approx(kappa)
    assert "farthest" in scores["mae"].reason and scored.result.choice == "exact"
    assert evalcore.load(scored.save(tmp_path)).result.choice == "exact"
