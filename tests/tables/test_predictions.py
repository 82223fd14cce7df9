import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from evalcore.core.errors import InputError
from evalcore.pipeline import steps
from evalcore.spec.loading import FRAME, build_score_spec
from evalcore.tables.cells.frames import Frames


def score(columns, **keys):
    spec = build_score_spec(FRAME, keys | {"truth": "y"})
    dataset = steps.load(spec, Frames(pd.DataFrame(columns)))
    return dataset, dataset.row_sets["labelled"].logged


def test_scores_are_for_the_positive_class():
    columns = {"y": ["bad", "good", "good"], "p": [0.5, 0.25, 1], "s": [2, -1, 0.5]}
    dataset, models = score(columns, scores="p,s")
    assert dataset.target.positive == 0
    assert models["p"].scores.tolist() == [[0.5, 0.5], [0.25, 0.75], [1, 0]]
    assert (models["p"].probabilistic, models["p"].prediction.tolist()) == (True, [0, 1, 0])
    assert models["s"].scores.tolist() == [[2, -2], [-1, 1], [0.5, -0.5]]
    assert (models["s"].probabilistic, models["s"].prediction) == (False, None)
    assert dataset.features.shape == (3, 0)


@pytest.mark.parametrize(
    ("truth", "predicted"),
    [
        (["Yes", "No"], [" yes", "NO"]),
        (["Yes", "No"], [1, 0]),
        ([1, 0], [1.0, 0.0]),
        ([1, 0], [True, False]),
        (["02", "01"], [2, 1]),
        (["None", "Mild"], ["None", "mild"]),
    ],
)
def test_predicted_labels_are_matched_forgivingly(truth, predicted):
    dataset, models = score({"y": truth, "m": predicted}, predictions="m")
    assert models["m"].prediction.tolist() == dataset.y.tolist() == [1, 0]


def test_a_label_that_is_never_true_is_a_class():
    dataset, models = score({"y": list("acd"), "m": list("abd")}, predictions="m")
    assert dataset.target.classes == tuple("abcd")
    assert (dataset.y.tolist(), models["m"].prediction.tolist()) == ([0, 2, 3], [0, 1, 3])
    assert [finding.code for finding in dataset.notes.findings] == ["unknown_label"]


def test_with_drop_a_missing_prediction_leaves_the_row_out_for_every_model():
    columns = {
        "y": [1, 0, None, 1, 0],
        "a": [0.9, None, 0.5, 0.8, 0.1],
        "b": ["1", "0", "1", "?", "1"],
        "part": [1, 1, 2, 2, 3],
        "age": [30, 41, 52, 63, 74],
    }
    dataset, models = score(columns, scores="a", predictions="b", fold="part", unanswered="drop")
    assert (dataset.rows.tolist(), dataset.roles.folds.tolist()) == ([0, 4], ["1", "3"])
    assert models["a"].scores[:, 1].tolist() == [0.9, 0.1]
    assert models["b"].rows.tolist() == [0, 1]
    assert dataset.features.to_dict("list") == {"age": [30, 74]}
    assert sum(repair.count for repair in dataset.notes.repairs) == 3


def test_fractional_predictions_of_ratings_are_regression():
    truth = [1, 2, 3] * 3
    dataset, models = score({"y": truth, "m": np.add(truth, 0.25)}, predictions="m")
    assert dataset.target.problem == "regression"
    assert set(models["m"].prediction - models["m"].truth) == {0.25}
    assert score({"y": truth, "m": truth}, predictions="m")[0].target.problem == "multiclass"


SPREAD = {"y": ["cat", "cow", "cub"], "p_cow": [0.2, 0.7, 0.33], "p_cat": [0.7, 0.2, 0.33]}
SPREAD |= {"p_cub": [0.1, 0.1, 0.33], "price": [5, 6, 8]}


@pytest.mark.parametrize("given", ["p_cow,p_cub,p_cat", "p_", "p"])
def test_probabilities_follow_their_labels_not_their_order(given):
    _, models = score(SPREAD, probabilities=given)
    np.testing.assert_allclose(models["p"].scores, [[0.7, 0.2, 0.1], [0.2, 0.7, 0.1], [1 / 3] * 3])
    assert models["p"].prediction.tolist() == [0, 1, 0]


def test_probabilities_of_two_models_and_of_a_class_that_is_never_true():
    columns = {"y": [0, 1], "a:0": [0.5, 0], "a:1": [0.25, 1], "a:2": [0.25, 0]}
    dataset, models = score(columns | {"b:0": [1, 0], "b:1": [0, 1]}, probabilities="a:,b:")
    assert dataset.target.classes == ("0", "1", "2")
    assert models["a"].scores[0].tolist() == [0.5, 0.25, 0.25]
    assert models["b"].scores.tolist() == [[1, 0, 0], [0, 1, 0]]


@pytest.mark.parametrize(
    ("columns", "keys", "cause"),
    [
        ({"y": [0, 1]}, {}, "--scores"),
        ({"y": [0, 1], "baseline": [0, 1]}, {"scores": "baseline"}, "built-in baseline"),
        ({"y": [0, 1]}, {"predictions": "y"}, "is the truth"),
        ({"y": [0, 1], "m": [0, 1]}, {"scores": "m", "predictions": "m"}, "twice"),
        ({"y": [0, 1], "m": ["a", "b"]}, {"scores": "m"}, "should hold numbers"),
        ({"y": [0, 1], "m": [0.2, 0.7]}, {"predictions": "m"}, "--scores"),
        ({"y": [1, 2], "m": [0, 1]}, {"predictions": "m"}, "never holds"),
        ({"y": list("abc"), "m": [0, 1, 2]}, {"predictions": "m"}, "never holds"),
        ({"y": list("abc"), "m": [0.1, 1, 2]}, {"scores": "m"}, "two classes"),
        ({"y": [0.5, 1.5, 2], "m": [0.1, 1, 2]}, {"scores": "m"}, "need classes"),
        (SPREAD | {"p_cub": [0.1, 0.5, 0.3]}, {"probabilities": "p_"}, "1.4 at position 1"),
        (SPREAD, {"probabilities": "p_cat,p_cow"}, "do not name the classes"),
        (SPREAD, {"probabilities": "q_"}, "no column 'q_cat'"),
    ],
)
def test_bad_input(columns, keys, cause):
    with pytest.raises(InputError, match=cause):
        score(columns, **keys)


def test_yardstick_example(shared):
    keys = {"truth": "truth", "probabilities": "Class2,Class1", "predictions": "predicted"}
    dataset = steps.load(build_score_spec(shared / "published" / "two_class_example.csv", keys))
    models = dataset.row_sets["labelled"].logged
    assert np.mean(models["predicted"].prediction == dataset.y) == 0.838
    auc = roc_auc_score(dataset.y == 0, models["model"].scores[:, 0])
    assert auc == pytest.approx(0.939313857389967)
