"""The baseline is the best constant, and beating it takes neither luck nor many folds."""

import numpy as np
import pandas as pd
import pytest

import evalcore
from evalcore.core.predictions import WEIGHTS, Predictions
from evalcore.core.target import Target
from evalcore.metrics.scoring import measure
from evalcore.problems.regression import scoring
from evalcore.problems.regression.metrics import amounts
from evalcore.problems.regression.scoring import RegressionScoring, best_number
from tests import samples

METRICS = RegressionScoring.metrics
PINBALL = """
import numpy as np

def upper(truth, prediction):
    miss = np.asarray(truth) - np.asarray(prediction)
    return float(np.maximum(0.9 * miss, -0.1 * miss).mean())
"""


def skewed_noise(rows=600):
    return samples.numbers(rows).assign(y=np.random.default_rng(1).lognormal(0, 1.2, rows))


def sites(gap, count=4):
    return samples.classes(400, (0.5, 0.5), gap).assign(site=np.arange(400) % count)


@pytest.mark.parametrize(("metric", "best"), [("rmse", 22), ("mae", 3), ("mape", 1)])
def test_best_constants_worked_out_on_paper(metric, best):
    truth = np.array([1.0, 1.0, 3.0, 5.0, 100.0])
    found = best_number(METRICS[metric], Predictions(Target("y", "regression"), truth, truth))
    assert found == pytest.approx(best)


def test_noise_does_not_win_on_mae_by_knowing_the_median(run, monkeypatch):
    frame = skewed_noise()
    keys = {"metric": "mae", "models": ["svm"], "folds": 5, "gates": [{"beats_baseline": True}]}
    result = run(frame, **keys).result
    least = (frame.y - frame.y.median()).abs().mean()
    assert result.models["baseline"].metrics["mae"].value == pytest.approx(least, rel=0.01)
    assert result.choice is None and not result.gates[0].passed
    monkeypatch.setattr(scoring, "best_number", lambda _, *a: best_number(METRICS["mse"], *a))
    assert run(frame, **keys).result.choice == "svm"


def test_a_users_own_metric_gets_its_own_constant_and_judges_the_fit(run, tmp_path):
    (tmp_path / "losses.py").write_text(PINBALL)
    own = {"upper": {"function": f"{tmp_path / 'losses.py'}:upper", "higher_is_better": False}}
    frame = skewed_noise()
    result = run(frame, custom_metrics=own, metric="upper", folds=5).result
    miss = frame.y - frame.y.quantile(0.9)
    least = np.maximum(0.9 * miss, -0.1 * miss).mean()
    assert result.models["baseline"].metrics["upper"].value == pytest.approx(least, rel=0.01)
    assert "RMSE" not in result.models["linear"].fit_evidence


def test_three_folds_do_not_hide_a_plain_signal(run):
    frame = samples.classes(75, (1 / 3,) * 3, gap=2, seed=9)
    result = run(frame, folds=3).result
    assert result.comparisons[0].p_value > 0.05 and result.verdict.decision == "ship"


def test_four_groups_show_a_signal_in_each_and_say_little_of_a_fifth(run):
    found = run(sites(gap=3), group="site")
    assert (found.result.verdict.decision, found.result.choice) == ("ship_with_doubts", "linear")
    assert "4 groups are too few" in samples.findings(found)["few_groups"].message
    assert run(sites(gap=0), group="site").result.choice is None


def test_not_shown_is_kept_apart_from_useless(run):
    few = run(samples.classes(40, gap=0.5), folds=5).result.verdict
    assert few.decision == "unproven" and "more data would tell" in few.text
    many = run(samples.classes(6000, gap=0)).result.verdict
    assert many.decision == "ship_none" and many.text.startswith("Ship none")
    assert few.recommended == many.recommended == "baseline"


def test_scores_that_run_the_wrong_way_are_named():
    frame = samples.classes(gap=4)
    table = pd.DataFrame({"y": frame.y, "p_no": 1 / (1 + np.exp(frame.x1 - frame.x0))})
    found = evalcore.score(table, "y", scores="p_no")
    assert "'no'" in samples.findings(found)["reversed_scores"].remedy
    assert "run the wrong way" in found.result.verdict.text
    assert evalcore.score(table, "y", scores="p_no", positive="no").result.choice == "p_no"


def four_sites():
    """The feature works within each site, but four sites cannot vouch for a fifth."""
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 400))
    site = np.arange(400) % 4
    chance = 1 / (1 + np.exp(-a * np.array([0.7, 1, 2, 4])[site]))
    return pd.DataFrame({"a": a, "b": b, "site": site, "y": 1 * (rng.random(400) < chance)})


@pytest.mark.parametrize(
    ("table", "keys", "decision"),
    [
        (four_sites, {"group": "site"}, "ship_with_doubts"),
        (lambda: samples.classes(75, (1 / 3,) * 3, gap=1.7), {"folds": 3}, "ship"),
        (skewed_noise, {"metric": "mae", "models": "svm", "folds": 5}, "ship_none"),
    ],
)
def test_few_groups_few_folds_and_a_skewed_target(run, table, keys, decision):
    result = run(table(), **keys).result
    assert result.verdict.decision == decision and "no signal" not in result.model_dump_json()


def test_later_days_of_bike_rentals_are_unproven(run, shared):
    keys = {"target": "cnt", "time": "dteday", "drop": "casual,registered", "models": "linear"}
    result = run(shared / "data/bike_day.csv", **keys).result
    assert result.verdict.decision == "unproven" and "no signal" not in result.model_dump_json()


@pytest.mark.parametrize(
    "metric",
    [*(m for m in METRICS.values() if m.best_number), amounts.pinball(0.9)],
    ids=lambda metric: metric.label,
)
def test_no_constant_beats_the_best_one_under_weights(metric):
    truth, weights = np.random.default_rng(0).lognormal(size=(2, 101))
    known = Predictions(
        Target("y", "regression", weight="w"), truth, truth, context={WEIGHTS: weights}
    )
    best = known.first().with_prediction(np.array([best_number(metric, known)]))
    others = [best.with_prediction(np.array([n])) for n in np.linspace(0.05, 8, 160)]
    merits = [
        metric.sign * measure([metric], known.with_outputs_of(c))[0, 0] for c in (best, *others)
    ]
    assert merits[0] >= max(merits) - 1e-9
