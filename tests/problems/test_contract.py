"""What every kind of problem must do. A new kind adds a table here, and gets these tests."""

import pickle
from importlib import import_module

import numpy as np
import pandas as pd
import pytest

from evalcore.core.errors import InputError
from evalcore.core.messages import Message
from evalcore.core.predictions import BASELINE, Predictions
from evalcore.core.seam.problem import PARTS
from evalcore.core.seam.registry import PROBLEMS
from evalcore.formats.result import DataSummary
from evalcore.formats.scores import ModelResult
from evalcore.metrics.intervals import COVERAGE
from evalcore.metrics.scoring import measure
from evalcore.results.figure_tables.rows import worst_rows
from evalcore.store.runs import open_run
from tests import samples
from tests.problems.forecasting.panels import panel
from tests.problems.test_a_new_kind import BEARING, winds
from tests.problems.test_multilabel import songs, with_tags


def lives(rows):
    frame = samples.numbers(rows, noise=2)
    return frame.assign(y=frame.y - frame.y.min(), died=frame.index % 5 > 0)


TABLES = {
    "binary": lambda: samples.classes(160, gap=2),
    "multiclass": lambda: samples.classes(160, (0.3, 0.3, 0.4), gap=3),
    "regression": lambda: samples.numbers(160, noise=2),
    "multilabel": lambda: with_tags(songs(160, seed=1)),
    "survival": lambda: lives(160),
    "ranking": lambda: samples.numbers(160, noise=1).assign(
        y=lambda own: own.y.rank() // 16, query=np.arange(160) // 4 * 2 + np.arange(160) % 2
    ),
    "forecast": lambda: panel(40, 4),
    "bearing": lambda: winds(160),
}
KEYS = {
    "forecast": {"time": "t", "series": "shop", "horizon": 4, "known": "promotion"},
    "ranking": {"rank_within": "query"},
    "survival": {"event": "died"},
}  # that a kind cannot do without


@pytest.fixture(scope="module", params=[*PROBLEMS.values(), BEARING], ids=lambda kind: kind.name)
def kind(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(PROBLEMS, request.param.name, request.param)
        yield request.param


@pytest.fixture(scope="module")
def evaluate(run, kind):
    defaults = {n: own for n, own in kind.learning.short_names().items() if own.default}
    simplest = (
        "linear" if "linear" in defaults else min(defaults, key=lambda n: defaults[n].complexity)
    )

    def evaluate(frame=None, **keys):
        frame = TABLES[kind.name]() if frame is None else frame
        keys |= KEYS.get(kind.name, {})
        return run(frame, problem=kind.name, models=[simplest], folds=3, repeats=1, **keys)

    return evaluate


@pytest.fixture(scope="module")
def evaluation(evaluate):
    return evaluate(save_model=True)


@pytest.fixture(scope="module")
def tested(evaluation):
    return evaluation.experiment.reported.models[evaluation.result.choice].pooled


@pytest.mark.parametrize("part", PARTS)
def test_it_has_every_part(kind, part):
    base = getattr(import_module(f"evalcore.core.seam.{part}"), part.title())
    assert isinstance(getattr(kind, part), base)


def test_it_features_its_own_metrics_and_has_a_baseline(kind):
    scoring = kind.scoring
    assert scoring.featured.ranking and BASELINE in kind.learning.short_names()
    assert {name for names in scoring.featured for name in names} <= {*scoring.metrics, COVERAGE}
    assert all(isinstance(metric.label, Message) for metric in scoring.metrics.values())


def test_a_model_that_learns_beats_its_baseline_and_noise_does_not(evaluation, evaluate, kind):
    assert evaluation.result.data.problem == kind.name
    assert evaluation.result.verdict.beats_baseline
    frame = TABLES[kind.name]()
    noise = frame.assign(y=np.random.default_rng(0).permutation(frame.y.to_numpy(copy=True)))
    assert not evaluate(noise).result.verdict.beats_baseline


def test_every_score_lies_in_its_range_or_has_a_reason(evaluation):
    for model in evaluation.result.models.values():
        for name, score in model.metrics.items():
            least, most = evaluation.experiment.measures.named(name).bounds
            values = [own for own in (score.low, score.value, score.high) if own is not None]
            assert values == sorted(values) and all(least <= own <= most for own in values)
            assert score.value is not None or score.reason


def test_a_row_that_is_drawn_twice_counts_as_two_rows(evaluation, tested):
    metrics, times = evaluation.experiment.measures.metrics, 1 + np.arange(len(tested)) % 3
    repeated = tested.take(np.repeat(np.arange(len(tested)), times))
    np.testing.assert_allclose(
        measure(metrics, tested, [1.0 * times[None]]), measure(metrics, repeated)
    )


def test_the_truth_has_no_loss_and_only_a_loss_makes_a_row_the_worst(kind, evaluation, tested):
    losses = kind.scoring.row_loss(tested)
    assert bool(worst_rows(evaluation.experiment.dataset, tested)) == (losses is not None)
    if losses is None:
        assert not evaluation.details.worst
        return
    assert losses.shape == (len(tested),) and losses.min() >= 0 and losses.max() > 0
    right = Predictions(tested.target, tested.rows, tested.truth).with_prediction(tested.truth)
    assert not kind.scoring.row_loss(right).any()


def test_groups_stay_whole_and_weights_and_segments_are_taken(evaluate, kind):
    frame = TABLES[kind.name]()
    frame = frame.assign(who=frame.index // 4, w=1 + frame.index % 3, side=["l", "r"] * 80)
    if "series" in KEYS.get(kind.name, {}):
        with pytest.raises(InputError, match=r"takes no `group`.*`series`"):
            evaluate(frame, group="who")  # its series are on both sides of every split
        return
    found = evaluate(frame, group="who", weight="w", segments="side")
    splits = found.predictions().join(frame.who).groupby("who").split.nunique()
    assert set(splits) == {1} and found.result.verdict.beats_baseline
    assert [segment.level for segment in found.result.segments] == ["l", "r"]


@pytest.mark.slow
def test_its_run_is_stored_drawn_and_opened_again(evaluation, kind, tmp_path):
    folder = evaluation.save(tmp_path)
    result, _ = open_run(folder)
    assert result.verdict == evaluation.result.verdict
    assert kind.presenting.target_in_brief(result.data) in (folder / "report.html").read_text(
        "utf-8"
    )
    stored, frame = pd.read_parquet(folder / "predictions.parquet"), TABLES[kind.name]()
    np.testing.assert_array_equal(stored.truth, frame.y[stored.row])
    if "horizon" in KEYS.get(kind.name, {}):
        frame = frame.drop(columns="y").assign(t=frame.t + pd.Timedelta(days=4))
    assert len(pickle.loads((folder / "model.pkl").read_bytes()).predict(frame)) == len(frame)


def test_it_fills_only_fields_that_are_stored(evaluation, kind):
    experiment, examining = evaluation.experiment, kind.examining
    assert set(examining.data_entries(experiment.dataset)) <= set(DataSummary.model_fields)
    assert set(examining.model_entries(experiment, BASELINE)) <= set(ModelResult.model_fields)
