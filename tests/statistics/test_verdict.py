import numpy as np
import pandas as pd
import pytest
from scipy import stats

import evalcore
from tests import samples

METHODS = ["auto", "kfold", "holdout", "train_validation_test", "leave_one_out", "time_series"]


@pytest.mark.parametrize("method", METHODS)
def test_a_perfect_score_on_40_rows_is_not_certain_and_twins_give_p_1(run, method):
    frame = samples.classes(40, (0.5, 0.5), gap=30)[["x0", "y"]]
    result = run(
        frame, models={"a": "linear", "b": "linear"}, method=method, metric="accuracy"
    ).result
    accuracy = result.models["a"].metrics["accuracy"]
    assert accuracy.value == 1 and accuracy.low < 0.95
    for name, score in result.models["a"].metrics.items():
        assert (score.low < score.high) if score.low is not None else score.reason, name
    twins = result.comparisons[0]
    assert (twins.a, twins.b, twins.p_value, twins.p_adjusted) == ("a", "b", 1, 1)
    assert not result.verdict.clear


def test_one_test_set_gets_wilsons_interval(run):
    model = run(samples.classes(), method="holdout").result.models["linear"]
    expected = stats.binomtest(int(np.trace(model.confusion)), 40).proportion_ci(method="wilson")
    assert (model.metrics["accuracy"].low, model.metrics["accuracy"].high) == pytest.approx(
        expected
    )


def test_with_groups_copies_of_a_row_add_no_certainty():
    frame = samples.classes(60).assign(
        guess=lambda f: np.where(f.x1 > 0.5, "yes", "no"), who=range(60)
    )
    copied = pd.concat([frame] * 20)

    def width(table, **keys):
        score = (
            evalcore.score(table, "y", predictions="guess", **keys)
            .result.models["guess"]
            .metrics["accuracy"]
        )
        return score.high - score.low

    assert width(copied, group="who") == pytest.approx(width(frame), rel=0.15)
    assert width(copied) < width(frame) / 3


def test_heavy_tails_give_squared_errors_a_lopsided_interval(run):
    frame = samples.numbers()
    rmse = run(frame, folds=5).result.models["linear"].metrics["rmse"]
    # Normal errors: the chi-squared interval of a standard deviation, and a little more.
    exact = rmse.value * np.sqrt(200 / stats.chi2.ppf([0.975, 0.025], 200))
    assert rmse.reason is None and (rmse.low, rmse.high) == pytest.approx(exact, rel=0.04)
    frame.loc[0, "y"] += 30
    metrics = run(frame, folds=5).result.models["linear"].metrics
    rmse, mse, r2 = (metrics[name] for name in ("rmse", "mse", "r2"))
    assert "heavy tails" in rmse.reason and 0 < rmse.low < 1.1
    assert rmse.high - rmse.value > 2 * (rmse.value - rmse.low)
    assert (mse.low, mse.high) == pytest.approx((rmse.low**2, rmse.high**2))
    assert r2.low < r2.value < r2.high <= 1


def test_a_time_series_says_which_interval_is_of_the_next_period(run):
    frame = samples.numbers(600).assign(day=pd.date_range("2020-01-01", periods=600))
    result = run(frame, time="day").result
    rmse = result.models["linear"].metrics["rmse"]
    assert rmse.next_low < rmse.low < rmse.high < rmse.next_high
    assert "the average so far" in result.verdict.text and "next period" in result.verdict.text
    assert (
        run(frame.drop(columns="day"), folds=5).result.models["linear"].metrics["rmse"].next_low
        is None
    )


def test_a_real_winner_is_clear(run):
    verdict = run(samples.numbers(400), models=["linear", "tree"], folds=10).result.verdict
    assert (verdict.best, verdict.recommended, verdict.clear) == ("linear", "linear", True)


def test_a_simpler_model_is_recommended_when_the_leader_is_not_clearly_ahead(run):
    models = {"lda": {}, "linear": {"params": {"C": 1e-3}}}
    for seed in range(20):
        verdict = run(samples.classes(seed=seed), models=models, folds=5).result.verdict
        if verdict.best == "lda":
            break
    assert (verdict.best, verdict.recommended, verdict.clear) == ("lda", "linear", False)
    assert verdict.text.startswith(
        "Choose linear: it is simpler than lda, and lda could be at most"
    )


@pytest.mark.parametrize("metric", ["roc_auc", "mcc"])
def test_the_baseline_is_met_even_on_a_metric_that_it_lacks(run, metric):
    noise = run(samples.classes(gap=0), folds=5, metric=metric).result.verdict
    assert noise.decision in ("unproven", "ship_none")
    assert (noise.recommended, noise.clear) == ("baseline", False)
    assert run(samples.classes(gap=3), folds=5, metric=metric).result.verdict.clear


@pytest.mark.slow
def test_the_best_of_20_equal_models_loses_most_of_its_flattery():
    best, corrected = [], []
    for seed in range(12):
        rng, truth = np.random.default_rng(seed), np.arange(100) % 2
        frame = pd.DataFrame(np.where(rng.random((20, 100)) < 0.7, truth, 1 - truth).T).add_prefix(
            "m"
        )
        result = evalcore.score(
            frame.assign(y=truth), "y", predictions=list(frame), metric="accuracy"
        ).result
        best.append(result.models[result.verdict.best].metrics["accuracy"].value)
        corrected.append(result.verdict.corrected)
    assert np.mean(best) > 0.77
    assert np.mean(corrected) == pytest.approx(0.7, abs=0.025)


@pytest.mark.parametrize(
    ("shares", "keys"),
    [
        ((0.5, 0.5), {"method": "leave_one_out"}),
        ((0.5, 0.5), {"group": "who"}),
        ((0.7, 0.3), {"metric": "f1", "models": ["tree"], "folds": 10}),
    ],
)
def test_noise_cannot_win_through_a_handicapped_baseline(run, shares, keys):
    frame = samples.classes(100, shares, gap=0).sort_values("y")
    frame = frame.assign(who=np.arange(100) // 10) if "group" in keys else frame
    result = run(frame, gates=[{"beats_baseline": True}], **keys).result
    assert result.models["baseline"].metrics["balanced_accuracy"].value == 0.5
    assert (result.verdict.beats_baseline, result.gates[0].passed) == (False, False)


def test_with_a_final_test_the_advice_never_contradicts_it(run):
    frame = samples.classes(400, gap=0).assign(y=lambda f: f.x0 * f.x1 + f.x0 + f.x2 > 0)
    keys = {"models": ["linear", "svm"], "validation_size": 0.05, "test_size": 0.4}
    for seed in range(6):
        result = run(frame.drop(columns="x2"), seed=seed, **keys).result
        verdict, codes = result.verdict, [finding.code for finding in result.findings]
        assert verdict.recommended in (verdict.best, "baseline")
        if "does better" in verdict.text:
            assert verdict.decision == "ship_with_doubts" and "not_confirmed" in codes


def test_a_large_gap_is_not_accepted_just_because_the_rows_are_few(run, examples):
    result = run(examples / "wine.csv", target="cultivar", models="svm,tree", folds=5).result
    pair = result.comparisons[0]
    assert pair.difference > 0.03 and pair.p_value > 0.05
    assert (result.verdict.clear, result.verdict.recommended) == (False, "svm")
