"""Every model answers for every row."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import evalcore
from evalcore.core.errors import InputError
from evalcore.report.markdown import summary_text
from evalcore.report.run import summary_html
from tests import samples


def logged(rows=600, answered=40, seed=0):
    frame = samples.classes(rows, gap=2.5, seed=seed)
    chance = 1 / (1 + np.exp(frame.x0 - frame.x1))
    return frame.assign(p=chance.where(frame.index < answered))


def value(evaluation, model, metric):
    return evaluation.result.models[model].metrics[metric].value


def test_an_outage_fails_the_gate_that_its_few_answers_would_pass(run):
    frame = logged()
    keys = {"models": {"live": {"column": "p"}}, "gates": [{"metric": "roc_auc", "min": 0.7}]}
    now, dropped = run(frame, **keys), run(frame, **keys, unanswered="drop")
    assert (now.result.gates_passed, dropped.result.gates_passed) == (False, True)
    filled = metrics.roc_auc_score(frame.y, frame.p.fillna(0.4))
    alone = metrics.roc_auc_score(frame.y[:40], frame.p[:40])
    live = now.result.models["live"]
    assert value(now, "live", "roc_auc") == pytest.approx(filled)
    assert value(dropped, "live", "roc_auc") == pytest.approx(alone)
    assert live.where_answered["roc_auc"].value == pytest.approx(alone)
    assert (live.answered, live.threshold) == (pytest.approx(40 / 600), 0.5)
    assert all(worst.row < 40 for worst in now.details.worst)
    assert now.predictions().query("model == 'live'").answered.sum() == 40


def test_skipping_the_hard_rows_wins_nothing():
    rng = np.random.default_rng(0)
    truth, hard = rng.choice(list("abc"), 600, p=[0.4, 0.3, 0.3]), np.arange(600) % 3 == 0

    def said(right):
        return pd.Series(np.where(rng.random(600) < right, truth, rng.choice(list("abc"), 600)))

    frame = pd.DataFrame({"y": truth, "bert": said(0.8), "llm": said(0.95).mask(hard)})
    found = evalcore.score(frame, "y", predictions="bert,llm")
    filled = metrics.balanced_accuracy_score(truth, frame.llm.fillna("a"))
    alone = metrics.balanced_accuracy_score(truth[~hard], frame.llm[~hard])
    assert found.result.choice == "bert" and found.result.models["bert"].answered == 1
    assert value(found, "llm", "balanced_accuracy") == pytest.approx(filled)
    for shown in (summary_text(found.result), summary_html(found.result)):
        assert f"answered 67% of the rows, and scores {alone:.3f} on those" in shown
    assert (
        evalcore.score(frame, "y", predictions="bert,llm", unanswered="drop").result.choice == "llm"
    )


@given(st.integers(0, 100), st.floats(0.05, 0.9))
def test_a_missing_number_gets_the_best_constant_or_the_own_baseline(seed, share):
    frame = samples.numbers(60, seed=seed).assign(last=lambda rows: rows.y + rows.x2)
    frame["m"] = (10 + 2 * frame.x0).mask(frame.index < share * 60)
    keys, stand_in = (
        ({"baseline": {"column": "last"}}, frame["last"]) if seed % 2 else ({}, frame.y.mean())
    )
    found = evalcore.score(frame[["y", "m", "last"]], "y", predictions="m", **keys)
    expected = metrics.mean_absolute_error(frame.y, frame.m.fillna(stand_in))
    assert value(found, "m", "mae") == pytest.approx(expected)


def test_a_missing_rank_goes_in_the_middle():
    frame = logged(answered=400).assign(p=lambda rows: 300 + 500 * rows.p)
    expected = metrics.roc_auc_score(frame.y, frame.p.fillna(frame.p.median()))
    assert value(evalcore.score(frame, "y", scores="p"), "p", "roc_auc") == pytest.approx(expected)


def test_a_baseline_of_labels_lends_its_labels_and_no_false_certainty():
    frame = logged(answered=400).assign(rule=lambda rows: np.where(rows.x1 > 1, "yes", "no"))
    found = evalcore.score(frame, "y", scores="p", baseline={"column": "rule"})
    labels = frame.rule.mask(frame.p.notna(), np.where(frame.p >= 0.5, "yes", "no"))
    assert value(found, "p", "accuracy") == pytest.approx((labels == frame.y).mean())
    expected = metrics.log_loss(frame.y, frame.p.fillna(0.4))
    assert value(found, "p", "log_loss") == pytest.approx(expected)


@pytest.mark.parametrize(
    "keys", [{"folds": 3}, {"method": "bootstrap", "repeats": 10}, {"folds": 3, "test_size": 0.3}]
)
def test_trained_rivals_are_tested_on_every_row(run, keys):
    frame = logged(150, answered=100)
    both = run(frame, models={"linear": {}, "live": {"column": "p"}}, **keys)
    alone = run(frame.drop(columns="p"), **keys)
    assert value(both, "linear", "roc_auc") == value(alone, "linear", "roc_auc")
    assert 0.5 < both.result.models["live"].answered < 0.8
    assert 0.6 < value(both, "live", "roc_auc") < value(both, "linear", "roc_auc")


def test_a_column_with_no_prediction_is_refused():
    with pytest.raises(InputError, match="No test row has a prediction from p"):
        evalcore.score(logged(answered=0), "y", scores="p")
