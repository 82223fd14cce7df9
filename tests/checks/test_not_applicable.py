"""A check that belongs to another kind of problem must not look as if it had passed."""

from evalcore.checks.registry import not_applicable
from evalcore.core.seam.registry import problem_named
from tests import samples


def test_a_run_lists_the_checks_of_other_kinds_and_may_mute_them(run):
    frame = samples.classes(100).drop(columns="y").rename(columns={"x3": "y"})
    result = run(frame, folds=2, mute="imbalance").result
    assert {"imbalance", "poor_calibration", "reversed_scores"} <= set(result.not_applicable)
    assert "unstable_folds" not in result.not_applicable and not result.muted


def test_a_check_for_two_classes_does_not_apply_to_more():
    binary, multiclass = (set(not_applicable(problem_named(n))) for n in ("binary", "multiclass"))
    assert "reversed_scores" in multiclass - binary and "imbalance" not in multiclass
