"""Gathers every table that the report draws."""

import numpy as np

from evalcore.analysis.experiment import Experiment
from evalcore.analysis.shifts import comparable_columns, profile
from evalcore.formats.details import Details, ModelDetails
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import by_split
from evalcore.results.figure_tables import fit_curves, rows, searches
from evalcore.results.figure_tables.effects import effects
from evalcore.results.figure_tables.slices import weakest_slices
from evalcore.results.withheld.result import details_as_shown
from evalcore.statistics.leaderboard import Leaderboard


def gather_details(experiment: Experiment, leaderboard: Leaderboard) -> Details:
    dataset, reported = experiment.dataset, experiment.reported
    if not len(reported.rows):
        return Details(show_rows=experiment.spec.show_rows)
    focus, metric = leaderboard.focus, leaderboard.metric
    details = Details(
        models={name: _model_tables(experiment, name, metric) for name in leaderboard.order},
        focus=focus,
        worst=rows.worst_rows(dataset, rows.own_predictions(experiment, focus)) if focus else [],
        slices=weakest_slices(reported, focus, metric) if focus else None,
        profile={name: profile(c) for name, c in comparable_columns(dataset).items()},
        show_rows=True,
    )
    details = dataset.target.kind.examining.with_tables(experiment, details)
    return details_as_shown(details, experiment)


def _model_tables(experiment: Experiment, model: str, metric: Metric) -> ModelDetails:
    held_out = experiment.choosing
    parts = held_out.models[model].parts[:200] if held_out.family != "rows" else []
    scores = by_split([metric], parts)[0]
    scores = scores[np.isfinite(scores)].tolist()
    if not (fits := experiment.fits.get(model)):
        return ModelDetails(by_split=scores)
    tuned_for = fits.fits[0].job.tuning.metrics[0]
    inner = searches.tuning_curves(fits, metric) if metric is tuned_for else ()
    curves = [*fit_curves.validation_curves(fits, metric), *inner]
    if metric.moves_with_size:
        curves = [own.model_copy(update={"train": [None] * len(own.train)}) for own in curves]
    importance = fit_curves.importance(held_out, fits, metric)
    return ModelDetails(
        by_split=scores,
        learning=fit_curves.learning_curve(held_out, fits, metric),
        validation=curves,
        race=searches.race(fits),
        importance=importance,
        effects=effects(held_out.dataset, fits, importance),
    )
