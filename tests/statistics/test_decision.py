"""One decision, what it can cost, and the fits that are spent on it."""

import math
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

import evalcore
from evalcore.checks.registry import finding_codes
from evalcore.core.messages import say
from evalcore.core.wording import sentences
from evalcore.report import plain
from evalcore.report.run import summary_html
from evalcore.statistics.classical import dunnett
from evalcore.verdict import decision
from evalcore.verdict.text import first_sentence, in_words
from tests import samples


class FailsOnAllRows(LogisticRegression):
    def fit(self, X, y):
        if len(y) == 200:
            raise MemoryError("too big")
        return super().fit(X, y)


def guesses(rows, **wrong):
    """Columns of answers that are wrong on the given rows."""
    y = np.arange(rows) % 2
    columns = {name: np.where(np.isin(range(rows), bad), 1 - y, y) for name, bad in wrong.items()}
    table = pd.DataFrame(columns).assign(y=y)
    return evalcore.score(table, "y", predictions=list(wrong), metric="accuracy").result


@pytest.mark.parametrize(
    ("rivals", "freedom", "table"),
    [(1, math.inf, 1.645), (2, math.inf, 1.92), (5, math.inf, 2.23), (2, 10, 2.15), (4, 20, 2.30)],
)
def test_dunnetts_one_sided_points_are_the_published_ones(rivals, freedom, table):
    cautious = 0.006 if freedom == math.inf else 0.025  # a t at the normal's level errs upwards
    assert table - 0.006 < dunnett(rivals, freedom) < table + cautious


def test_the_cost_of_the_choice_worked_out_on_paper():
    # 30 rows favour a and 20 favour b: a lead of 0.01, with a standard error of sqrt(49.9) / 1000.
    verdict = guesses(1000, a=range(100), b=range(20, 130)).verdict
    assert verdict.max_regret == pytest.approx(-0.01 + 1.645 * 49.9**0.5 / 1000, abs=2e-4)
    assert (verdict.recommended, verdict.clear) == ("a", False)
    assert "b could be at most 0.002 better in accuracy" in verdict.text


def test_equal_models_are_called_equal_and_a_tiny_lead_tiny():
    equal = guesses(2000, a=range(200), b=range(10, 211)).verdict
    assert "it is as good as" in equal.text and not equal.clear
    tiny = guesses(2000, a=range(200), b=range(212)).verdict
    assert "real but tiny" in tiny.text and tiny.clear and tiny.max_regret == 0


def test_the_first_screen_counts_the_users_own_rows():
    text = guesses(1000, a=range(100)).verdict.text
    assert "caught 450 of the 500 '1' rows, and wrongly flagged 50 of the 500 others" in text


@pytest.mark.slow
class TestAddedRepeats:
    CLOSE = {
        "a": {"estimator": "linear", "features": "x0"},
        "b": {"estimator": "linear", "features": "x1"},
    }

    def test_they_are_added_while_the_choice_is_open_and_equal_the_same_repeats_asked_for(
        self, run
    ):
        frame = samples.classes(2100)
        added, asked = (run(frame, models=self.CLOSE, **k).result for k in ({}, {"repeats": 5}))
        assert added.method.repeats == 5 and "Repeats were added" in added.method.reason
        assert added.fits.computed == asked.fits.computed
        assert added.comparisons == asked.comparisons
        assert added.method.fingerprint == asked.method.fingerprint

    def test_a_clear_choice_takes_one_pass(self, run):
        result = run(samples.numbers(2100), models=["linear", "tree"]).result
        assert result.verdict.clear and result.method.splits == 10

    def test_a_lead_that_is_barely_clear_is_looked_at_again(self, run):
        frame, keys = samples.classes(2100, seed=44), {"models": self.CLOSE}
        once, again = (run(frame, **keys, **k).result for k in ({"repeats": 1}, {}))
        assert once.verdict.clear and not again.verdict.clear and again.method.repeats > 1

    @pytest.mark.parametrize("keys", [{"repeats": 1}, {"method": "kfold"}, {"folds": 10}])
    def test_what_the_user_set_stands(self, run, keys):
        assert run(samples.classes(2100), models=self.CLOSE, **keys).result.method.splits == 10


def test_a_failed_refit_keeps_the_decision_and_gives_its_own_error(run):
    result = run(samples.classes(), models={"m": FailsOnAllRows()}, folds=5, save_model=True).result
    assert plain.headline(result) == "Recommended, with doubts: m"
    assert result.verdict.text.startswith("Choose m") and "too big" in result.verdict.text


def test_the_verdict_is_worded_once_and_says_which_finding_it_cites(run, monkeypatch):
    worded = []
    monkeypatch.setattr(decision, "in_words", lambda *a: worded.append(a) or in_words(*a))
    result = run(samples.classes(), models={"m": FailsOnAllRows()}, folds=3, save_model=True).result
    assert len(worded) == 1
    assert [result.findings[at].code for at in result.verdict.cited] == ["refit_failed"]


def test_only_the_first_sentence_of_a_finding_is_cited():
    first = say("St. Mary's has 3.5 times the rows.")
    assert (
        first_sentence(sentences(sentences(first, say("So it counts more.")), say("No."))) == first
    )


def test_a_model_that_answered_few_rows_is_not_recommended_and_the_verdict_leads_with_that(run):
    frame = samples.classes(600, gap=4)
    frame["p"] = (1 / (1 + np.exp(frame.x0 - frame.x1))).where(frame.index < 150)
    keys = {"models": {"live": {"column": "p"}}, "champion": "live", "gates": [{"min": 0.7}]}
    verdict = run(frame, **keys).result.verdict
    assert verdict.text.startswith("live has no prediction for 450 test rows of 600.")
    assert (verdict.decision, verdict.recommended, verdict.action) == ("unproven", None, None)
    assert "keep" not in verdict.text.lower() and "expect" not in verdict.text
    assert run(frame, mute="unanswered", **keys).result.choice == "live"


@pytest.mark.parametrize(("skill", "choice"), [(0.0, None), (0.5, "p")])
def test_a_bad_latest_period_is_laid_on_the_model_and_not_on_the_scores(skill, choice):
    random, share = np.random.default_rng(0), np.repeat([1, skill], [1_000, 700])
    x, noise = random.normal(size=(2, 1_700))
    frame = pd.DataFrame({"p": share * x + np.sqrt(1 - share**2) * noise})
    frame["y"] = 1 * (x + random.normal(size=1_700) > 0)
    frame["day"] = pd.to_datetime(np.where(share == 1, "2025-01-01", "2025-02-01"))
    result = evalcore.score(frame, "y", scores="p", time="day", by="month").result
    assert result.choice == choice and result.distrust is None
    assert "latest period. In 2025-02" in result.verdict.text and "trust" not in result.verdict.text


def test_no_model_is_saved_where_none_should_ship(run):
    noise = run(samples.classes(gap=0), folds=5, save_model=True)
    assert noise.pickled_model is None and "not_saved" in samples.findings(noise)
    assert run(samples.classes(gap=3), folds=5, save_model=True).pickled_model


DESIGNS = [
    {"folds": 3},
    {"folds": 5, "test_size": 0.1},
    {"validation_size": 0.2},
    {"method": "holdout"},
    {"method": "bootstrap", "repeats": 8},
    {"method": "time_series"},
    {"group": "who", "repeats": 1},
]


@pytest.mark.slow
@settings(max_examples=60)
@given(
    rows=st.sampled_from([60, 200, 700]),
    signal=st.sampled_from([0, 0.5, 1, 3]),
    metric=st.sampled_from(["roc_auc", "f1", "log_loss", "rmse", "mae"]),
    models=st.sampled_from(["linear", "linear,tree", "tree,knn,linear"]),
    design=st.sampled_from(DESIGNS),
    seed=st.integers(0, 1000),
)
def test_headline_text_listing_and_keys_agree(run, rows, signal, metric, models, design, seed):
    frame = samples.classes(rows, gap=signal, seed=seed)
    if metric in ("rmse", "mae"):
        frame = samples.numbers(rows, noise=3 / (signal + 0.03), seed=seed)
    if "group" in design:
        frame = frame.assign(who=np.arange(rows) % (3 + seed % 9))
    found = run(frame, models=models, metric=metric, gates=[{"beats_baseline": True}], **design)
    result, verdict = found.result, found.result.verdict
    headline, text, name = plain.headline(result), verdict.text, verdict.recommended
    marked = [row[0] for row in plain.leaderboard(result) if "recommended" in row[-1]]
    serious = [finding.code for finding in result.findings if finding.severity == "serious"]
    wary = headline.startswith("Check before")
    assert wary == text.startswith(("Do not trust", "The run failed"))
    if verdict.decision in ("ship", "ship_with_doubts"):
        assert name != "baseline" and marked == [name]
        assert wary or headline.endswith(f": {name}")
        assert re.findall(r"[Cc]hoose (\w+)", text) == [name] and " ship" not in text.lower()
        assert plain.recommendation(result).split(",")[0] == name
        assert (wary or "doubts" in headline) == (verdict.decision != "ship") == bool(serious)
        assert verdict.beats_baseline or "not_confirmed" in serious
    else:
        assert (name, marked, verdict.beats_baseline) == ("baseline", [], False)
        assert wary or headline.startswith("No model")
        assert plain.recommendation(result).startswith("none")
        assert ("Ship none" if verdict.decision == "ship_none" else "Do not ship") in text
        assert "no_better_than_baseline" in serious and "hoose" not in text
    assert result.gates[0].passed == verdict.beats_baseline
    assert headline in summary_html(result)
    assert "clearly better" not in text or verdict.clear
    assert not verdict.clear or result.choice
    assert len(text.split()) <= 150
    assert not [
        code for code in (*finding_codes(), *result.metric_info) if "_" in code and code in text
    ]
