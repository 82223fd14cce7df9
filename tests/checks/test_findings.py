"""Each finding on a table that has the fault, and none on tables that do not."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from evalcore.core.errors import InputError
from evalcore.pipeline import steps
from evalcore.results.summary import inspect
from evalcore.spec.loading import FRAME, build_spec
from evalcore.tables.cells.frames import Frames
from tests import samples
from tests.samples import findings


def inspected(data, **keys):
    frame = data if isinstance(data, pd.DataFrame) else None
    spec = build_spec(data if frame is None else FRAME, {"target": "y"} | keys)
    dataset = steps.study(spec, steps.load(spec, Frames(frame)))
    return {found.code: found for found in inspect(dataset, spec.mute).findings}


@pytest.mark.parametrize(
    ("file", "target", "expected"),
    [
        ("bike_day.csv", "cnt", {"target_leak"}),
        ("parkinsons_updrs.data", "total_UPDRS", set()),
        ("winequality-red.csv", "quality", set()),
        ("Default.xlsx", "default", {"imbalance"}),
        ("bank.csv", "y", {"imbalance"}),
        ("ecoli.csv", "last", {"rare_class"}),
        ("telco_churn.csv", "Churn", set()),
        ("credit-g.arff", "class", set()),
        ("Auto.csv", "mpg", {"time_order"}),
    ],
)
def test_real_tables(shared, file, target, expected):
    found = inspected(shared / "data" / file, target=target)
    assert {c for c, f in found.items() if f.severity != "info"} - {"dirty_cells"} == expected
    if "target_leak" in expected:
        assert found["target_leak"].columns == ("casual", "registered")


@pytest.mark.parametrize("name", ["breast_cancer", "wine", "iris", "diabetes"])
def test_clean_tables_raise_nothing_serious(run, name):
    frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
    found = findings(run(frame, target="target", folds=10))
    assert [f for f in found.values() if f.severity == "serious"] == []


@pytest.mark.parametrize("seed", range(4))
def test_generated_clean_tables_raise_nothing(run, seed):
    rng = np.random.default_rng(seed)
    extras = {
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(90, size=300), "D"),
        "shop": rng.choice([f"s{i}" for i in range(20)], 300),
    }
    for frame in (samples.classes(300, seed=seed), samples.numbers(300, seed=seed)):
        found = findings(run(frame.assign(**extras).sort_values("y"), folds=10))
        assert set(found) <= {"poor_calibration"}


@pytest.mark.parametrize(
    ("make", "columns"),
    [
        (lambda f: f.assign(note=f.y.map({"yes": "left", "no": "stayed"})), ("note",)),
        (lambda f: f.assign(closed=f.x2.where(f.y == "yes") ** 2), ("closed",)),
        (lambda f: f.assign(y=f.x0 > f.x2), ("x0", "x2")),
        (lambda f: f.assign(y=(f.x0 > 0) & (f.x3 > 0)), ("x0", "x3")),
        (lambda f: f.assign(y=f.x0 - 2 * f.x3), ("x0", "x3")),
        (
            lambda f: f.assign(a=np.exp(f.x0), b=np.exp(f.x1), y=np.exp(f.x0 + f.x1))[
                ["a", "b", "x2", "y"]
            ],
            ("a", "b"),
        ),
    ],
)
def test_leaks_are_named(make, columns):
    assert inspected(make(samples.classes(600)))["target_leak"].columns == columns


def test_a_serious_finding_heads_the_verdict_unless_it_is_muted(run):
    frame = samples.classes().assign(copy=lambda f: f.y)
    assert run(frame, folds=3).verdict.startswith("Do not trust these scores yet")
    muted = run(frame, folds=3, mute="target_leak")
    assert muted.verdict.startswith("Choose linear")
    assert muted.result.muted == ["target_leak"] and "target_leak" not in findings(muted)
    with pytest.raises(InputError, match="Did you mean 'target_leak'"):
        run(frame, mute="target_leek")


def test_drift_in_time_is_found_however_the_table_is_split(run):
    frame = samples.numbers(600).assign(day=pd.date_range("2020-01-01", periods=600))
    frame["y"] += np.maximum(np.arange(600) - 400, 0) / 8
    assert "time_order" in findings(run(frame, method="kfold", folds=3))
    assert "time_order" in findings(run(frame, time="day", method="kfold"))
    assert "time_order" in findings(run(frame.assign(f=frame.index % 3), time="day", fold="f"))
    forward = findings(run(frame, time="day"))
    assert "time_order" not in forward and "unstable_folds" in forward
    assert forward["train_test_shift"].columns == ("y",)


def test_95_percent_accuracy_on_noise_is_called_worthless(run):
    evaluation = run(samples.classes(1000, (0.95, 0.05), gap=0), folds=10)
    assert "95.0%" in findings(evaluation)["imbalance"].message
    assert "worthless" in findings(evaluation)["imbalance"].message
    assert findings(evaluation)["no_better_than_baseline"].severity == "serious"


def test_convergence_and_calibration(run):
    frame = samples.classes(1000, gap=2)
    assert not findings(run(frame, folds=3))
    assert "convergence" in findings(
        run(frame, folds=3, models={"linear": {"params": {"max_iter": 1}}})
    )
    assert "poor_calibration" in findings(
        run(frame, folds=3, models={"linear": {"params": {"C": 1e-3}}})
    )


def test_the_sine_example_is_underfit_good_and_overfit(run, examples):
    evaluation = run(examples / "sine.yaml")
    names = ["degree 1", "degree 4", "degree 15"]
    assert [evaluation.result.models[name].fit for name in names] == ["underfit", "good", "overfit"]
    stiff, right, supple = (evaluation.details.models[name].bias_variance for name in names)
    assert stiff.bias > 3 * right.bias and supple.variance > 3 * right.variance
    assert right.total == pytest.approx(right.bias + right.variance)


def test_a_forest_that_memorises_but_wins_is_good(run):
    frame = (
        samples.classes(300, gap=0)
        .assign(y=lambda f: f.x0 * f.x1 + f.x2 / 3 > 0)
        .drop(columns="x2")
    )
    entries = {"forest": {"params": {"min_samples_leaf": 1}}, "linear": {}}
    models = run(frame, models=entries, folds=3).result.models
    assert models["forest"].metrics["roc_auc"].train == 1
    assert (models["forest"].fit, models["linear"].fit) == ("good", "underfit")


def test_a_void_score_has_no_good_fit_and_shames_no_other_model(run):
    frame = samples.classes(300, gap=2)
    frame = frame.assign(refund=np.where(frame.y == "yes", 50 + frame.x3, 0.0))
    models = {
        "leaky": {"estimator": "linear"},
        "honest": {"estimator": "linear", "drop": ["refund"]},
    }
    leaky, honest = map(run(frame, models=models, folds=3).result.models.get, models)
    assert leaky.fit is None and "void" in leaky.fit_evidence
    assert honest.fit == "good" and "leaky" not in honest.fit_evidence
