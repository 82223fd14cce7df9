"""Against the book's table, utilsforecast and sktime."""

import json

import numpy as np
import pytest

from evalcore.problems.forecasting import smoothing
from tests.problems.forecasting.panels import codes, value

KEYS = {"time": "date", "series": "series"}
DESIGNS = {"beer": {"horizon": 10, "folds": 1}, "visnights": {"horizon": 4, "folds": 12, "step": 1}}


@pytest.mark.parametrize("given", [True, False], ids=["given", "run"])
@pytest.mark.parametrize("name", DESIGNS)
def test_the_peers_figures(run, shared, name, given):
    folder = shared / "kinds"
    figures = json.loads((folder / "figures.json").read_text("utf-8"))["tables"]
    figures = figures[f"forecast_{name}"]
    peers, raw = figures["peers"], folder / f"forecast_{name}_raw.csv"
    if given:
        models = {model: model for model in peers["sktime_mase"]}
        keys = {"truth": "y", "predictions": [*models], "cutoff": "cutoff", "past_data": raw}
        found = run(folder / f"forecast_{name}.csv", **KEYS, **keys)
    else:
        models = {"naive": "naive", "snaive": "seasonal_naive"}
        found = run(raw, target="y", models=[*models.values()], **KEYS, **DESIGNS[name])
    wanted = peers["utilsforecast"] | {"rmse": peers["rmse_pooled"], "smape": peers["sktime_smape"]}
    for theirs, ours in (models | {"snaive": "baseline"}).items():
        for metric, values in wanted.items():
            assert value(found, ours, metric) == pytest.approx(values[theirs], rel=1e-8)
        for horizon, values in peers.get("utilsforecast_by_horizon", {}).items():
            scores = found.result.horizons[int(horizon) - 1].models[ours]
            assert [scores[m].value for m in values] == pytest.approx(
                [own[theirs] for own in values.values()]
            )
    if given and (book := figures.get("published")):
        for metric, unit in (("rmse", 1), ("mae", 1), ("mape", 100), ("mase", 1)):
            ours = [round(unit * value(found, model, metric), 2) for model in book["order"]]
            assert ours == pytest.approx(book[metric], abs=0.011)


def test_a_plan_is_judged_from_one_origin_and_a_vendor_by_its_cutoffs(run, shared):
    demand, vendor = (shared / "faults" / "work" / name for name in ("demand.csv", "vendor.csv"))
    keys = {"time": "date", "baseline": {"lag": 7, "within": "series"}, "metric": "rmse"}
    plan = run(demand, target="sales", models=["linear"], horizon=14, folds=1, **keys)
    assert round(value(plan, "baseline", "rmse"), 1) == 14.1 < value(plan, "linear", "rmse")
    assert plan.result.choice is None and "there is 1 origin" in plan.result.verdict.text
    given = run(
        vendor, truth="sales", predictions="vendor", cutoff="origin", past_data=demand, **keys
    )
    assert [round(value(given, m, "rmse"), 1) for m in ("vendor", "baseline")] == [14.5, 16.6]
    assert "forecast_origins" in codes(run(vendor, truth="sales", predictions="vendor"))


@pytest.mark.parametrize("multiplies", [False, True])
def test_smoothing_projects_as_statsmodels_does_and_finds_the_season(multiplies):
    steps, random = np.arange(53), np.random.default_rng(0)
    shape = np.array([0.7, 1.0, 1.4, 1.1, 0.8])
    level = 50 + steps
    exact = level * shape[steps % 5] if multiplies else level + 40 * shape[steps % 5]
    values = exact[:47] + random.normal(0, 0.3, 47)
    found, is_factor = smoothing._season_of(values, 5)
    model = smoothing.ets_model(values, level[:47], found, is_factor, trend=True)
    fitted = model.fit(disp=False)
    assert is_factor == multiplies
    ahead = np.arange(1, 7)
    assert smoothing.projected(model, fitted.params, ahead) == pytest.approx(fitted.forecast(6))
    values[[9, 45, 46]] = np.nan
    assert smoothing.smoothed(values, 5, 6, (False, True)) == pytest.approx(exact[47:], rel=0.03)
