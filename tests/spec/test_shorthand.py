"""`score` is `run` with `column` models."""

import numpy as np
import pandas as pd
import pytest
import yaml

import evalcore
from evalcore import api
from evalcore.core.errors import InputError
from evalcore.spec.loading import build_score_spec, build_spec
from evalcore.spec.recording import command_line, spec_yaml


@pytest.fixture
def logged():
    rng = np.random.default_rng(0)
    p = rng.uniform(size=80).round(2)
    frame = pd.DataFrame({"y": rng.binomial(1, p), "p": p, "q0": 1 - p, "q1": p})
    return frame.assign(part=rng.choice(list("cab"), 80))


def test_both_give_the_same_result_and_start_no_worker(logged, monkeypatch):
    monkeypatch.setattr(api, "kept_workers", pytest.fail)
    logged.loc[:4, "p"] = np.nan
    keys = {"fold": "part", "unanswered": "drop"}
    short = evalcore.score(logged, "y", scores="p", **keys).result
    full = evalcore.evaluate(logged, "y", models={"p": {"column": "p"}}, **keys).result
    assert (short.models, short.method, short.data) == (full.models, full.method, full.data)


def test_the_table_names_a_model_unless_the_spec_does(logged):
    scored = evalcore.score(logged, "y", scores="P", probabilities="q1,q0", champion="q")
    assert set(scored.result.models) == {"p", "q", "baseline"}
    own = evalcore.evaluate(logged, "y", models={"theirs": {"column": ["q1", "q0"]}})
    assert own.result.models["theirs"].metrics == scored.result.models["q"].metrics


def test_it_is_stored_as_it_was_written_and_either_command_reads_that(tmp_path):
    keys = {"truth": "y", "scores": ["a", "b"], "probabilities": ["p_", "q_"], "threshold": 0.3}
    spec = build_score_spec(tmp_path / "t.csv", keys)
    assert keys.items() <= yaml.safe_load(spec_yaml(spec)).items()
    assert command_line(spec).startswith("foldwise score ")
    (file := tmp_path / "stored.yaml").write_text(spec_yaml(spec))
    assert build_spec(file, {}) == build_score_spec(file, {}) == spec


def test_a_key_that_has_no_flag_in_score_is_stored_in_full(tmp_path):
    spec = build_score_spec(tmp_path / "t.csv", {"truth": "y", "scores": "a", "drop": "x"})
    (file := tmp_path / "stored.yaml").write_text(spec_yaml(spec))
    assert (command_line(spec), build_spec(file, {})) == ("foldwise run spec.yaml", spec)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"scores": "a"}, "'truth' is required"),
        ({"truth": "y", "scores": "a", "models": "linear"}, "`models` is a key of `run`"),
    ],
)
def test_a_mistake_is_named_in_the_keys_of_score(keys, cause):
    with pytest.raises(InputError, match=cause):
        build_score_spec("t.csv", keys)
