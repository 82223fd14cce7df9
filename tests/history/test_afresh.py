"""A history whose split has changed starts afresh, says so, and is then watched as before."""

import json

import numpy as np
import pandas as pd
import pytest

from evalcore.store.pruning import prune
from evalcore.store.runs import list_runs
from tests import samples
from tests.store.stored_runs import make_result, store

DROP = [{"metric": "roc_auc", "max_drop": 0.02}]
QUICK = {"models": {"m": {"estimator": "knn", "params": {"n_neighbors": 3}}}, "folds": 5}


def as_released(folder):
    """Without the keys that releases did not write before they looked for subjects and time."""
    stored = json.loads((file := folder / "result.json").read_bytes())
    for key in ("group", "time", "unsettled"):
        del stored["data"][key]
    del stored["method"]["copies_together"], stored["provenance"]["cells"]
    file.write_text(json.dumps(stored), "utf-8")


def release_all(out):
    for file in out.rglob("result.json"):
        as_released(file.parent)


def visits(gap=2.0):
    """Five near-copies of each patient: shuffled, a model recalls them."""
    patients = samples.classes(120, gap=gap).assign(Patient=[f"p{i}" for i in range(120)])
    frame = patients.loc[patients.index.repeat(5)].reset_index(drop=True)
    noise = np.random.default_rng(0).normal(0, 0.01, (len(frame), 4))
    frame[["x0", "x1", "x2", "x3"]] += noise
    return frame[["Patient", "x0", "x1", "x2", "x3", "y"]]


def auc(result):
    return result.models["m"].metrics["roc_auc"].value


@pytest.mark.parametrize("pinned", [False, True])
def test_a_new_split_is_no_drop_and_later_bad_nights_still_fail(night, tmp_path, pinned):
    shuffled = night(visits().drop(columns="Patient"), duplicates="keep", **QUICK)
    release_all(tmp_path)
    gates = [DROP[0] | ({"reference": shuffled.run_id} if pinned else {})]
    first = night(visits(), gates, group="Patient", **QUICK)
    [gate] = first.gates
    assert auc(first) < auc(shuffled) - 0.08
    assert gate.outcome == "unchecked" and "afresh" in gate.message
    assert "split" in first.changes.changed and "afresh" in first.changes.text
    assert first.changes.scores == []
    for _ in range(2):
        [gate] = night(visits(gap=0.5), gates, group="Patient", **QUICK).gates
        assert not gate.passed and first.run_id in gate.message
    again = night(visits(), gates, group="Patient", **QUICK)
    assert again.gates[0].outcome == "passed" and again.changes.run_id == first.run_id


@pytest.mark.parametrize(
    "keys",
    [
        {"group": "patient"},
        {"group": "first"},
        {"time": "Patient"},
        {"time": "Patient", "method": "kfold"},
    ],
)
def test_a_released_history_with_a_given_column_carries_on(night, tmp_path, keys):
    def table(gap):
        frame = visits(gap)
        days = np.random.default_rng(0).permutation(len(frame))
        return frame.assign(Patient=days) if "time" in keys else frame

    keys = keys | {"models": {"m": {"estimator": "linear"}}, "folds": 5}
    good = night(table(3), **keys)
    release_all(tmp_path)
    bad = night(table(0.7), **keys)
    assert not bad.gates_passed and good.run_id in bad.gates[0].message
    assert "split" not in bad.changes.changed


def test_a_void_score_is_no_reference(night):
    frame = samples.classes(400)
    leaky = frame.assign(refund=(frame.y == "yes") + np.linspace(0, 0.1, 400))
    void = night(leaky, [], folds=3)
    assert void.gates_passed and "target_leak" in [finding.code for finding in void.findings]
    [gate] = night(leaky, [DROP[0] | {"reference": void.run_id}], drop=["refund"], folds=3).gates
    assert not gate.passed and "void" in gate.message
    [gate] = night(leaky, drop=["refund"], folds=3).gates
    assert gate.outcome == "unchecked" and "void" in gate.message
    assert night(samples.classes(400, gap=0.3), folds=3).exit_status == 3


def test_muting_a_leak_settles_it_for_earlier_runs_too(night):
    frame = samples.classes(400)
    frame["sure"] = (frame.y == "yes") + np.linspace(0, 0.1, 400)
    first = night(frame, [], folds=3)
    [gate] = night(frame, mute=["target_leak"], folds=3).gates
    assert gate.outcome == "passed" and first.run_id in gate.message


def copied(rows):
    return pd.concat([rows, rows, rows], ignore_index=True)


def made(group=None, together=False, label="Score", **keys):
    result = make_result(**keys)
    return result.model_copy(
        update={
            "data": result.data.model_copy(update={"group": group}),
            "method": result.method.model_copy(update={"copies_together": together}),
            "metric_info": {
                "score": result.metric_info["score"].model_copy(update={"label": label})
            },
        }
    )


@pytest.mark.parametrize("since", [{"group": "patient"}, {"together": True}, {"label": "Other"}])
def test_pruning_spares_the_anchors_of_the_new_history(tmp_path, since):
    spec = "gates: [{max_drop: 0.1}]"
    for _ in range(7):
        as_released(store(tmp_path, made(), spec=spec))
    new = [store(tmp_path, made(**since), spec=spec).name for _ in range(8)]
    prune(tmp_path, None, 1)
    assert [run.run_id for run in list_runs(tmp_path) if run.run_id in new] == new[:5] + new[-1:]


def test_pruning_spares_the_anchors_after_a_trial_with_no_gates(tmp_path):
    runs = [store(tmp_path, made(), spec="gates: [{max_drop: 0.1}]").name for _ in range(7)]
    runs.append(store(tmp_path, made()).name)
    assert [run.run_id for run in prune(tmp_path, None, 1)] == runs[5:7]


def test_pruning_spares_the_first_sound_runs_and_not_void_ones(night, tmp_path):
    frame = samples.classes(100)
    void = night(frame.assign(refund=(frame.y == "yes") + np.linspace(0, 0.1, 100)), [], folds=2)
    sound = [night(frame, folds=2).run_id for _ in range(7)]
    assert [run.run_id for run in prune(tmp_path, None, 1)] == [void.run_id, sound[5]]


@pytest.mark.parametrize(
    ("released", "keys", "afresh"),
    [(True, {}, True), (False, {"duplicates": "keep"}, True), (False, {}, False)],
)
def test_copies_start_it_afresh_only_if_earlier_runs_may_have_split_them(
    night, tmp_path, released, keys, afresh
):
    quick = {"models": ["linear"], "folds": 3}
    night(samples.classes(300, gap=3), **quick, **keys)
    if released:
        release_all(tmp_path)
    result = night(copied(samples.classes(200, gap=1)), **quick)
    assert result.method.copies_together
    assert result.gates[0].outcome == ("unchecked" if afresh else "failed")


def feed(broken):
    """While `risk` tells each user's level, knowing the user buys nothing."""
    random, who = np.random.default_rng(0), np.repeat(np.arange(100), 6)
    level, (x, error, noise) = 2 * random.normal(size=100)[who], random.normal(size=(3, 600))
    risk = noise if broken else level + noise / 10
    return pd.DataFrame({"user_id": who, "risk": risk, "x": x, "y": level + x + error})


@pytest.mark.parametrize("pinned", [False, True])
def test_a_collapse_that_changes_the_found_split_is_still_a_drop(night, pinned):
    gate = {"metric": "r2", "max_drop": 0.05}
    good = night(feed(False), [gate], folds=5)
    gates = [gate | ({"reference": good.run_id} if pinned else {})]
    for _ in range(2):
        bad = night(feed(True), gates, folds=5)
        assert (good.data.group, bad.data.group) == (None, "user_id")
        assert not bad.gates_passed and good.run_id in bad.gates[0].message
        assert "afresh" not in bad.changes.text and "beyond sampling noise" in bad.changes.text


@pytest.mark.parametrize("order", [("none", None), (None, "none")])
def test_a_found_split_alone_is_no_drop_and_is_checked(night, order):
    first, second = (night(visits(), group=group, duplicates="keep", **QUICK) for group in order)
    assert abs(auc(first) - auc(second)) > 0.08
    [gate] = second.gates
    assert gate.outcome == "passed" and "split has changed" in gate.message
