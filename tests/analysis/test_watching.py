"""Champions, own baselines, periods, drift, and rows with no label yet."""

import numpy as np
import pandas as pd
import pytest
from scipy import special
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import evalcore
from evalcore import InputError
from evalcore.analysis.experiment import from_fits
from evalcore.pipeline import steps
from evalcore.report.markdown import summary_text
from evalcore.report.plain import headline
from evalcore.results.summary import rank_experiment
from evalcore.spec.loading import FRAME, build_score_spec
from evalcore.tables.cells.frames import Frames
from tests import samples


def logged(rows=2000, seed=0, mean=0.0, sure=1.0):
    """`p` is the true probability, made `sure` times as bold."""
    rng = np.random.default_rng(seed)
    x = rng.normal(mean, 1, rows)
    y = np.where(rng.random(rows) < special.expit(2 * x), "yes", "no")
    return pd.DataFrame(
        {"x": x, "z": rng.normal(size=rows), "p": special.expit(2 * sure * x), "y": y}
    )


LIVE = {"live": {"column": "p"}}


@pytest.mark.parametrize(
    ("noise", "keys", "action", "title"),
    [
        (0.0, {}, "keep", "Keep live"),
        (1.0, {}, "replace", "Replace live with linear"),
        (1.0, {"margin": 0.3}, "keep", "Keep live"),
        (1.0, {"test_size": 800, "folds": 3}, "replace", "Replace live with linear"),
    ],
)
def test_a_champion_stays_until_it_is_clearly_beaten(run, noise, keys, action, title):
    frame = logged()
    frame["p"] = special.expit(2 * (frame.x + noise * frame.z))
    result = run(frame, models=LIVE | {"linear": None}, champion="live", **keys).result
    assert (result.verdict.action, headline(result)) == (action, title)
    assert result.verdict.text.startswith(title) and "p" not in result.data.features


def test_a_challenger_that_leads_by_luck_does_not_replace_it():
    choices = []
    for seed in range(40):
        frame, rng = logged(300, seed), np.random.default_rng(seed + 100)
        frame = frame.assign(**{name: frame.x + rng.normal(size=300) for name in "abcd"})
        spec = build_score_spec(FRAME, {"truth": "y", "scores": "a,b,c,d", "champion": "a"})
        experiment = from_fits(steps.split(spec, steps.load(spec, Frames(frame))), [])
        choices.append(rank_experiment(experiment, ranking_only=True).choice)
    assert choices.count("a") >= 38


def weekly(days=210, series=("a",)):
    rng, day = np.random.default_rng(0), np.arange(days)
    frames = [
        pd.DataFrame({"day": pd.date_range("2025-01-01", periods=days), "shop": shop}).assign(
            x=(x := rng.normal(size=days)), y=10.0 * (day % 7) + x + 100 * at
        )
        for at, shop in enumerate(series)
    ]
    return pd.concat(frames, ignore_index=True)


def test_a_forecast_must_beat_the_same_day_last_week(run):
    frame = weekly().assign(weekday=lambda f: f.day.dt.day_of_week)
    keys = {
        "time": "day",
        "drop": ["shop"],
        "mute": ["target_leak"],
        "test_size": 14,
        "models": {
            "m": {"estimator": "forest", "features": ["weekday"], "params": {"n_estimators": 5}},
            "linear": None,
        },
    }
    assert run(frame, **keys).result.choice
    evaluation = run(frame.assign(y=frame.y + np.arange(210) / 5), baseline={"lag": 7}, **keys)
    naive = evaluation.predictions().query("model == 'baseline' and part == 'test'")
    assert naive.row.tolist() == list(range(196, 210))
    assert naive.prediction.tolist() == pytest.approx(
        (frame.y + np.arange(210) / 5)[189:203].tolist()
    )
    assert evaluation.result.choice is None
    assert "7 times earlier gives" in evaluation.verdict and "guessing" not in evaluation.verdict


def test_a_lag_keeps_series_apart_and_skips_rows_that_have_no_earlier_value():
    frame = weekly(30, "ab").sample(frac=1, random_state=0).assign(said=lambda f: f.y + 1)
    keys = {"predictions": "said", "time": "day"}
    with pytest.raises(InputError, match="`series`"):
        evalcore.score(frame, "y", baseline={"lag": 7}, **keys)
    result = evalcore.score(frame, "y", baseline={"lag": 7, "within": "shop"}, **keys).result
    misses = frame.sort_values("day").groupby("shop").y.diff(7).abs()
    assert result.models["baseline"].metrics["mae"].value == pytest.approx(misses.mean())
    assert "14 rows with no prediction from the baseline" in result.method.reason


def test_a_column_may_be_the_baseline(run):
    frame = samples.numbers().assign(last_year=lambda f: f.y + 0.1)
    result = run(frame, drop=["last_year"], baseline={"column": "last_year"}, folds=3).result
    assert result.models["baseline"].metrics["rmse"].value == pytest.approx(0.1)
    assert result.choice is None and result.models["linear"].fit == "good"


@pytest.mark.parametrize("keys", [{}, {"id": "key"}, {"validation_size": 0.2}])
def test_a_whole_test_size_counts_rows(run, keys):
    frame = samples.classes().assign(key=[f"r{i}" for i in range(200)])
    tested = run(frame, test_size=37, **keys).predictions().query("part == 'test'")
    assert tested.row.nunique() == 37
    with pytest.raises(InputError, match="the table has 200"):
        run(frame, test_size=200, **keys)


def test_each_month_is_scored_as_scikit_learn_scores_it():
    frame = logged(900).assign(day=pd.date_range("2025-01-01", periods=90).repeat(10))
    frame = frame.sample(frac=1, random_state=0)
    periods = evalcore.score(frame, "y", scores="p", time="day", by="month").result.periods
    assert [(p.period, p.rows) for p in periods] == [
        ("2025-01", 310),
        ("2025-02", 280),
        ("2025-03", 310),
    ]
    for period, (_, rows) in zip(periods, frame.groupby(frame.day.dt.month), strict=True):
        score = period.models["p"]["roc_auc"]
        assert score.low < score.value == pytest.approx(metrics.roc_auc_score(rows.y, rows.p))


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"by": "month"}, "needs a column of dates"),
        ({"by": "month", "time": "x"}, "holds no dates"),
        ({"by": "fortnight"}, "is no period"),
        ({"by": 2}, "the limit is 400"),
        ({"champion": "q"}, "champion 'q'"),
        ({"gates": [{"max_shift": 0.1}]}, "reference_data"),
    ],
)
def test_keys_that_cannot_work_are_refused(keys, said):
    with pytest.raises(InputError, match=said):
        evalcore.score(logged(), "y", scores="p", **keys)


@pytest.mark.parametrize("sure", [0.4, 1, 3])
def test_an_estimate_follows_a_shift_of_the_features(run, sure):
    old, new = logged(5000, sure=sure), logged(5000, 1, mean=1.5, sure=sure)
    result = run(pd.concat([old, new.assign(y=None)]), models=LIVE).result
    assert result.data.rows == 5000
    [waiting] = result.periods
    estimate, truth = (
        waiting.estimated["live"]["accuracy"],
        ((new.p >= 0.5) == (new.y == "yes")).mean(),
    )
    assert abs(truth - result.models["live"].metrics["accuracy"].value) > 0.08
    assert estimate.low < truth < estimate.high and abs(estimate.value - truth) < 0.02
    assert "an estimate" in estimate.reason and not waiting.models
    assert "- Estimate: " in summary_text(result)


@pytest.mark.parametrize(("mean", "passed"), [(0, True), (0.8, False)])
def test_a_night_with_no_label_at_all_still_gives_drift_and_a_report(run, tmp_path, mean, passed):
    old, new = logged(), logged(1000, 1, mean).drop(columns=["y", "p"])
    model = LogisticRegression().fit(old[["x", "z"]], old.y)
    keys = {"models": {"live": {"fitted": model}}, "gates": [{"max_shift": 0.2}]}
    evaluation = run(new, reference_data=old, **keys)
    result, drift = evaluation.result, {s.column: s.distance for s in evaluation.result.drift}
    # Two normal curves 0.8 apart differ most halfway between them.
    assert drift["x"] == pytest.approx(2 * special.ndtr(mean / 2) - 1, abs=0.04)
    assert drift["z"] < 0.06 and (drift["predictions of live"] < 0.06) is passed
    assert (result.verdict.decision, result.exit_status) == ("no_score", 0 if passed else 3)
    assert "is estimated at" in result.verdict.text
    assert result.models["live"].metrics["roc_auc"].value is None
    if not passed:
        assert "FAILED" in (evaluation.save(tmp_path) / "summary.md").read_text("utf-8")


def test_a_score_gate_fails_while_there_are_no_labels(run):
    old = logged()
    result = run(old.assign(y=None), models=LIVE, reference_data=old, gates=[{"min": 0.5}]).result
    assert result.exit_status == 3 and "no row has a label yet" in result.gates[0].message


def test_a_small_batch_does_not_fail_by_its_own_luck(run):
    keys = {"models": LIVE, "reference_data": logged(), "gates": [{"max_shift": 0.05}]}
    assert not any(run(logged(60, seed), **keys).result.exit_status for seed in range(1, 6))


def test_an_estimate_allows_for_a_part_that_the_model_is_worse_in():
    random = np.random.default_rng(0)
    rural = random.random(10_000) < np.repeat([0.2, 0.8], 5_000)
    said = random.choice([0.15, 0.85], 10_000)
    y = random.random(10_000) < np.where(rural, 0.5, said)
    frame = pd.DataFrame({"x": random.normal(size=10_000), "y": y.astype(float)})
    frame["p"] = np.where(rural, 0.85, said)
    frame["lost"] = y * 100.0  # known only with the label
    truth = np.mean((frame.p > 0.5)[5_000:] == y[5_000:])
    frame.loc[5_000:, ["y", "lost"]] = np.nan, 0.0

    def estimate(table):
        result = evalcore.score(table, "y", scores=["p"]).result
        return result.periods[-1].estimated["p"]["accuracy"].value

    assert abs(estimate(frame.assign(rural=rural)) - truth) < 0.04 < abs(estimate(frame) - truth)


def test_real_drift_shows_as_decay_and_recovery(run, shared):
    frame = pd.read_csv(shared / "data" / "elec.csv.gz")
    old, new = frame[:8640], frame[8640:]
    model = LogisticRegression(max_iter=1000).fit(old.drop(columns="class"), old["class"])
    result = run(new, target="class", models={"live": {"fitted": model}}, by=4320).result
    found = [period.models["live"]["roc_auc"].value for period in result.periods]
    blocks = [new[start : start + 4320] for start in range(0, len(new), 4320)]
    chances = [model.predict_proba(block.drop(columns="class"))[:, 1] for block in blocks]
    assert found == pytest.approx(
        [metrics.roc_auc_score(b["class"], p) for b, p in zip(blocks, chances, strict=True)]
    )
    worst = int(np.argmin(found))
    assert found[worst] < 0.75 and max(found[:worst]) > 0.85 and max(found[worst:]) > 0.85


def test_users_text_stays_text_in_the_summary():
    name = "<b>@all</b>|[x](http://a.b) #1"
    text = summary_text(
        evalcore.score(logged(200).rename(columns={"p": name}), "y", scores=[name]).result
    )
    assert r"\<b\>\@" + "\u2060" + r"all\</b\>\|\[x\](http\://a.b) \#1" in text and name not in text
