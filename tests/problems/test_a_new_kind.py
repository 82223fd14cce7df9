"""A kind of problem that no other file knows of: compass bearings, where 359 is beside 1."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

from evalcore.analysis.row_tables import keys_table, stored_context
from evalcore.checks.facts import Check
from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.predictions import BASELINE, PREDICTIONS
from evalcore.core.seam.drawing import Drawing
from evalcore.core.seam.examining import Examining
from evalcore.core.seam.learning import Coding, Learning, ShortName
from evalcore.core.seam.presenting import Presenting
from evalcore.core.seam.problem import Problem
from evalcore.core.seam.reading import Reading, Truth
from evalcore.core.seam.registry import PROBLEMS
from evalcore.core.seam.scoring import Featured, Scoring
from evalcore.core.seam.splitting import Splitting
from evalcore.core.target import Target
from evalcore.metrics.metric import Metric, by_name
from evalcore.tables.columns.source import as_numbers


def as_arrows(degrees):
    return np.column_stack([np.sin(np.radians(degrees)), np.cos(np.radians(degrees))])


def outputs_of(arrows):
    """With an output of the kind's own: the arrow is short where the model is unsure."""
    east, north = np.transpose(arrows)
    return {PREDICTIONS: np.degrees(np.arctan2(east, north)) % 360, "length": np.hypot(east, north)}


def degrees_off(predictions):
    return np.abs((predictions.truth - predictions.prediction + 180) % 360 - 180)


class BearingReading(Reading):
    def truth(self, draft, clues):
        return as_numbers(draft.source(draft.target), insist=True).values % 360

    def target(self, draft, clues, logged):
        return Truth(Target(draft.target, "bearing"), draft.truth)


class BearingSplitting(Splitting):
    def strata(self, y, unit_of_row, parts):
        return np.zeros(unit_of_row.max() + 1, int)

    def why_untrainable(self, y):
        return None


class AsArrows(Coding):
    def for_fit(self, target, y, present):
        return as_arrows(y)


class BearingLearning(Learning):
    def short_names(self, loss=None):
        return {
            BASELINE: ShortName("sklearn.dummy.DummyRegressor"),
            "arrows": ShortName("sklearn.linear_model.Ridge", complexity=1, default=True),
        }

    def coding(self, estimator, grid, target, raw):
        return AsArrows(written=False)

    def outputs(self, predictor, inputs, count):
        return outputs_of(predictor.ask("predict", inputs))


class BearingScoring(Scoring):
    metrics = by_name(
        Metric(
            "degrees_off",
            say("degrees off"),
            lambda sample: sample.mean(degrees_off(sample.predictions)),
            higher_is_better=False,
            bounds=(0.0, 180.0),
            shape="loss",
        ),
        Metric(
            "sureness",
            say("sureness"),
            lambda sample: sample.mean(sample.predictions.outputs["length"]),
            needs=("length",),
            neutral=True,
        ),
    )
    featured = Featured(ranking=("degrees_off",), on_the_page=("sureness",))

    def baseline(self, metric, tested):
        def usual_bearing(train, test):
            arrow = np.average(as_arrows(train.truth), axis=0, weights=train.weights)
            return outputs_of(np.tile(arrow, (len(test), 1)))

        return usual_bearing

    def row_loss(self, predictions):
        return degrees_off(predictions)


def crosses_north(facts):
    if np.ptp(facts.dataset.y) > 350:
        yield Finding("crosses_north", "info", (), say("Some lie either side."), say("No harm."))


class BearingExamining(Examining):
    checks = (Check(("crosses_north",), crosses_north),)

    def readable(self, target, values):
        return pd.Series(values)


class BearingPresenting(Presenting):
    def target_in_brief(self, data):
        return say("a compass bearing")

    def target_in_full(self, data):
        return say("{target}, a compass bearing", target=data.target)


BEARING = Problem(
    "bearing",
    {
        "reading": BearingReading,
        "splitting": BearingSplitting,
        "learning": BearingLearning,
        "scoring": BearingScoring,
        "examining": BearingExamining,
        "drawing": Drawing,
        "presenting": BearingPresenting,
    },
)


def winds(rows=200, seed=0):
    random = np.random.default_rng(seed)
    y = random.uniform(0, 360, rows)
    east, north = (as_arrows(y) + random.normal(0, 0.2, (rows, 2))).T
    return pd.DataFrame({"east": east, "north": north, "y": y.round(1)})


@pytest.fixture
def evaluation(monkeypatch, run, tmp_path):
    monkeypatch.setitem(PROBLEMS, "bearing", BEARING)
    winds().to_csv(table := tmp_path / "winds.csv", index=False)
    gates = [{"metric": "degrees_off", "max": 15}]
    return run(table, target="y", problem="bearing", folds=4, save_model=True, gates=gates)


def test_it_runs_from_table_to_report(evaluation, tmp_path):
    folder = evaluation.save(tmp_path / "reports")
    result = json.loads((folder / "result.json").read_text("utf-8"))
    assert (result["verdict"]["recommended"], list(result["models"])) == (
        "arrows",
        ["arrows", BASELINE],
    )
    # Noise of 0.2 across an arrow of length 1 turns it by 0.2 radians, and by 0.16 on average.
    off = {name: own["metrics"]["degrees_off"] for name, own in result["models"].items()}
    assert off["arrows"]["low"] < np.degrees(0.16) < off["arrows"]["high"]
    assert off[BASELINE]["value"] == pytest.approx(90, abs=10)
    assert result["models"]["arrows"]["metrics"]["sureness"]["value"] > 0.9
    assert result["gates"][0]["passed"]

    page = (folder / "report.html").read_text("utf-8")
    assert "a compass bearing" in page and "Some lie either side." in page
    assert (folder / "figures" / "scores.png").is_file()
    model = pickle.loads((folder / "model.pkl").read_bytes())
    assert model.predict(pd.DataFrame({"east": [-1.0], "north": [0.0]})) == pytest.approx(
        270, abs=5
    )


def test_what_does_not_apply_to_it_does_not_look_as_if_it_passed(evaluation):
    assert "imbalance" in evaluation.result.not_applicable
    assert "no_better_than_baseline" not in evaluation.result.not_applicable


class GustReading(BearingReading):
    def context(self, draft, labelled):
        gust = draft.take_for("gust", "gust", say("the gust column"))
        return {"gusts": as_numbers(draft.source(gust)).values}


def test_a_column_that_it_takes_is_no_feature_and_is_stored_for_later_runs(
    monkeypatch, run, tmp_path
):
    monkeypatch.setitem(
        PROBLEMS, "bearing", Problem("bearing", {**BEARING.parts, "reading": GustReading})
    )
    found = run(
        winds().assign(gust=np.arange(200) % 7), problem="bearing", models="arrows", folds=3
    )
    assert list(found.result.data.features) == ["east", "north"]
    assert found.result.data.dropped == {"gust": "the gust column"}
    context, keys = found.experiment.dataset.context, keys_table(found.experiment.reported)
    np.testing.assert_array_equal(stored_context(keys, context)["gusts"], np.arange(200) % 7)
    assert stored_context(keys, {}) is None
