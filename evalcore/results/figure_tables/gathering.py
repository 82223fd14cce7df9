"""Gathers every table that the report draws."""

import numpy as np

from evalcore.analysis.experiment import Experiment
from evalcore.analysis.shifts import comparable_columns, profile
from evalcore.core.disclosure import FEWEST_TO_SHOW
from evalcore.core.predictions import BASELINE
from evalcore.fitting.extras import one_feature
from evalcore.fitting.results import ModelFits
from evalcore.formats.details import Curve, Details, ModelDetails
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import by_split
from evalcore.problems.classification import curves
from evalcore.problems.classification.cutoffs import Cutoffs
from evalcore.results.figure_tables import fit_curves, rows, searches, shares
from evalcore.results.figure_tables.over_time import over_time
from evalcore.results.figure_tables.slices import weakest_slices
from evalcore.results.withheld.result import details_as_shown
from evalcore.statistics.held_out import HeldOutSet
from evalcore.statistics.leaderboard import Leaderboard


def gather_details(experiment: Experiment, leaderboard: Leaderboard) -> Details:
    design, choosing, reported, fits = (
        experiment.design,
        experiment.choosing,
        experiment.reported,
        experiment.fits,
    )
    dataset, metric = experiment.dataset, leaderboard.metric
    if not len(reported.rows):
        return Details(show_rows=experiment.spec.show_rows)
    models = {}
    for name in leaderboard.order:
        tables = _prediction_tables(experiment, name, metric)
        if name in fits:
            tables = _with_fit_tables(tables, choosing, fits[name], metric)
        models[name] = tables
    focus = leaderboard.focus
    pooled = reported.models[focus].pooled if focus else None
    if focus and pooled:  # the baseline's answers are no mistakes of its own
        pooled = pooled.take(experiment.answered(focus)[pooled.rows])
    feature = one_feature(dataset) if fits else None
    details = Details(
        models=models,
        focus=focus,
        feature=feature,
        points=rows.scatter(dataset.features[feature].to_numpy(), dataset.y, dataset.weights)
        if feature
        else None,
        worst=rows.worst_rows(dataset, pooled) if pooled else [],
        slices=weakest_slices(reported, focus, metric) if focus else None,
        shares=shares.split_shares(dataset, design),
        tested=shares.tested_by_class(dataset, reported.rows),
        profile={name: profile(c) for name, c in comparable_columns(dataset).items()},
        over_time=over_time(reported, 1 if experiment.spec.show_rows else FEWEST_TO_SHOW),
        show_rows=True,
    )
    return details_as_shown(details, experiment)


def _prediction_tables(experiment: Experiment, model: str, metric: Metric) -> ModelDetails:
    choosing, held_out = experiment.choosing, experiment.reported
    held, reliability = held_out.models[model], experiment.reliability.get(model)
    cutoffs = Cutoffs.of(held.pooled) if model != BASELINE else None
    shown = curves.shown_classes(held.pooled)
    rocs = {name: curves.roc(held_out, held, label) for name, label in shown.items()}
    parts = choosing.models[model].parts[:200] if choosing.family != "rows" else []
    scores = by_split([metric], parts)[0]
    return ModelDetails(
        by_split=scores[np.isfinite(scores)].tolist(),
        roc={name: curve for name, curve in rocs.items() if curve},
        precision_recall={
            name: curves.precision_recall(held.pooled, label)
            for name, label in shown.items()
            if rocs[name] and model != BASELINE  # pooled, its constant scores would only mislead
        },
        calibration=reliability.curve if reliability else None,
        thresholds=cutoffs.table(experiment.measures.prices) if cutoffs else None,
        gains=cutoffs.gains() if cutoffs else None,
        net_benefit=cutoffs.net_benefit() if cutoffs else None,
        confusion=curves.weighted_confusion(held.pooled),
        predicted=rows.predicted_against_actual(held.pooled),
    )


def _with_fit_tables(
    tables: ModelDetails, held_out: HeldOutSet, fits: ModelFits, metric: Metric
) -> ModelDetails:
    fitted = None
    for fit in fits.of("whole"):
        drawn = fit.result.probe
        if fit.job.probe is not None and drawn is not None and drawn.prediction is not None:
            fitted = Curve(x=fit.job.probe.iloc[:, 0].tolist(), y=drawn.prediction.tolist())
    tuned_for = fits.fits[0].job.tuning.metrics[0]
    inner = searches.tuning_curves(fits, metric) if metric is tuned_for else ()
    return tables.model_copy(
        update={
            "learning": fit_curves.learning_curve(held_out, fits, metric),
            "validation": [*fit_curves.validation_curves(fits, metric), *inner],
            "race": searches.race(fits),
            "fitted": fitted,
            "bias_variance": fit_curves.bias_variance(held_out.dataset, fits),
            "importance": fit_curves.importance(held_out, fits, metric),
        }
    )
