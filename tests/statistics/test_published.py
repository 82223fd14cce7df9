"""Figures that others have published."""

import numpy as np
import pandas as pd
import pytest

import evalcore
from evalcore.core.dataset import Dataset
from evalcore.core.predictions import Predictions, outputs_of
from evalcore.core.splits import Split
from evalcore.core.target import Target
from evalcore.problems.classification.scoring import BinaryScoring
from evalcore.statistics.bootstrap632 import e632, e632_plus
from evalcore.statistics.classical import holm, mcnemar, wilson
from evalcore.statistics.comparisons import compare
from evalcore.statistics.estimates import Estimate
from evalcore.statistics.held_out import HeldOutSet, SplitPredictions


def test_delong_as_in_proc(shared, published):
    file = shared / "published" / "asah.csv"
    result = evalcore.score(file, "outcome", positive="Poor", scores="wfns,ndka,s100b").result
    expected = published["proc_asah_auc_delong_ci"]["expected"]
    auc = {name: model.metrics["roc_auc"] for name, model in result.models.items()}
    assert (auc["wfns"].value, auc["ndka"].value) == pytest.approx(
        (expected["auc_wfns"], expected["auc_ndka"]), abs=1e-10
    )
    assert [auc["ndka"].low, auc["ndka"].high] == pytest.approx(expected["ci95_ndka"], abs=1e-10)
    variances = [auc[name].se ** 2 for name in ("wfns", "ndka", "s100b")]
    assert variances == pytest.approx(expected["var_wfns_ndka_s100b"], abs=1e-10)
    for names, (_, p, low, high) in published["proc_asah_delong_test"]["expected"].items():
        pair = next(c for c in result.comparisons if {c.a, c.b} == set(names.split("-")))
        ends = (low, high) if names.startswith(pair.a) else (-high, -low)
        assert (pair.p_value, pair.low, pair.high) == pytest.approx((p, *ends), abs=1e-10)


def test_mcnemar_as_in_r(published):
    figure = published["mcnemar_r_example"]
    cells, truth = np.ravel(figure["inputs"]["table"]), np.arange(1600) % 2
    right = {"a": np.repeat([1, 1, 0, 0], cells), "b": np.repeat([1, 0, 1, 0], cells)}
    frame = pd.DataFrame({name: np.where(ok, truth, 1 - truth) for name, ok in right.items()})
    result = evalcore.score(frame.assign(y=truth), "y", predictions="a,b", metric="accuracy").result
    assert result.comparisons[0].test == "mcnemar"
    assert result.comparisons[0].p_value == pytest.approx(figure["expected"]["p"][0], abs=5e-9)


def test_corrected_t_as_in_scikit_learns_example(shared, published):
    folds = pd.read_csv(shared / "published" / "sklearn_moons_fold_auc.csv")
    target, rows = Target("y", "binary", ("a", "b"), 1), np.arange(100)
    dataset = Dataset(target, rows % 2, pd.DataFrame(), {}, rows, "")
    splits = [Split(rows[i % 10 :: 10], 100, i // 10) for i in range(100)]
    held = SplitPredictions([Predictions(target, rows, dataset.y, outputs_of(dataset.y))])
    held_out = HeldOutSet(dataset, "folds", splits, dict.fromkeys(folds, held), 0)
    estimates = {
        n: Estimate(BinaryScoring.metrics["roc_auc"], folds[n].mean(), folds[n].to_numpy())
        for n in folds
    }
    pair, expected = (
        compare(held_out, estimates, "rbf", "linear", 0.01),
        published["sklearn_corrected_t_rope"]["expected"],
    )
    assert pair.p_value / 2 == pytest.approx(expected["corrected_p_one_sided"], abs=5e-4)
    assert pair.p_negligible == pytest.approx(expected["p_in_rope"], abs=5e-4)
    assert [pair.low, pair.high] == pytest.approx(expected["interval95"], abs=1e-6)


def test_fawcetts_auc(published):
    figure = published["fawcett_roc"]
    result = evalcore.score(pd.DataFrame(figure["inputs"]), "label", scores="score").result
    assert result.models["score"].metrics["roc_auc"].value == pytest.approx(
        figure["expected"]["auc"], abs=1e-12
    )


@pytest.mark.parametrize("keys", [{"scores": "Class1"}, {"probabilities": "Class1,Class2"}])
def test_yardsticks_figures(shared, published, keys):
    file, figure = shared / "published" / "two_class_example.csv", published["yardstick_two_class"]
    result = evalcore.score(file, "truth", positive="Class1", **keys).result
    metrics = result.models[result.verdict.best].metrics
    for name in ("accuracy", "kappa", "roc_auc"):
        assert metrics[name].value == pytest.approx(
            figure["expected"][name], abs=figure["tolerance"][name]
        )
    assert metrics["average_precision"].value == pytest.approx(0.9465570, abs=1e-7)


@pytest.mark.slow
def test_leave_one_out_as_in_islr(run, shared, published, tmp_path):
    models = "".join(
        f"  d{degree}:\n    estimator: sklearn.linear_model.LinearRegression\n"
        "    steps:\n    - transformer: sklearn.preprocessing.PolynomialFeatures\n"
        f"      params: {{degree: {degree}}}\n"
        for degree in range(1, 6)
    )
    (tmp_path / "auto.yaml").write_text(
        f"data: {shared}/data/Auto.csv\ntarget: mpg\nfeatures: [horsepower]\nmissing: drop\n"
        f"method: leave_one_out\nmodels:\n{models}"
    )
    result = run(tmp_path / "auto.yaml").result
    mse = [result.models[f"d{degree}"].metrics["mse"].value for degree in range(1, 6)]
    assert mse == pytest.approx(published["islr_auto_loocv"]["expected"]["mse"], abs=1e-5)


def test_formulas_on_paper():
    assert (e632(0, 0.5), e632_plus(0, 0.5, 0.5)) == pytest.approx((0.316, 0.5))
    assert e632_plus(0.3, 0.2, 0.5) == pytest.approx(e632(0.3, 0.2))
    assert holm([0.01, 0.04, 0.03]) == pytest.approx([0.03, 0.06, 0.06])
    assert (mcnemar(0, 0), mcnemar(6, 0)) == pytest.approx((1, 2 / 64))
    assert wilson(1, 40, 2) == pytest.approx((40 / 44, 1))
