"""The tables behind its figures. Curves lie on round times, so that no row's own time shows."""

import numpy as np
import pandas as pd

from evalcore.analysis.experiment import Experiment
from evalcore.core.arrays import Array, evenly
from evalcore.core.disclosure import FEWEST_TO_SHOW, on_grid, round_step
from evalcore.core.predictions import BASELINE, Predictions
from evalcore.formats.base import Curve
from evalcore.formats.details import Details, ModelDetails
from evalcore.problems.survival.kaplan_meier import LifeTable, step_values
from evalcore.problems.survival.outcomes import SURVIVAL, fits_of
from evalcore.problems.survival.stored import TimeCalibration
from evalcore.problems.survival.through_time import MOST_TIMES
from evalcore.results.figure_tables.rows import own_predictions
from evalcore.results.figure_tables.shares import split_shares
from evalcore.statistics.classical import quantile

_FEWEST_IN_A_GROUP = 10
_ROWS_A_POINT = 100


def with_tables(experiment: Experiment, details: Details) -> Details:
    models = {
        name: tables if name == BASELINE else _of_model(own_predictions(experiment, name), tables)
        for name, tables in details.models.items()
    }
    shares = split_shares(experiment.dataset, experiment.design, lambda y: [float(y[:, 1].mean())])
    return details.model_copy(update={"models": models, "shares": shares})


def _of_model(predictions: Predictions, tables: ModelDetails) -> ModelDetails:
    once = predictions.take(predictions.firsts)
    if len(once) < 3 * _FEWEST_IN_A_GROUP or once.scores is None:
        return tables
    times = once.target.own.times
    shown = evenly(len(times), MOST_TIMES).tolist() if SURVIVAL in once.outputs else []
    calibration = [
        TimeCalibration(time=times[at], curve=curve)
        for at in shown
        if (curve := _calibration(once, at))
    ]
    return tables.model_copy(
        update={"survival_by_risk": _by_risk(once), "calibration_at_times": calibration}
    )


def _groups(values: Array, count: int, within: Array | None = None) -> list[Array]:
    """Of about equal size, from the lowest values up. Equal values stay together."""
    ranked = pd.Series(values).groupby(np.zeros(len(values)) if within is None else within)
    place = ((ranked.rank() - 0.5) / ranked.transform("size") * count).to_numpy(int)
    groups = (np.flatnonzero(place == at) for at in range(count))
    return [rows for rows in groups if len(rows) >= _FEWEST_IN_A_GROUP]


def _by_risk(once: Predictions) -> list[Curve]:
    fits, longest = fits_of(once), once.truth[:, 0].max()
    assert once.scores is not None
    groups = _groups(once.scores, 3, fits if len(once) >= 3 * (fits.max() + 1) else None)
    if len(groups) < 2 or not longest:
        return []
    step = round_step(longest / 30)
    grid, curves = on_grid(np.arange(0, longest, step), step), []
    for group in map(once.take, groups):
        times = grid[grid <= np.sort(group.truth[:, 0])[-FEWEST_TO_SHOW]]
        value, low, high = _survival(group, times).round(4).tolist()
        curves.append(Curve(x=times.tolist(), y=value, low=low, high=high))
    return curves


def _calibration(once: Predictions, at: int) -> Curve | None:
    if not len(once := once.take(np.isfinite(once.outputs[SURVIVAL][:, at]))):
        return None
    time, chance = once.target.own.times[at], 1 - once.outputs[SURVIVAL][:, at]
    points = []
    for rows in _groups(chance, int(np.clip(len(once) // _ROWS_A_POINT, 3, 10))):
        value, low, high = 1 - _survival(group := once.take(rows), np.array([time]))[:, 0]
        if group.truth[:, 0].max() >= time or value == 1:
            points.append([np.average(chance[rows], weights=group.weights), value, high, low])
    if not points:
        return None
    x, y, lows, highs = np.round(points, 4).T.tolist()
    return Curve(x=x, y=y, low=lows, high=highs)


def _survival(group: Predictions, times: Array) -> Array:
    """Kaplan and Meier's value, and the ends of Greenwood's interval on the log-log scale."""
    weights = group.relative_weights
    table = LifeTable.of(group.truth, weights / np.mean(weights**2))  # as Kish counts them
    left = (table.at_risk - table.events)[0]
    terms = np.divide(table.hazard[0], left, out=np.zeros_like(left), where=left > 1e-9)
    value, spread = table.survival(times)[0], step_values(table.steps, terms.cumsum(), times, 0.0)
    inside = (value > 0) & (value < 1)
    reach = quantile(np.inf) * np.sqrt(spread) / -np.log(np.where(inside, value, 0.5))
    factor = np.exp(np.minimum(reach, 50))
    # Where no row has had the event, or all have, Greenwood's has no width. This is the exact one.
    rows = table.at_risk[0, np.searchsorted(table.steps, times).clip(max=len(table.steps) - 1)]
    low = np.where((value == 1) & (times > 0), 0.025 ** (1 / rows), value**factor)
    high = np.where(
        value == 0, 1 - 0.025 ** (1 / table.events.sum().clip(1)), value ** (1 / factor)
    )
    return np.stack([value, low, high])
