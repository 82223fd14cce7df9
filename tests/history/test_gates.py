"""Gates and history, over runs stored one night after another."""

import numpy as np
import pandas as pd
import pytest

from evalcore.report.plain import headline
from tests import samples

DROP = [{"metric": "roc_auc", "max_drop": 0.02}]


def corrupted(frame):
    flipped = np.random.default_rng(0).random(len(frame)) < 1 / 3
    return frame.assign(y=frame.y.mask(flipped, frame.y.map({"yes": "no", "no": "yes"})))


@pytest.mark.slow
def test_twenty_ordinary_nights_are_quiet_and_a_bad_one_never_becomes_the_reference(night):
    nights = [night(samples.classes(500, seed=seed)) for seed in range(20)]
    assert "nothing to drop from" in nights[0].gates[0].message
    assert sum(result.exit_status == 3 for result in nights) <= 1
    values = [result.models["linear"].metrics["roc_auc"].value for result in nights]
    assert (np.diff(values) < -0.02).sum() > 1  # a gate blind to noise would have rung
    assert not nights[1].changes.paired and nights[1].changes.changed == ["data"]
    assert [night(corrupted(samples.classes(500, seed=seed))).exit_status for seed in (20, 21)] == [
        3,
        3,
    ]
    assert night(samples.classes(500, seed=22)).exit_status == 0


@pytest.mark.slow
def test_a_slow_slide_is_caught(night):
    nights = [night(samples.classes(1000, gap=gap, seed=1)) for gap in np.linspace(2, 0.9, 12)]
    failed = [result.gates[0].message for result in nights if result.exit_status]
    assert failed and "earliest runs" in failed[0] and "last that passed" not in failed[0]


def test_a_drop_is_told_once_where_the_earliest_run_and_the_last_agree(night):
    frame = samples.classes(200)
    *_, bad = (night(own, folds=5) for own in (frame, frame, corrupted(frame)))
    assert bad.exit_status == 3 and bad.gates[0].message.count("worse than") == 1


def test_the_same_test_rows_are_paired_which_shows_a_smaller_drop(night):
    frame = samples.classes(400).assign(key=[f"r{i}" for i in range(400)])
    gates = [{"metric": "roc_auc", "max_drop": 0}]
    night(frame, gates, id="key", repeats=3)
    blurred = frame.assign(x1=frame.x1 + np.random.default_rng(5).normal(0, 2, 400))
    result = night(blurred, gates, id="key", repeats=3)
    assert result.changes.paired and result.changes.columns[0].column == "x1"
    assert result.exit_status == 3, result.gates
    assert night(blurred, gates, id="key", repeats=3, seed=1).exit_status == 3


CHANGES = {
    "grown": lambda frame: pd.concat([frame, samples.classes(30, seed=9)], ignore_index=True),
    "reordered": lambda frame: frame.sample(frac=1, random_state=0),
    "a column dropped": lambda frame: frame.drop(columns="x3"),
    "a column added, and rolled on": lambda frame: frame[40:].assign(new=frame.x2**2),
    "every column rescaled": lambda frame: frame.assign(**frame.filter(like="x") * 2),
}


@pytest.mark.parametrize("change", CHANGES)
def test_shared_rows_are_paired_however_the_table_changed(night, change):
    frame = samples.classes(600)
    first = night(frame).models["linear"].metrics["roc_auc"]
    result = night(CHANGES[change](frame))
    [moved] = result.changes.scores
    assert result.changes.paired and result.exit_status == 0
    assert moved.high - moved.low < (first.high - first.low) / 2


def test_fresh_rows_of_a_sorted_table_are_not_taken_for_the_same(night):
    for seed in (0, 1):
        result = night(samples.classes(300, seed=seed).sort_values("y").round(0))
    assert not result.changes.paired


def logged(seed, live_gap, rows=3000):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=rows)
    gaps = {"live": live_gap, "other": 1.6}
    return pd.DataFrame({"y": y} | {n: gap * y + rng.normal(size=rows) for n, gap in gaps.items()})


def test_the_model_that_was_chosen_is_the_one_that_may_not_drop(night):
    models = {name: {"column": name} for name in ("live", "other")}
    assert night(logged(0, 1.9), models=models).choice == "live"
    for _ in range(2):
        result = night(logged(1, 1.24), models=models)
        [gate] = result.gates
        assert (gate.passed, gate.model, result.choice) == (False, "live", "other")
        assert gate.message.startswith("The AUC of live is 0.8")
        assert "data changed" in result.changes.text and "AUC of live went" in result.changes.text
    assert result.changes.text.startswith("Since the last run that passed")
    assert "failed a gate" in headline(result)
    assert result.verdict.text.startswith("The run failed a gate, on the AUC of live.")
    assert result.verdict.decision == "ship_with_doubts"


def test_models_that_all_collapse_are_compared_with_themselves(night):
    models = ["linear", "tree"]
    good = night(samples.classes(300, gap=2), models=models)
    [gate] = night(samples.classes(300, gap=0), models=models).gates
    assert (gate.passed, gate.model) == (False, good.choice) and "of baseline" not in gate.message


def test_a_drop_with_no_measure_of_its_noise_is_neither_excused_nor_called_real(night):
    def sites(gap):
        return samples.classes(400, gap=gap).assign(site=np.arange(400) % 4)

    keys = {"group": "site", "folds": None, "models": {"m": {"column": "x1"}}}
    assert night(sites(3), **keys).exit_status == 0
    assert night(sites(3.1), **keys).exit_status == 0
    assert night(sites(0.5), **keys).exit_status == 3


@pytest.mark.parametrize(
    ("gate", "passed"),
    [
        ({"model": "live", "beats": "other"}, True),
        ({"beats": "other"}, True),
        ({"beats": "live"}, False),
        ({"model": "twin", "beats": "live"}, False),
        ({"model": "twin", "no_worse_than": "live", "within": 0.005}, True),
        ({"model": "twin", "no_worse_than": "live", "within": 0}, False),
        ({"model": "other", "no_worse_than": "live"}, False),
        ({"model": "other", "no_worse_than": "live", "within": 0.1}, True),
        ({"model": "other", "no_worse_than": "live", "metric": "log_loss"}, False),
    ],
)
def test_gates_between_models_are_paired(run, gate, passed):
    frame = logged(0, 2.2, rows=1000)
    frame["twin"] = frame.live + np.random.default_rng(1).normal(0, 0.05, 1000)
    models = {name: {"column": name} for name in ("live", "other", "twin")}
    [found] = run(frame, models=models, gates=[gate]).result.gates
    assert found.passed is passed, found.message


def test_a_pinned_run_is_the_reference_and_must_exist(night):
    good = night(samples.classes(500, gap=3), [])
    night(samples.classes(500, gap=1), [])
    for reference, words in ((good.run_id, "worse"), ("gone", "not found")):
        [gate] = night(samples.classes(500, gap=1), [DROP[0] | {"reference": reference}]).gates
        assert not gate.passed and words in gate.message


def test_history_that_cannot_be_read_is_not_a_first_run(night, tmp_path):
    night(samples.classes())
    next(tmp_path.rglob("result.json")).write_text("{")
    [gate] = night(samples.classes()).gates
    assert not gate.passed and "cannot be read" in gate.message


@pytest.mark.parametrize(
    ("gate", "gap", "passed"),
    [
        ({"metric": "recall", "min": 0.5}, 3, True),
        ({"metric": "recall", "min": 0.5}, 0, False),
        ({"metric": "fpr", "max": 0.001}, 1, False),
        ({"beats_baseline": True}, 3, True),
        ({"beats_baseline": True, "metric": "mcc"}, 3, True),
        ({"beats_baseline": True, "model": "linear"}, 0, False),
        ({"metric": "precision", "min": 0, "model": "baseline"}, 3, False),
        ({"min": 0, "model": "broken"}, 3, False),
    ],
)
def test_limits_and_missing_evidence(run, gate, gap, passed):
    models = {"linear": {}, "broken": {"estimator": "linear", "params": {"C": -1}}}
    assert (
        run(samples.classes(gap=gap), models=models, folds=5, gates=[gate]).result.gates[0].passed
        is passed
    )


def test_an_error_that_explodes_is_not_excused_by_its_own_spread(night):
    gates, broken = (
        [{"metric": "rmse", "max_drop": 0.1, "model": "linear"}],
        samples.numbers(seed=1),
    )
    broken.loc[5, "x0"] = 300
    assert [night(frame, gates).exit_status for frame in (samples.numbers(), broken)] == [0, 3]


def test_a_positive_class_that_flips_does_not_reset_the_history(night):
    night(samples.classes(shares=(0.51, 0.49), labels=["cat", "dog"], gap=4))
    [gate] = night(samples.classes(shares=(0.49, 0.51), labels=["cat", "dog"])).gates
    assert not gate.passed and "positive" in gate.message


def test_the_baseline_does_not_pass_a_gate_for_models_that_failed(run):
    models, gates = {"linear": {"params": {"C": -1}}}, [{"metric": "accuracy", "min": 0.5}]
    assert not run(samples.classes(), models=models, folds=2, gates=gates).result.gates[0].passed


def test_damage_beside_an_old_result_costs_only_the_pairing(night, tmp_path):
    frame = samples.classes().assign(key=[f"r{i}" for i in range(200)])
    night(frame, id="key")
    for name in ("details.json", "predictions.parquet"):
        next(tmp_path.rglob(name)).write_text("{")
    result = night(frame.assign(x2=frame.x2 + 1), id="key")
    assert result.gates[0].passed and not result.changes.paired
