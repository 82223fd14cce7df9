"""Fold results, or given predictions, arranged by model and split."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from evalcore.analysis.unanswered import answering_every_row
from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset, RowSetName
from evalcore.core.messages import Message, say
from evalcore.core.predictions import BASELINE, Predictions
from evalcore.fitting.blending import blend_fits
from evalcore.fitting.plan import Plan
from evalcore.fitting.results import FinishedJob, Fit, ModelFits, predictions_of
from evalcore.fitting.unfamiliar import Unfamiliar
from evalcore.fitting.unseen import known_to
from evalcore.formats.result import FitCounts
from evalcore.metrics.metric import Metric
from evalcore.models.model import Blend, FittedModel, Model
from evalcore.resampling.design import Design
from evalcore.spec.measures import Measures
from evalcore.spec.model import Spec
from evalcore.statistics.baseline import with_baseline
from evalcore.statistics.held_out import HeldOutSet, SplitPredictions

_NOTHING_NEW = say("too few of these rows are new to it, so it has no score")


@dataclass(frozen=True, eq=False)
class Experiment:
    spec: Spec
    design: Design
    measures: Measures
    choosing: HeldOutSet
    final: HeldOutSet | None = None
    fits: Mapping[str, ModelFits] = field(default_factory=dict)  # of the models that finished
    errors: Mapping[str, Message] = field(default_factory=dict)
    counts: FitCounts = field(default_factory=FitCounts)
    models: Mapping[str, Model] = field(default_factory=dict)  # failed ones too
    # What fitted and logged models predict for each set of rows.
    answers: Mapping[str, Mapping[RowSetName, Predictions]] = field(default_factory=dict)
    seen: Mapping[str, Array] = field(default_factory=dict)  # rows that they cannot be tested on
    unfamiliar: Mapping[str, Sequence[Unfamiliar]] = field(default_factory=dict)

    @property
    def dataset(self) -> Dataset:
        return self.choosing.dataset

    @property
    def reported(self) -> HeldOutSet:
        return self.final or self.choosing

    @property
    def baseline_in_words(self) -> Message | None:
        """None where it is a plain guess."""
        target, own = self.dataset.target, self.spec.baseline
        if own and self.dataset.own_baseline is not None:
            return own.description
        return target.kind.scoring.baseline_in_words(target)

    @property
    def fitted(self) -> dict[str, FittedModel]:
        """The models that were fitted elsewhere."""
        return {name: own for name, own in self.models.items() if isinstance(own, FittedModel)}

    @property
    def tunable(self) -> list[str]:
        """The models to which `tune` would give a search."""
        short_names = self.dataset.target.kind.learning.short_names()
        models = (own.model for own in self.fits.values())
        untuned = {model.name: model.options for model in models if not model.search.candidates}
        names = [
            name
            for name, entry in untuned.items()
            if isinstance(given := name if entry.estimator is None else entry.estimator, str)
            and given in short_names
        ]
        return [*names, *self.choosing.blends] if {*names} - {BASELINE} else names

    def answered(self, model: str) -> Array:
        """Which rows of the Dataset it has a prediction of its own for."""
        rows = np.arange(len(self.dataset))
        answers = self.answers.get(model)
        return np.isin(rows, answers["labelled"].rows) if answers else np.ones(len(rows), bool)

    def on_new_rows(self, model: str) -> Predictions:
        """An untrained model's, for the labelled rows that it is not known to have seen."""
        return _on_new_rows(self.spec, self.answers[model], self.seen.get(model))

    def share_answered(self, model: str) -> float:
        tested = np.unique(self.reported.rows)
        return float(self.answered(model)[tested].mean()) if len(tested) else 1.0


def from_fits(plan: Plan, finished: Sequence[FinishedJob]) -> Experiment:
    plan = replace(plan, dataset=_at_threshold(plan.spec, plan.dataset))
    design, (models, fits, errors) = plan.design, _trained(plan, finished)
    blends = frozenset(name for name in fits if isinstance(models[name], Blend))

    results = {own.job.model: own.result for own in finished}
    asked = {model.name: results[model] for model in plan.fitted}
    errors |= {name: result.error for name, result in asked.items() if result.error}
    answers = _logged(plan.dataset)
    answers |= {name: result.answers for name, result in asked.items() if not result.error}
    seen = {
        model.name: known_to(model, rows, plan.spec, plan.dataset)
        for model in plan.fitted
        if (rows := asked[model.name].seen) is not None
    }
    errors |= dict.fromkeys(_spoilt(plan, seen), _NOTHING_NEW)
    scored = {
        n: _on_new_rows(plan.spec, answers[n], seen.get(n)) for n in answers if n not in errors
    }

    def held_out(own_design: Design, which: slice) -> HeldOutSet:
        trained = {
            name: SplitPredictions(
                predictions_of(own.of("fold")[which], "test"),
                next(iter(predictions_of(own.of("whole"), "train")), None),
            )
            for name, own in fits.items()
        }
        found = _held_out_set(plan.spec, plan.dataset, own_design, plan.measures, trained, scored)
        return replace(found, blends=blends)

    total = len(design.splits)
    last = design.final and Design(
        design.description, "rows", (design.final,), chronological=design.chronological
    )
    return Experiment(
        plan.spec,
        design,
        plan.measures,
        held_out(design, slice(total)),
        held_out(last, slice(total, None)) if last else None,
        fits,
        errors,
        models=models | {model.name: model for model in plan.fitted},
        answers=answers,
        seen=seen,
        unfamiliar={name: result.unfamiliar for name, result in asked.items()},
    )


def _trained(
    plan: Plan, finished: Sequence[FinishedJob]
) -> tuple[dict[str, Model], dict[str, ModelFits], dict[str, Message]]:
    """Every model, the fits of those that finished, and the errors of the others."""
    by_model = defaultdict(list)
    for fit in (own for own in finished if isinstance(own, Fit)):
        by_model[fit.job.model].append(fit)
    models, fits, errors = dict[str, Model](), dict[str, ModelFits](), {}
    for model in sorted(plan.models, key=lambda model: isinstance(model, Blend)):
        own = ModelFits(model, sorted(by_model[model], key=lambda fit: fit.job.index))
        if isinstance(model, Blend):
            own = blend_fits(plan, model, fits)
            if own.model.error and model.optional:
                continue
        models[model.name] = own.model
        if error := _why_failed(own, plan.design):
            errors[model.name] = error
        else:
            fits[model.name] = own
    return models, {own.name: fits[own.name] for own in plan.models if own.name in fits}, errors


def _why_failed(fits: ModelFits, design: Design) -> Message | None:
    """Averaging the splits that happened to work would flatter the model."""
    needed = fits.of("fold") + (fits.of("whole") if design.family == "bootstrap" else [])
    if not (failed := [fit.result.error for fit in needed if fit.result.error]):
        return fits.model.error
    told = {"error": failed[0], "failed": len(failed), "fits": len(needed)}
    return say("{error} (in {failed:,} of {fits:,} fits)", **told)


def _spoilt(plan: Plan, seen: Mapping[str, Array]) -> list[str]:
    """The plan has left out the rows that a saved model has seen, unless too few would remain."""
    tested = np.concatenate([split.test for split in plan.design.all_splits])
    return [] if "seen_rows" in plan.spec.mute else [n for n in seen if seen[n][tested].any()]


def _on_new_rows(
    spec: Spec, answers: Mapping[RowSetName, Predictions], seen: Array | None
) -> Predictions:
    labelled = answers["labelled"]
    return labelled if seen is None or "seen_rows" in spec.mute else labelled.take(~seen)


def _at_threshold(spec: Spec, dataset: Dataset) -> Dataset:
    """A fixed one cuts every logged column, the baseline's too."""
    if not (dataset.row_sets and isinstance(threshold := spec.threshold, float)):
        return dataset

    def cut(predictions: Predictions) -> Predictions:
        return predictions if predictions.scores is None else predictions.at_threshold(threshold)

    parts = {
        part: replace(
            rows, logged={name: cut(predictions) for name, predictions in rows.logged.items()}
        )
        for part, rows in dataset.row_sets.items()
    }
    return replace(dataset, row_sets=parts)


def _logged(dataset: Dataset) -> dict[str, Mapping[RowSetName, Predictions]]:
    answers: dict[str, dict[RowSetName, Predictions]] = defaultdict(dict)
    for part, rows in dataset.row_sets.items():
        for name, predictions in rows.logged.items():
            answers[name][part] = predictions
    return {name: parts for name, parts in answers.items() if name != BASELINE}


def _held_out_set(
    spec: Spec,
    dataset: Dataset,
    design: Design,
    measures: Measures,
    trained: Mapping[str, SplitPredictions],
    answers: Mapping[str, Predictions],
) -> HeldOutSet:
    held_out = HeldOutSet.of(dataset, design, trained, spec.seed)
    # A tuned threshold has found the best class already.
    tuned = isinstance(measures.threshold, Metric) and not dataset.own_baseline
    held_out = held_out if tuned else with_baseline(held_out, measures.rankings[0])
    untrained = {
        name: answering_every_row(predictions, held_out) for name, predictions in answers.items()
    }
    return replace(held_out, models={**trained, **untrained, **held_out.models})
