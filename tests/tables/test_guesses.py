"""What foldwise has to guess about logged predictions must not decide the verdict."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import evalcore
from evalcore.core.errors import InputError
from evalcore.pipeline import driver
from evalcore.report import publishing
from evalcore.spec.loading import build_score_spec
from tests import samples


def loans(labels=("paid", "late"), seed=0, shares=(0.65, 0.35)):
    """With scores for the first label."""
    frame = samples.classes(400, shares, gap=2, seed=seed, labels=list(labels))
    strong, weak = frame.x0 - frame.x1, frame.x0 + 2 * frame.x2
    return frame.assign(strong=1 / (1 + np.exp(-strong)), weak=1 / (1 + np.exp(-weak)))


def gone_bad(frame):
    return frame.assign(strong=1 - frame.strong)


def auc(evaluation):
    return evaluation.result.models["strong"].metrics["roc_auc"].value


@pytest.mark.parametrize("labels", [("paid", "late"), ("2", "1")])
def test_scores_that_run_against_a_guess_are_for_the_other_class(run, labels):
    frame = loans(labels)
    columns = {"strong": {"column": "strong"}, "weak": {"column": "weak"}}
    for found in (evalcore.score(frame, "y", scores="strong,weak"), run(frame, models=columns)):
        assert (found.result.choice, found.result.data.positive) == ("strong", labels[0])
        assert auc(found) == pytest.approx(
            metrics.roc_auc_score(frame.y == labels[0], frame.strong)
        )


@pytest.mark.parametrize(
    ("labels", "keys"),
    [
        (("0", "1"), {}),
        (("-1", "1"), {}),
        (("No", "Yes"), {}),
        (("paid", "late"), {"positive": "late"}),
    ],
)
def test_a_class_that_is_no_guess_stays(labels, keys):
    found = evalcore.score(loans(labels), "y", scores="strong", **keys)
    assert auc(found) < 0.2 and "reversed_scores" in samples.findings(found)


def test_noise_leaves_the_guess_and_models_that_disagree_put_it_in_doubt():
    frame = loans()
    assert evalcore.score(frame, "y", scores="x3").result.data.positive == "late"
    found = evalcore.score(frame.assign(weak=1 - frame.weak), "y", scores="strong,weak")
    assert found.result.data.positive == "late" and found.result.distrust.code == "reversed_scores"


@pytest.mark.parametrize("labels", [("paid", "late"), ("late", "paid")])
def test_the_reference_or_the_earliest_rows_show_that_a_model_went_bad(labels):
    shares = (0.65, 0.35) if labels[0] == "paid" else (0.35, 0.65)
    good, bad = loans(labels, shares=shares), gone_bad(loans(labels, 1, shares))
    assert auc(evalcore.score(bad, "y", scores="strong", reference_data=good)) < 0.2
    year = pd.concat([bad.assign(t=3), bad.assign(t=2), good.assign(t=1)])
    assert auc(evalcore.score(year, "y", scores="strong", time="t")) < 0.4


def test_a_model_that_goes_bad_overnight_is_not_turned_round(tmp_path, monkeypatch):
    monkeypatch.setattr(publishing, "write_report", lambda *_: None)
    monkeypatch.setattr(publishing, "write_listings", lambda *_: None)
    keys = {"truth": "y", "scores": "strong", "gates": [{"metric": "roc_auc", "min": 0.7}]}

    def night(frame):
        frame[["y", "strong"]].to_csv(table := tmp_path / "loans.csv", index=False)
        return driver.run(build_score_spec(str(table), keys), tmp_path / "out")

    assert night(loans()).gates_passed
    for seed in (1, 2):
        result = night(gone_bad(loans(seed=seed)))
        assert (result.data.positive, result.gates_passed) == ("paid", False)
    unaware = evalcore.score(str(tmp_path / "loans.csv"), **keys)
    with pytest.raises(InputError, match="may have gone bad"):
        unaware.save(tmp_path / "out")
    assert night(loans(seed=3)).gates_passed


def test_a_choice_that_rests_on_the_guess_says_so(run):
    frame = samples.classes(600, (0.55, 0.45), gap=2, labels=["cat", "dog"])
    models = {
        name: LogisticRegression(class_weight={"cat": weight, "dog": 1})
        for name, weight in (("bold", 0.2), ("shy", 5))
    }
    keys = {"models": models, "folds": 5, "metric": "precision"}
    assert "For 'cat', bold" in samples.findings(run(frame, **keys))["guessed_positive"].message
    for settled in ({"positive": "dog"}, {"metric": "accuracy"}):
        assert "guessed_positive" not in samples.findings(run(frame, **keys | settled))


@pytest.mark.parametrize(
    ("label", "keys", "metric"),
    [
        (0, {"positive": "1", "problem": "binary"}, "fpr"),
        (0, {}, "fpr"),
        ("paid", {"positive": "late"}, "fpr"),
        ("Yes", {}, "recall"),
        ("late", {"positive": "late"}, "recall"),
    ],
)
def test_a_night_with_one_class_is_scored(label, keys, metric):
    frame = pd.DataFrame({"y": label, "p": np.random.default_rng(0).random(100)})
    found = evalcore.score(frame, "y", scores="p", metric=metric, **keys).result.models["p"]
    assert found.metrics[metric].value == pytest.approx((frame.p >= 0.5).mean())
    assert found.metrics["roc_auc"].value is None


def test_a_rounding_error_leaves_probabilities_what_they_are():
    frame = loans((1, 0))
    frame.loc[:1, "strong"] = 1.0000001, -1e-9
    expected = metrics.brier_score_loss(frame.y, frame.strong.clip(0, 1))
    spread = frame.assign(p_1=frame.strong, p_0=1 - frame.strong)
    for keys, model in (({"scores": "strong"}, "strong"), ({"probabilities": "p_"}, "p")):
        found = evalcore.score(spread, "y", metric="brier", **keys).result
        assert found.models[model].metrics["brier"].value == pytest.approx(expected)
    tiny = evalcore.score(frame.assign(strong=(frame.strong - 0.5) * 1e-6), "y", scores="strong")
    assert auc(tiny) == pytest.approx(metrics.roc_auc_score(frame.y, frame.strong))
