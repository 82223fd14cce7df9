"""Scores by horizon and by series, and the worst series with their forecasts."""

from dataclasses import replace

import numpy as np

from evalcore.analysis.experiment import Experiment
from evalcore.core.arrays import Array
from evalcore.core.disclosure import FEWEST_TO_SHOW, may_name
from evalcore.core.messages import Message, say, verbatim
from evalcore.core.predictions import Predictions
from evalcore.core.splits import Split
from evalcore.formats.base import Interval
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import defined, measure
from evalcore.problems.forecasting.settings import HORIZON, SERIES, SHARE, STEP, Settings
from evalcore.problems.forecasting.stored import Horizon, SeriesScores, Trace
from evalcore.statistics.held_out import HeldOutSet, SplitPredictions
from evalcore.statistics.intervals import intervals_of

SERIES_LISTED, _SERIES_DRAWN = 200, 6
_HORIZONS_IN_FULL = 60  # beyond so many, only the featured metrics are kept
_MOST_LEAD_IN = 100
_WITHHELD = Interval(value=None, reason=say("it rests on too few rows to show without `show_rows`"))


def by_horizon(experiment: Experiment, ranking: Metric) -> list[Horizon]:
    held_out, metrics = experiment.reported, experiment.measures.metrics
    groups = _places_by(_any(held_out).context[HORIZON])
    if len(groups) > _HORIZONS_IN_FULL:
        featured = held_out.dataset.target.kind.scoring.featured.on_the_page
        metrics = tuple(m for m in metrics if m is ranking or m.name in featured)
    horizons = []
    for horizon, places in groups.items():
        models = {name: held.pooled.take(places) for name, held in held_out.models.items()}
        own = replace(
            held_out,
            family="rows",
            splits=[Split(held_out.rows[places], np.empty(0, int))],
            models={name: SplitPredictions([_alone(each)]) for name, each in models.items()},
        )
        withheld = {metric.name: _WITHHELD for metric in metrics}
        shown = _may_show(experiment, own.rows)
        scores = {n: intervals_of(own, n, metrics) if shown else withheld for n in models}
        horizons.append(Horizon(horizon=horizon, models=scores))
    return horizons


def by_series(experiment: Experiment, ranking: Metric, focus: str) -> list[SeriesScores]:
    held_out = experiment.reported
    metrics = [*dict.fromkeys([ranking, *map(experiment.measures.named, ("mae", "bias"))])]

    def scores(predictions: Predictions) -> dict[str, float | None]:
        values = measure(metrics, predictions)[:, 0]
        return {metric.name: defined(own) for metric, own in zip(metrics, values, strict=True)}

    return [
        SeriesScores(
            series=_name(experiment, series),
            forecasts=len(places),
            models={n: scores(held.pooled.take(places)) for n, held in held_out.models.items()},
        )
        for series, places in _worst_first(experiment, ranking, focus)[:SERIES_LISTED]
    ]


def traces(experiment: Experiment, ranking: Metric, focus: str) -> list[Trace]:
    pooled = experiment.reported.models[focus].pooled
    worst = _worst_first(experiment, ranking, focus)[:_SERIES_DRAWN]
    return [_trace(experiment, series, pooled.take(places)) for series, places in worst]


def _trace(experiment: Experiment, series: int, own: Predictions) -> Trace:
    """The latest origins whose forecasts do not overlap, after some of their past."""
    dataset = experiment.dataset
    settings, steps = Settings.of(dataset.target), own.context[STEP]
    runs: list[Array] = []
    for origin, places in reversed(_places_by(steps - own.context[HORIZON]).items()):
        is_clear = not runs or steps[places].max() < steps[runs[0]].min()
        if not runs or (is_clear and steps.max() - origin <= max(3 * settings.horizon, 24)):
            runs.insert(0, places[np.argsort(steps[places])])
    lead_in = min(max(2 * settings.season, settings.horizon), _MOST_LEAD_IN)
    first = max(0, steps[runs[0]].min() - lead_in)
    actual = np.full(steps.max() + 1 - first, np.nan)
    history = dataset.own[series, first : steps.max() + 1]
    actual[: len(history)] = history
    actual[steps[steps >= first] - first] = own.truth[steps >= first]
    start = int(np.isfinite(actual).argmax())
    first, actual, forecasts = first + start, actual[start:], np.asarray(own.prediction)
    if not experiment.spec.show_rows:
        both = np.append(actual, forecasts[np.concatenate(runs)])
        low, width = np.nanmin(both), np.nanmax(both) - np.nanmin(both) or 1
        actual, forecasts = (np.rint(100 * (each - low) / width) for each in (actual, forecasts))
    return Trace(
        series=_name(experiment, series),
        times=list(settings.calendar.names(first + np.arange(len(actual)))),
        actual=[*map(defined, actual)],
        forecasts=[
            {steps[at] - first: forecasts[at] for at in run if np.isfinite(forecasts[at])}
            for run in runs
        ],
    )


def _worst_first(experiment: Experiment, ranking: Metric, focus: str) -> list[tuple[int, Array]]:
    """Each series that may be shown, with the places of its forecasts."""
    pooled = experiment.reported.models[focus].pooled
    groups = _places_by(pooled.context[SERIES]).items()
    shown = [(series, at) for series, at in groups if _may_show(experiment, pooled.rows[at])]
    values = np.array([measure([ranking], pooled.take(at))[0, 0] for _, at in shown])
    return [shown[at] for at in np.argsort(ranking.sign * values, kind="stable")]  # NaN is last


def _name(experiment: Experiment, series: int) -> Message:
    dataset = experiment.dataset
    settings = Settings.of(dataset.target)
    rows = max(np.isfinite(dataset.own[series]).sum(), (dataset.context[SERIES] == series).sum())
    if not settings.series_columns:
        return verbatim(dataset.target.name)
    if experiment.spec.show_rows or may_name(rows, len(settings.series)):
        return verbatim(settings.series_name(series))
    return say("series {number:,}", number=series + 1)


def _may_show(experiment: Experiment, rows: Array) -> bool:
    return experiment.spec.show_rows or len(np.unique(rows)) >= FEWEST_TO_SHOW


def _alone(predictions: Predictions) -> Predictions:
    """At one horizon, a series has one forecast from each origin."""
    return replace(predictions, context={**predictions.context, SHARE: np.ones(len(predictions))})


def _any(held_out: HeldOutSet) -> Predictions:
    return next(iter(held_out.models.values())).pooled


def _places_by(keys: Array) -> dict[int, Array]:
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(order, starts[1:]), strict=True))
