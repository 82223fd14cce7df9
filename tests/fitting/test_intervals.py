"""Prediction intervals: the arithmetic, trained and logged models, gates and the saved model."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_pinball_loss
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline

import evalcore
from evalcore.core.errors import InputError
from evalcore.core.splits import Split
from evalcore.fitting.jobs import job_key
from evalcore.fitting.worker import run_job
from evalcore.handover.predicting import predict_table
from evalcore.metrics.conformal import conformal_quantile
from evalcore.metrics.intervals import COVERAGE, SCORE, WIDTH

FEW = {"folds": 3, "repeats": 1, "group": "none", "time": "none"}


def table(rows, seed=0):
    """One shop's rows are five times as noisy, which no prediction shows."""
    random = np.random.default_rng(seed)
    a, b, noise = random.normal(size=(3, rows))
    shop = random.choice(["静", "闹"], rows)
    y = 3 * a + b + noise * np.where(shop == "闹", 2.5, 0.5)
    return pd.DataFrame({"a": a, "b": b, "shop": shop, "y": y})


def value(evaluation, model, metric):
    return evaluation.result.models[model].metrics[metric].value


def codes(evaluation):
    return {(found.code, *found.models) for found in evaluation.result.findings}


@pytest.fixture(scope="module")
def keys():
    """Each model sees one of the two causes, so that their blend is shipped."""
    own = make_pipeline(make_column_transformer(("passthrough", ["a"])), Ridge())
    models = {"own": own, "linear": {"drop": ["a"]}, "blend": {}}
    return FEW | {"models": models, "segments": "shop"}


@pytest.fixture(scope="module")
def trained(run, keys):
    frame = table(600).assign(y=lambda own: own.y + 2 * own.b)
    gates = [{"metric": COVERAGE, "min": least, "segment": "shop"} for least in (0.8, 0.97)]
    return frame, run(frame, coverage=0.9, save_model=True, gates=gates, **keys)


@given(st.lists(st.floats(-9, 9), min_size=1, max_size=60), st.integers(1, 99))
def test_the_quantile_is_the_textbooks(scores, percent):
    rank = min(-(-(len(scores) + 1) * percent // 100), len(scores))
    assert conformal_quantile(np.array(scores), percent / 100) == sorted(scores)[rank - 1]


def test_weights_and_groups_that_go_wrong_together_move_the_quantile():
    scores, heavy = np.arange(1000.0), np.repeat([1.0, 9.0], 500)
    assert conformal_quantile(scores, 0.55, heavy) == pytest.approx(750, abs=2)
    together, mixed = np.arange(1000) // 100, np.arange(1000) % 10
    assert conformal_quantile(scores, 0.8, groups=together) == pytest.approx(840, abs=2)
    assert conformal_quantile(scores, 0.8, groups=mixed) == 800


def test_mapies_figures_are_reproduced(shared):
    folder = shared / "kinds"
    peers = json.loads((folder / "figures.json").read_text("utf-8"))["tables"]
    peers, sized = peers["intervals_concrete"]["peers"], "intervals_concrete_calibration.csv"
    errors = pd.read_csv(folder / sized).eval("abs(y - point)").to_numpy()
    assert conformal_quantile(errors, 0.9) == pytest.approx(peers["own_half_width_textbook"])
    models = {n: {"column": "point", "low": f"{n}_lo", "high": f"{n}_hi"} for n in ("split", "cqr")}
    scored = evalcore.score(folder / "intervals_concrete.csv", "y", coverage=0.9, models=models)
    for name in models:
        share, top = scored.result.models[name].metrics[COVERAGE], scored.result.coverage.by_size
        ours = [value(scored, name, metric) for metric in (COVERAGE, WIDTH, SCORE)]
        ours += [top[name][-1].coverage.value, share.low, share.high]
        wanted = ("coverage", "mean_width", "winkler", "coverage_top_third_of_point")
        assert ours == pytest.approx(
            [*map(peers[name].get, wanted), *peers[name]["coverage_wilson95"]]
        )
    assert codes(scored) == {("low_coverage", "split")}


def test_predictions_are_the_same_with_and_without(run, keys, trained):
    frame, evaluation = trained
    plain = run(frame, **keys).predictions()
    pd.testing.assert_frame_equal(evaluation.predictions().drop(columns=["low", "high"]), plain)


def test_every_model_has_intervals_that_hold_and_score_as_pinball_losses(trained):
    for name, own in trained[1].predictions().groupby("model"):
        assert own.prediction.between(own.low, own.high).all()
        inside = own.truth.between(own.low, own.high).mean()
        assert (
            value(trained[1], name, COVERAGE) == pytest.approx(inside) == pytest.approx(0.9, 0.04)
        )
        losses = [
            mean_pinball_loss(own.truth, own[e], alpha=a)
            for e, a in [("low", 0.05), ("high", 0.95)]
        ]
        assert value(trained[1], name, SCORE) == pytest.approx(20 * sum(losses))
    assert [gate.passed for gate in trained[1].result.gates] == [True, False]


def test_the_saved_blend_gives_bounds_in_python_and_in_a_file(trained, tmp_path):
    evaluation, new = trained[1], table(2000, 1).assign(y=lambda own: own.y + 2 * own.b)
    assert evaluation.result.choice == "blend"
    ends = pickle.loads(evaluation.pickled_model).predict_interval(new[::-1]).sort_index()
    assert new.y.between(ends.low, ends.high).mean() == pytest.approx(0.9, abs=0.03)
    (tmp_path / "model.pkl").write_bytes(evaluation.pickled_model)
    new.to_csv(tmp_path / "new.csv", index=False)
    predict_table(
        *(str(tmp_path / n) for n in ("model.pkl", "new.csv")), tmp_path / "to.csv", tmp_path, {}
    )
    written = pd.read_csv(tmp_path / "to.csv")
    assert list(written) == ["row", "prediction", "low", "high"]
    assert written[["low", "high"]].to_numpy() == pytest.approx(ends.to_numpy())


def test_the_text_of_a_polars_frame_can_widen_them_beside_a_model_that_fails(run):
    frame = pytest.importorskip("polars").from_pandas(
        table(200).assign(k=pd.Categorical([*"ab"] * 100))
    )
    own = make_pipeline(make_column_transformer(("passthrough", ["a", "b"])), Ridge())
    models = {"own": own, "broken": make_pipeline(Ridge())}
    evaluation = run(frame, target="y", coverage=0.9, models=models, **FEW)
    assert value(evaluation, "own", SCORE) < 8 and evaluation.result.models["broken"].error


def one_fit(plan, rows):
    split = Split(np.arange(rows, len(plan.dataset)), np.arange(rows))
    return run_job(plan.dataset, plan.job(plan.models[0], split))


def test_they_are_wider_where_errors_are_and_see_no_tested_truth(plan_for):
    frame = table(2500)
    plan = plan_for(frame, target="y", models=["linear"], coverage=0.9, **FEW)
    ends = pd.DataFrame(dict(one_fit(plan, 500).test.outputs), frame.index[500:]).join(frame)
    by_shop = ends.assign(inside=ends.y.between(ends.low, ends.high), width=ends.high - ends.low)
    by_shop = by_shop.groupby("shop")[["inside", "width"]].mean()
    assert (
        by_shop.inside.between(0.85, 0.95).all() and by_shop.width["闹"] > 3 * by_shop.width["静"]
    )
    spoilt = replace(plan.dataset, y=plan.dataset.y + 99.0 * (frame.index >= 500))
    assert (one_fit(replace(plan, dataset=spoilt), 500).test.outputs["low"] == ends.low).all()


def test_where_most_amounts_are_zero_they_reach_down_to_it(plan_for):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(3000, 3)), columns=[*"abc"])
    frame["y"] = (random.random(3000) < 0.3) * random.lognormal(5, 1, 3000)
    tested = one_fit(plan_for(frame, target="y", models=["linear"], coverage=0.9, **FEW), 600).test
    assert (tested.outputs["low"] <= 0).all()
    assert np.mean(tested.truth <= tested.outputs["high"]) == pytest.approx(0.9, abs=0.03)


def test_a_model_that_memorises_subjects_is_sized_on_new_ones(plan_for):
    random, who = np.random.default_rng(0), np.arange(1500) // 5
    a, y = random.normal(size=(2, 300))[:, who] + random.normal(0, 1e-4, (2, 1500))
    frame, models = pd.DataFrame({"who": who, "a": a, "y": y}), [KNeighborsRegressor(1)]
    tested = one_fit(
        plan_for(frame, target="y", models=models, coverage=0.9, group="who"), 750
    ).test
    assert np.mean((tested.outputs["low"] < y[750:]) & (y[750:] < tested.outputs["high"])) > 0.8


def test_in_time_they_are_sized_on_later_rows_than_were_fitted(plan_for):
    frame = pd.DataFrame({"day": range(350), "a": np.arange(350.0), "y": np.arange(350.0) + 0.5})
    plan = plan_for(frame, target="y", models=["tree"], coverage=0.9, time="day")
    tested = one_fit(plan, 300).test  # shuffled, a tree would seem to miss by 1
    assert np.mean(tested.truth <= tested.outputs["high"]) > 0.8


def test_a_fit_is_not_reused_for_another_coverage(plan_for):
    plans = (
        plan_for(table(60), target="y", models=["linear"], coverage=c) for c in (None, 0.8, 0.9)
    )
    assert len({job_key(p.dataset, p.whole_job(p.models[0])) for p in plans}) == 3


def test_it_can_rank_tuned_models_under_the_bootstrap(run):
    models = {"linear": {"grid": {"alpha": [1, 1e4]}}}
    keys = {"method": "bootstrap", "repeats": 3, "inner_folds": 2, "group": "none", "time": "none"}
    result = run(table(120), coverage=0.8, metric=SCORE, models=models, **keys).result
    score = result.models["linear"].metrics[COVERAGE]
    assert result.choice == "linear" and score.value == score.oob


def test_a_model_that_cannot_be_refitted_keeps_its_scores_and_fails_a_gate(run):
    models, gates = {"near": KNeighborsRegressor(38)}, [{"metric": COVERAGE, "min": 0.1}]
    evaluation = run(table(60), coverage=0.9, models=models, gates=gates, **FEW)
    assert value(evaluation, "near", "rmse") and ("no_intervals", "near") in codes(evaluation)
    assert not evaluation.result.gates_passed


def logged(rows=400):
    frame = table(rows).assign(p=lambda own: 3 * own.a + own.b)
    return frame.assign(lo=frame.p - 3.3, hi=frame.p + 3.3)


def test_one_width_for_all_falls_short_in_the_noisy_segment():
    ends = {"predictions": "p", "low": "lo", "high": "hi", "coverage": 0.9, "segments": "shop"}
    [found] = (f for f in evalcore.score(logged(1200), "y", **ends).result.findings if f.models)
    assert found.code == "low_coverage" and "'shop' is '闹'" in found.message


def test_a_part_that_does_better_than_the_whole_is_not_singled_out():
    inside = np.arange(900) % 10 < np.repeat([7, 3, 5], 300)
    frame = pd.DataFrame({"p": np.arange(900.0)}).eval("lo = p - 1").eval("hi = p + 1")
    ends = {"predictions": "p", "low": "lo", "high": "hi", "coverage": 0.9}
    scored = evalcore.score(frame.assign(y=frame.p + np.where(inside, 0.5, 2)), "y", **ends)
    [message] = (f.message for f in scored.result.findings if f.code == "low_coverage")
    assert "50.0% of all" in message and "middle" in message and "lowest" not in message


def test_crossed_ends_are_swapped_and_a_row_without_a_prediction_gets_the_baselines():
    frame = logged(40).assign(last=lambda own: own.p.round())
    frame.loc[0, ["lo", "hi"]], frame.loc[1, "p"] = frame.loc[0, ["hi", "lo"]].to_numpy(), np.nan
    ends = {"predictions": "p", "low": "lo", "high": "hi", "baseline": {"column": "last"}}
    own = evalcore.score(frame, "y", coverage=0.9, **ends).predictions().set_index(["model", "row"])
    assert (
        own.low["p", 0] == frame.hi[0]
        and own.high["p", 1] == own.high["baseline", 1] > frame["last"][1]
    )


@pytest.mark.parametrize("gaps", [15, 25])
def test_a_missing_end_is_a_miss_and_leaves_the_prediction_as_it_is(run, gaps):
    frame = logged(40).assign(lo=-99.0, hi=lambda own: np.where(own.index < gaps, np.nan, 99))
    models = {"m": {"column": "p", "low": "lo", "high": "hi"}}
    scored = run(frame, models=models, coverage=0.9, gates=[{"metric": COVERAGE, "min": 0.7}])
    assert value(scored, "m", "mae") == pytest.approx((frame.y - frame.p).abs().mean())
    assert value(scored, "m", COVERAGE) == (25 / 40 if gaps < 20 else None)
    assert ("no_intervals",) in codes(scored) and not scored.result.gates_passed


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("open_rows", [3, 200])
@pytest.mark.parametrize("beside", [{}, {"linear": {}}], ids=["alone", "in folds"])
def test_an_infinite_end_covers_its_side_and_passes_no_gate(run, tmp_path, open_rows, beside):
    frame = logged(200)
    frame.loc[frame.index < open_rows, "hi"] = np.inf
    frame.loc[199, ["lo", "hi"]] = np.inf, -np.inf  # how an empty interval is written
    frame.to_csv(tmp_path / "ends.csv", index=False)
    models = {"m": {"column": "p", "low": "lo", "high": "hi"}} | beside
    gates = [{"model": "m", "metric": COVERAGE, "min": 0.5}]
    keys = {"coverage": 0.9, "segments": "shop", "gates": gates} | (FEW if beside else {})
    scored = run(tmp_path / "ends.csv", target="y", models=models, **keys)
    assert value(scored, "m", COVERAGE) == pytest.approx(frame.y.between(frame.lo, frame.hi).mean())
    for metric in (WIDTH, SCORE):
        score = scored.result.models["m"].metrics[metric]
        assert (
            score.value is None and f"{min(open_rows, 199)} intervals have an inf" in score.reason
        )
    [gate] = scored.result.gates
    assert not gate.passed and "clipped" in gate.message
    assert "n/a" not in scored.result.verdict.text


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"metric": SCORE}, "needs `coverage`"),
        ({"metric": WIDTH, "coverage": 0.9}, "cannot rank"),
        ({"coverage": 90}, "should be less than 1"),
        ({"coverage": 0.999}, "needs at least 999 training rows"),
        ({"coverage": 0.9, "target": "shop"}, "Only a predicted number"),
        ({"models": {"m": {"column": "p", "low": "lo"}}}, "both `low` and `high`"),
        ({"models": {"m": {"column": "p", "low": "lo", "high": "hi"}}}, "Set `coverage`"),
        ({"coverage": 0.9, "models": {"m": {"column": "p", "low": "hi", "high": "lo"}}}, "Swap"),
    ],
)
def test_refusals(keys, cause, plan_for):
    with pytest.raises(InputError, match=cause):
        plan_for(logged(40), **{"target": "y", "models": ["linear"]} | keys)
