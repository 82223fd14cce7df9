"""Specs that users write at first try."""

import pytest

from evalcore.core.errors import InputError
from evalcore.spec.loading import build_score_spec, build_spec

AHEAD = {"target": "y", "time": "t", "horizon": 2}


@pytest.mark.parametrize("check", [{"max_drop": 0.1}, {"beats_baseline": True}, {"beats": "naive"}])
def test_a_gate_holds_a_signed_error_only_to_limits(check):
    limits = {"metric": "bias", "min": -1, "max": 1}
    assert build_spec("t.csv", AHEAD | {"gates": [limits, check | {"metric": "mase"}]})
    with pytest.raises(InputError, match="only `min` and `max`"):
        build_spec("t.csv", AHEAD | {"gates": [limits | check]})


def test_score_reads_a_spec_of_run_whose_models_are_columns():
    keys = {"target": "y", "models": {"theirs": {"column": "p"}}}
    assert build_score_spec("t.csv", keys) == build_spec("t.csv", keys)
    with pytest.raises(InputError, match="`models` is a key of `run`"):
        build_score_spec("t.csv", keys | {"models": "linear"})


def test_a_bare_baseline_is_told_how_to_be_written():
    with pytest.raises(InputError, match="column: last_year"):
        build_spec("t.csv", {"target": "y", "baseline": "last_week"})
