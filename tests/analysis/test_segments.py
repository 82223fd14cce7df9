import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import evalcore
from evalcore.statistics import gaps
from tests import samples


def people(rows=2000, seed=0, missed=0.0):
    """A fifth of the labels are wrong for everyone, and `missed` more of the positive women's."""
    rng = np.random.default_rng(seed)
    y, sex = rng.integers(0, 2, rows), rng.choice(["F", "M"], rows)
    wrong = rng.random(rows) < 0.2 + missed * y * (sex == "F")
    others = {"age": rng.integers(18, 80, rows), "town": rng.choice(list("abcdefghijkl"), rows)}
    return pd.DataFrame({"y": y, "said": y ^ wrong, "sex": sex, **others})


def score(frame, **keys):
    return evalcore.score(frame, truth="y", predictions=["said"], **keys).result


def test_propublicas_table_and_a_gate_on_its_gap(shared, published):
    gate = {"metric": "fpr", "segment": "race", "max_gap": 0.1}
    keys = {"truth": "two_year_recid", "scores": ["decile_score"], "threshold": 5}
    result = evalcore.score(shared / "published" / "compas.csv", gates=[gate], **keys).result
    levels = {segment.level: segment for segment in result.segments}
    for race, figures in published["propublica_compas"]["expected"].items():
        scores, (tn, fp, fn, tp) = levels[race].models["decile_score"], figures["counts"]
        assert levels[race].rows == tn + fp + fn + tp
        assert scores["fpr"].value == pytest.approx(figures["fpr"], abs=5e-5)
        assert 1 - scores["recall"].value == pytest.approx(figures["fnr"], abs=5e-5)
        assert scores["selection_rate"].value == pytest.approx((fp + tp) / levels[race].rows)
        assert scores["precision"].value == pytest.approx(tp / (fp + tp))
    assert result.exit_status == 3 and "'African-American'" in result.gates[0].message
    assert "may be noise" not in result.gates[0].message


def test_a_true_gap_is_found_and_held_by_gates():
    gates = [
        {"metric": "recall", "segment": "sex", "min": 0.7},
        {"metric": "recall", "min": 0.65},
        {"metric": "fpr", "segment": "sex", "max_gap": 0.1},
    ]
    result = score(people(missed=0.2), segments=["age"], gates=gates)
    first = result.gaps[0]
    assert (first.column, first.metric, first.lower, first.beyond_noise) == (
        "sex",
        "recall",
        "F",
        1,
    )
    assert [f.columns for f in result.findings if f.code == "segment_gap"] == [("sex",)]
    assert [gate.passed for gate in result.gates] == [False, True, True]
    assert [s.rows for s in result.segments if s.column == "age"] == pytest.approx(
        [400] * 5, abs=50
    )


def flagged(seeds):
    results = (score(people(1000, seed), segments=["town"]) for seed in seeds)
    return sum(any(gap.beyond_noise for gap in result.gaps) for result in results)


def test_equal_levels_are_left_alone_only_because_the_pairs_are_counted(monkeypatch):
    assert flagged(range(4)) == 0
    monkeypatch.setattr(
        "evalcore.analysis.segments.sureness", lambda a, b, _: gaps.sureness(a, b, 1)
    )
    assert flagged(range(4)) == 4


def test_five_rows_are_shown_but_never_ranked_or_gated():
    frame = people()
    frame.loc[:4, "sex"], frame.loc[:4, "said"] = "X", 1 - frame.y[:5]
    result = score(frame, gates=[{"metric": "accuracy", "segment": "sex", "min": 0.7}])
    [few] = [segment for segment in result.segments if segment.level == "X"]
    assert few.models["said"]["accuracy"].value == 0 and "accuracy" in few.too_few["said"]
    assert result.gaps and "X" not in {end for g in result.gaps for end in (g.lower, g.higher)}
    assert result.gates[0].passed and "'X': too few rows" in result.gates[0].message


def test_a_segment_need_not_be_a_feature_and_its_gaps_are_a_level(run):
    frame = samples.classes().assign(sex=["F", "M", "M", None] * 50)
    result = run(frame, segments=["sex"], drop=["sex"], folds=2, repeats=2).result
    assert "sex" not in result.data.features
    assert [segment.rows for segment in result.segments] == [50, 100, 50]


def test_too_many_levels_are_refused():
    frame = people().assign(town=[f"t{n % 101}" for n in range(2000)])
    with pytest.raises(evalcore.InputError, match="101 levels"):
        score(frame, segments=["town"])


def test_weak_slices_use_the_ranking_metric_and_are_not_luck(run):
    frame = samples.numbers(1500).assign(shop=np.arange(1500) % 5).astype({"shop": str})
    frame["shop"] = "shop " + frame.shop
    keys = {"metric": "pinball", "folds": 3, "repeats": 1}
    assert run(frame, **keys).details.slices.weakest == []
    frame["y"] += (frame.shop == "shop 3") * np.random.default_rng(1).normal(0, 2, 1500)
    slices = run(frame, **keys).details.slices
    assert slices.metric == "pinball"
    assert [(found.column, found.level) for found in slices.weakest] == [("shop", "shop 3")]


def test_a_slices_auc_sets_its_rows_against_all_others(run):
    frame = samples.classes(1200, gap=2.5).assign(shop=["east", "west", "north"] * 400)
    frame.loc[frame.shop == "west", ["x0", "x1"]] = frame[["x2", "x3"]].to_numpy()[1::3]
    found = run(frame, folds=3, repeats=1)
    said = found.predictions().query("model == 'linear'").sort_values("row")
    p, yes = said["p:yes"].to_numpy(), (said.truth == "yes").to_numpy()
    right = [
        (p[~yes] < own).mean() if y else (p[yes] > own).mean()
        for own, y in zip(p, yes, strict=True)
    ]
    slices = found.details.slices
    assert slices.overall == pytest.approx(roc_auc_score(yes, p))
    assert (slices.weakest[0].level, slices.weakest[0].value) == (
        "west",
        pytest.approx(np.mean(right[1::3])),
    )
