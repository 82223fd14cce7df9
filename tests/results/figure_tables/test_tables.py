import numpy as np
import pytest
from sklearn.metrics import precision_score

from tests import samples


def test_the_roc_curve_has_the_reported_area_and_thresholds_match_scikit_learn(run):
    evaluation = run(samples.classes(500), folds=5)
    tables, held = (
        evaluation.details.models["linear"],
        evaluation.predictions().query("model == 'linear'"),
    )
    roc, auc = tables.roc["yes"], evaluation.result.models["linear"].metrics["roc_auc"].value
    assert np.trapezoid(roc.y, roc.x) == pytest.approx(auc, abs=0.004)
    assert (np.array(roc.low) <= roc.y).all() and (np.array(roc.high) >= roc.y).all()
    expected = precision_score(held.truth == "yes", held["p:yes"] >= 0.3)
    assert tables.thresholds.precision[30] == pytest.approx(expected, abs=1e-5)


def test_more_data_helps_a_hungry_model_and_not_a_sated_one(run):
    frame = samples.numbers(2000, noise=0.5).assign(y=lambda f: f.y + f.x0 * f.x1 * 2)
    tables = run(frame, models=["knn", "linear"], folds=10, curves=True).details.models
    assert tables["knn"].learning.held_out.x == [180, 450, 900, 1800]
    assert (tables["knn"].learning.more_data, tables["linear"].learning.more_data) == (
        "likely",
        "unlikely",
    )


@pytest.mark.parametrize("keys", [{"folds": 5}, {"folds": 10}, {}, {"method": "leave_one_out"}])
def test_learning_curves_add_at_most_60_percent_more_fits(plan_for, keys):
    plan = plan_for(samples.numbers(), target="y", **keys)
    roles = [
        job.role for bundle in plan.bundles for job in bundle.jobs if job.model.name == "forest"
    ]
    assert 0 < roles.count("learning") <= 0.6 * roles.count("fold")


def test_importance_and_a_requested_validation_curve(run):
    models = {"linear": {"validation_curve": {"alpha": [1, 10_000]}}}
    tables = run(samples.numbers(), models=models, folds=5, importance=True).details.models[
        "linear"
    ]
    assert [entry.column for entry in tables.importance] == ["x0", "x1", "x2"]
    assert tables.importance[1].low > 0 > tables.importance[2].low
    assert tables.validation[0].held_out == pytest.approx([1, 6**0.5], rel=0.15)


def test_the_weakest_slice_and_the_worst_row_are_the_planted_ones(run):
    frame = samples.numbers(600, noise=0.2).assign(shop=["east", "west", "north"] * 200)
    frame["y"] += np.where(frame.shop == "west", np.random.default_rng(1).normal(0, 3, 600), 0)
    frame.loc[0, "y"], frame.loc[77, "y"] = None, 60
    details = run(frame, folds=5, metric="mae").details
    weakest = details.slices.weakest[0]
    assert (weakest.column, weakest.level, weakest.rows) == ("shop", "west", 200)
    assert weakest.low > details.slices.overall
    assert details.worst[0].row == 77
