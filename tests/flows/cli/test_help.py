"""Help is one screen, and its topics hold the rest. A key of another kind is refused by name."""

import json
import os
from unittest.mock import patch

import psutil
import pytest

from evalcore.core.errors import InputError
from evalcore.core.seam.declaring import keys_of
from evalcore.core.seam.reading import Clues
from evalcore.core.seam.registry import PROBLEMS
from evalcore.spec.loading import build_spec
from evalcore.tables.assembly.posing import refuse_foreign_keys
from foldwise.flows.cli import main
from tests.commands import invoke


@pytest.mark.parametrize("command", [[], ["run"], ["score"], ["inspect"]])
def test_help_fits_one_screen(command):
    lines = invoke(*command, "--help").output.splitlines()
    assert 10 < len(lines) <= 40 and max(map(len, lines)) <= 80


@pytest.mark.parametrize("command", ["run", "score", "inspect"])
def test_every_flag_is_under_a_topic(command):
    shown = invoke(command, "--help", "all").output.split()
    flags = {flag for option in main.commands[command].params[1:] for flag in option.opts}
    assert flags - set(shown) == set()


def test_a_kind_is_a_topic():
    shown = invoke("run", "--help", "forecast").output
    assert "--horizon" in shown and "--series" in shown and "mase" in shown
    assert "--event" not in shown


def test_a_mistyped_topic_or_flag_gets_a_suggestion():
    assert "forecast" in invoke("run", "--help", "forcast").output
    assert "--horizon" in invoke("run", "t.csv", "--horizn", 3).output


@pytest.mark.parametrize(
    ("key", "value", "kinds"),
    [
        ("beta", 3, {"binary", "multiclass"}),
        ("power", 1.2, {"regression", "forecast"}),
        ("quantile", 0.9, {"regression", "forecast"}),
        ("bias_variance", True, {"binary", "multiclass", "regression"}),
    ],
)
def test_a_setting_that_a_kind_would_ignore_is_refused_by_name(key, value, kinds):
    spec = build_spec("t.csv", {"target": "y", key: value})
    assert {name for name, kind in PROBLEMS.items() if key in keys_of(kind)} == kinds
    for name in PROBLEMS.keys() - kinds:
        with pytest.raises(InputError, match=f"Leave out `{key}`"):
            refuse_foreign_keys(spec, Clues(), PROBLEMS[name])


def test_a_stored_spec_loses_a_setting_that_its_run_ignored(tmp_path):
    (tmp_path / "spec.yaml").write_text("{data: t.csv, target: y, beta: 3, power: 1.2}")
    result = {"data": {"problem": "regression"}, "findings": []}
    (tmp_path / "result.json").write_text(json.dumps(result))
    spec = build_spec(tmp_path / "spec.yaml", {})
    assert (spec.beta, spec.power) == (2, 1.2)


@pytest.mark.parametrize(
    ("args", "started"),
    [(["--help", "time"], False), (["t.csv", "--no-prefect", "--oops"], False), (["--oops"], True)],
)
def test_only_a_run_starts_a_server_and_a_slip_leaves_none(args, started, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = psutil.Process().children()
    with patch.dict(os.environ, PREFECT_HOME=str(tmp_path), PREFECT_API_URL=""):
        invoke("run", *args)
    assert (tmp_path / "foldwise").exists() == started
    assert {*psutil.Process().children()} <= {*before}
