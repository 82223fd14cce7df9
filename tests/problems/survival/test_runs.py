"""Tables of durations, from reading them to predicting with the saved model."""

import pickle

import numpy as np
import pandas as pd
import pytest

from evalcore.api import spec_and_frames
from evalcore.core.errors import InputError
from evalcore.history.pairing import paired_noise
from evalcore.store.runs import open_run
from evalcore.tables.assembly.loading import load_dataset
from tests.commands import invoke
from tests.samples import ROOT

TABLE = pd.read_csv(ROOT / "data" / "subscriptions.csv").head(300)
LOGGED = TABLE.assign(risk=TABLE.price / 10 - TABLE.trial_logins / 5 + (TABLE.plan == "monthly"))
THEIRS = {"theirs": {"column": "risk"}}
SEEN = TABLE.cancelled == "yes"


@pytest.fixture(scope="module")
def evaluate(run):
    def evaluate(frame=TABLE, **keys):
        trained = {} if "models" in keys else {"models": ["cox"], "folds": 3, "repeats": 1}
        return run(frame, **{"target": "days", "event": "cancelled"} | trained | keys)

    return evaluate


@pytest.fixture(scope="module")
def saved(evaluate, tmp_path_factory):
    evaluation = evaluate(times=[200, 400, 9_000], save_model=True)
    return evaluation, evaluation.save(tmp_path_factory.mktemp("reports"))


def test_folds_share_out_the_events_and_the_report_draws_them(saved):
    evaluation, folder = saved
    assert np.ptp([SEEN[split.test].sum() for split in evaluation.experiment.design.splits]) <= 1
    tables = evaluation.details.models["cox"]
    low, _, high = (curve.y[10] for curve in tables.survival_by_risk)
    assert low > high and [own.time for own in tables.calibration_at_times] == [200, 400]
    page = (folder / "report.html").read_text("utf-8")
    assert "survival by predicted risk" in page.lower() and "Calibration at each time" in page


@pytest.mark.parametrize("events", [9, 10])
def test_under_ten_events_are_too_few(evaluate, events):
    rows = LOGGED[~SEEN | (SEEN.cumsum() <= events)]
    found = {own.code: own.message for own in evaluate(rows, models=THEIRS).result.findings}
    assert ("only 9 rows" in found["rare_event"]) if events < 10 else "rare_event" not in found


def test_a_time_beyond_follow_up_is_undefined_and_says_why(saved):
    result = saved[0].result
    scores = result.models["cox"].metrics
    for score in (*result.at_times[-1].models["cox"].values(), scores["integrated_brier"]):
        assert score.value is None and "9000 is beyond follow-up" in score.reason
    assert result.at_times[0].models["cox"]["brier"].value and result.verdict.beats_baseline


def test_the_saved_model_its_pipeline_and_predict_agree(saved, tmp_path):
    rows = TABLE.drop(columns=["days", "cancelled"])
    rows.to_csv(tmp_path / "new.csv", index=False)
    invoke("predict", saved[1], tmp_path / "new.csv", "--to", tmp_path / "to.csv")
    written = pd.read_csv(tmp_path / "to.csv")
    assert [*written] == ["row", "prediction", "survival:200", "survival:400", "survival:9000"]
    assert written["survival:9000"].isna().all()
    assert written.prediction.corr(written["survival:400"], method="spearman") < -0.999
    for file in ("model.pkl", "pipeline.pkl"):
        model = pickle.loads((saved[1] / file).read_bytes())
        np.testing.assert_allclose(model.predict(rows), written.prediction, atol=1e-9)


def test_a_saved_model_is_scored_later_with_its_own_event_and_times(saved, run):
    later = pd.read_csv(ROOT / "data" / "subscriptions.csv").tail(200)
    result = run(later, target="days", models={"old": {"fitted": str(saved[1])}}).result
    assert (result.data.event, result.data.times) == ("cancelled", [200, 400, 9_000])
    assert result.at_times[1].leads["baseline"]["brier"].high < 0


def test_a_later_run_is_paired_with_the_stored_one(saved, evaluate):
    def noise(evaluation):
        experiment = evaluation.experiment
        last = open_run(saved[1])[0]
        metric = experiment.measures.named("concordance")
        return paired_noise(last, "cox", experiment.reported, "cox", metric).se

    alone = saved[0].result.models["cox"].metrics["concordance"]
    assert 0 < noise(evaluate(drop="trial_tickets")) < (alone.high - alone.low) / 4
    assert noise(saved[0]) == 0


def changed(column, row, value):
    return TABLE.assign(**{column: TABLE[column].mask(TABLE.index == row, value)})


@pytest.mark.parametrize(
    ("frame", "keys", "words"),
    [
        (changed("days", 3, -1), {}, "cannot be negative.*'-1' at position 3"),
        (changed("cancelled", 4, "maybe"), {}, "yes or no.*'maybe' at position 4"),
        (TABLE.assign(cancelled=1 + SEEN), {}, "holds '2'.*--positive"),
        (TABLE.assign(days=pd.to_timedelta(TABLE.days, "D")), {"times": [365]}, "is seconds"),
        (TABLE.assign(cancelled="no"), {}, "No row has the event"),
        (TABLE.assign(days=TABLE.days.where(SEEN)), {}, "without the event have no 'days'"),
        (TABLE.assign(censored=~SEEN), {"event": "censored"}, "may mean that there was no event"),
        (TABLE, {"event": None, "problem": "survival"}, "--event"),
        (TABLE, {"features": "price,cancelled"}, "no model may get it"),
        (TABLE, {"models": "sklearn.linear_model.Ridge"}, "cannot learn from censored rows"),
        (LOGGED, {"models": {"m": {"column": "risk", "survival": "s"}}}, "No column is named 's'"),
        (
            LOGGED.assign(s1=0.2, s2=0.4),
            {"models": {"m": {"column": "risk", "survival": "s"}}},
            "cannot rise with time",
        ),
        (
            LOGGED.assign(s1=80),
            {"models": {"m": {"column": "risk", "survival": "s"}}},
            "lies from 0 to 1",
        ),
    ],
)
def test_a_fault_is_refused(evaluate, frame, keys, words):
    with pytest.raises(InputError, match=words):
        evaluate(frame, **keys)


def test_positive_names_the_event_and_reversed_risks_are_found(evaluate):
    plain = evaluate(LOGGED, models=THEIRS).result
    frame = LOGGED.assign(cancelled=np.where(SEEN, "流失", "在网"), risk=-LOGGED.risk)
    turned = evaluate(frame, models=THEIRS, positive="流失").result
    values = [own.models["theirs"].metrics["concordance"].value for own in (plain, turned)]
    assert sum(values) == pytest.approx(1)
    assert not plain.findings and turned.findings[0].code == "reversed_scores"


def test_a_night_with_no_event_has_no_score_and_passes_no_gate(evaluate):
    result = evaluate(LOGGED.assign(cancelled="no"), models=THEIRS, gates=[{"min": 0.4}]).result
    assert result.metric == "concordance" and not result.gates[0].passed


def test_the_duration_in_another_unit_and_a_reason_for_leaving_are_leaks(evaluate):
    frame = TABLE.assign(weeks=TABLE.days // 7, refund=TABLE.price.where(SEEN))
    [leak] = [own for own in evaluate(frame).result.findings if own.code == "target_leak"]
    assert set(leak.columns) == {"weeks", "refund"}


@pytest.mark.parametrize(
    ("frame", "keys", "found"),
    [
        (TABLE, {"target": "days", "drop": "cancelled"}, True),
        (TABLE, {"target": "cancelled"}, True),
        (
            TABLE.rename(columns={"days": "生存时间", "cancelled": "状态"}),
            {"target": "生存时间"},
            True,
        ),
        (TABLE, {"target": "price"}, False),
        (TABLE.rename(columns={"days": "month"}), {"target": "cancelled"}, False),
        (TABLE.assign(time=TABLE.days, status=TABLE.plan), {"target": "status"}, False),
        (TABLE.assign(days=np.arange(300)), {"target": "cancelled"}, False),
        (TABLE.rename(columns={"cancelled": "default"}), {"target": "default"}, False),
    ],
)
def test_a_duration_with_its_event_is_noticed_in_a_plain_run(frame, keys, found):
    spec, frames = spec_and_frames(frame, keys)
    findings = load_dataset(spec, frames).notes.findings
    remedies = [own.remedy for own in findings if own.code == "censored_target"]
    assert ["`event`" in remedy for remedy in remedies] == [True] * found


def test_a_group_with_no_event_yet_is_not_drawn_as_certain(evaluate):
    frame = LOGGED.assign(days=LOGGED.days + 10, s5=1 - LOGGED.price / 1_000)
    details = evaluate(frame, models={"m": {"column": "risk", "survival": "s"}}).details
    [at] = details.models["m"].calibration_at_times
    assert at.curve.y == [0, 0, 0] and at.curve.high == pytest.approx([0.036] * 3, abs=0.002)


def cohort():
    """Rows join for 1,200 days, and the table is exported 30 days later."""
    random = np.random.default_rng(0)
    x, day = random.normal(size=300), random.integers(0, 1_200, 300)
    lasted, followed = np.ceil(random.exponential(400 * np.exp(-x))), 1_230 - day
    joined = pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D")
    outcome = {"days": np.minimum(lasted, followed), "cancelled": lasted <= followed}
    return pd.DataFrame({"x": x, "joined": joined, **outcome})


def test_outcomes_after_a_split_in_time_reach_no_model(evaluate):
    frame, models = cohort(), {"cox": {"grid": {"alpha": [1, 300]}}}
    keys = {"time": "joined", "models": models, "folds": 2, "times": [50, 150]}
    first = evaluate(frame, **keys).experiment
    split = first.design.splits[0]
    known = (frame.joined[split.test].min() - frame.joined).dt.days
    later = frame.index.isin(split.train) & (frame.days > known)
    frame.loc[later, "cancelled"] = ~frame.cancelled[later]
    frame.loc[later, "days"] += 100
    second = evaluate(frame, **keys).experiment
    for model in ("cox", "baseline"):
        one, other = (own.reported.models[model].parts[0] for own in (first, second))
        np.testing.assert_array_equal(one.outputs["survival"], other.outputs["survival"])
    trials = [own.fits["cox"].of("fold")[0].result.trials for own in (first, second)]
    assert trials[0] and trials[0] == trials[1]


@pytest.mark.parametrize(("most", "severity"), [(np.inf, "info"), (30, "warning")])
def test_the_unit_is_seen_in_the_censoring_or_asked_for(evaluate, most, severity):
    frame = cohort().assign(t=lambda own: np.minimum(own.days // 7, most)).drop(columns="days")
    result = evaluate(frame, target="t", time="joined", models=["cox"]).result
    [found] = (own for own in result.findings if own.code == "later_outcomes")
    assert found.severity == severity and ("weeks" in found.message) == (severity == "info")
    assert result.models["cox"].metrics["integrated_brier"].value
    assert "train_test_shift" not in [own.code for own in result.findings]
