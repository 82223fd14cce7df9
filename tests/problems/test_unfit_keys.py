"""A nested key that a kind of problem cannot follow is refused by name."""

import json

import pytest

from evalcore.core.errors import InputError
from evalcore.spec.loading import build_spec
from tests.problems.test_contract import KEYS, TABLES

MINE = {"function": "numpy.dot", "higher_is_better": True}
OF_PROBABILITIES = {"custom_metrics": {"mine": MINE | {"needs": "probabilities"}}}


@pytest.mark.parametrize(
    ("kind", "keys", "named"),
    [
        *((kind, OF_PROBABILITIES, "`needs") for kind in ("regression", *KEYS)),
        ("survival", {"baseline": {"lag": 1}}, "`lag`"),
        ("forecast", {"baseline": {"lag": 1, "within": "promotion"}}, "`within`"),
    ],
)
def test_it_is_refused_by_name(plan_for, kind, keys, named):
    with pytest.raises(InputError, match=named):
        plan_for(TABLES[kind](), target="y", **KEYS.get(kind, {}), **keys)


def test_a_forecasts_baseline_may_name_its_series_again(plan_for):
    baseline = {"lag": 1, "within": "SHOP"}
    plan = plan_for(TABLES["forecast"](), target="y", **KEYS["forecast"], baseline=baseline)
    assert plan.design.splits


def test_a_stored_spec_loses_a_metric_that_its_run_passed_over(tmp_path):
    customs = OF_PROBABILITIES["custom_metrics"] | {"kept": MINE | {"needs": "predictions"}}
    keys = {"data": "t.csv", "target": "y", "custom_metrics": customs}
    (tmp_path / "spec.yaml").write_text(json.dumps(keys))
    result = {"data": {"problem": "regression"}, "findings": [], "metric_info": {"kept": {}}}
    (tmp_path / "result.json").write_text(json.dumps(result))
    assert [*build_spec(tmp_path / "spec.yaml", {}).custom_metrics] == ["kept"]
