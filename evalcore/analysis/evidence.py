"""Fold results, or given predictions, arranged by model and split."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from evalcore.documents.result import FitCounts
from evalcore.errors import InputError
from evalcore.fitting.planning import Plan
from evalcore.fitting.results import Fit, ModelFits, predictions_of
from evalcore.inference.baseline import with_baseline
from evalcore.inference.stage import HeldOut, Stage
from evalcore.metrics.metric import Metric
from evalcore.models.building import Model
from evalcore.records import Array, Dataset, Predictions, Split
from evalcore.resampling.design import Design
from evalcore.resampling.methods import check_groups
from evalcore.spec.measures import Measures, resolve_measures
from evalcore.spec.model import ScoreSpec, Spec


@dataclass(frozen=True, eq=False)
class Evidence:
    spec: Spec | ScoreSpec
    design: Design
    measures: Measures
    choosing: Stage
    final: Stage | None = None
    fits: Mapping[str, ModelFits] = field(default_factory=dict)  # of the models that finished
    errors: Mapping[str, str] = field(default_factory=dict)
    counts: FitCounts = field(default_factory=FitCounts)
    models: Mapping[str, Model] = field(default_factory=dict)  # failed ones too

    @property
    def dataset(self) -> Dataset:
        return self.choosing.dataset

    @property
    def reported(self) -> Stage:
        return self.final or self.choosing

    def predictions_table(self) -> pd.DataFrame:
        """One line for each held-out prediction."""
        stages = (
            [(self.choosing, "validation"), (self.final, "test")]
            if self.final
            else [(self.choosing, "test")]
        )
        tables, first = [], 0
        for stage, part in stages:
            splits = first + np.repeat(
                np.arange(len(stage.splits)), [len(s.test) for s in stage.splits]
            )
            tables += [
                pd.DataFrame(
                    {"model": name, "split": splits} | self._columns(held.pooled) | {"part": part}
                )
                for name, held in stage.models.items()
            ]
            first += len(stage.splits)
        columns = ["model", "split", "row", "truth", "prediction"]
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)

    def _columns(self, pooled: Predictions) -> dict[str, object]:
        classes = pooled.target.classes
        labels = pd.array(classes, dtype="str")

        def shown(values: Array | None) -> object:
            values = np.full(len(pooled), -1) if values is None else values
            return labels.take(values, allow_fill=True) if classes else values

        columns = {"row": self.dataset.rows[pooled.rows], "truth": shown(pooled.truth)}
        columns["prediction"] = shown(pooled.prediction)
        columns |= {f"p:{label}": np.nan for label in classes}
        if pooled.scores is not None:
            prefix = "p" if pooled.probabilistic else "score"
            columns |= {f"{prefix}:{label}": pooled.scores[:, k] for k, label in enumerate(classes)}
        return columns


def from_fits(plan: Plan, finished: Sequence[Fit]) -> Evidence:
    by_model = defaultdict(list)
    for fit in finished:
        by_model[fit.job.model].append(fit)
    design, fits, errors = plan.design, {}, {}
    for model in plan.models:
        own = ModelFits(model, sorted(by_model[model], key=lambda fit: fit.job.index))
        needed = own.of("fold") + (own.of("whole") if design.family == "bootstrap" else [])
        # Averaging the splits that happened to work would flatter the model.
        if failed := [fit.result.error for fit in needed if fit.result.error]:
            errors[model.name] = f"{failed[0]} (in {len(failed):,} of {len(needed):,} fits)"
            if model.raw_fault:
                errors[model.name] = _failed_twice(model.raw_fault, failed[0])
        elif model.error:
            errors[model.name] = model.error
        else:
            fits[model.name] = own

    def held_out(own: ModelFits, which: slice) -> HeldOut:
        apparent = next(iter(predictions_of(own.of("whole"), "train")), None)
        return HeldOut(predictions_of(own.of("fold")[which], "test"), apparent)

    def fair(stage: Stage) -> Stage:
        tuned = isinstance(plan.measures.threshold, Metric)  # that has found the best class
        return stage if tuned else with_baseline(stage, plan.measures.rankings[0])

    total, seed, final = len(design.splits), plan.spec.seed, None
    models = {name: held_out(own, slice(total)) for name, own in fits.items()}
    choosing = fair(Stage.of(plan.dataset, design, models, seed))
    if design.final:
        models = {name: held_out(own, slice(total, None)) for name, own in fits.items()}
        final = fair(Stage(plan.dataset, "rows", [design.final], models, seed))
    reused = [fit.result.reused for fit in finished if fit.job.model in plan.models]
    counts = FitCounts(computed=reused.count(False), reused=reused.count(True))
    every = {model.name: model for model in plan.models}
    return Evidence(plan.spec, design, plan.measures, choosing, final, fits, errors, counts, every)


def _failed_twice(as_given: str, preprocessed: str) -> str:
    if as_given == preprocessed:
        return as_given
    return f"{as_given} (With foldwise's preprocessing it fails too: {preprocessed:.200})"


def from_predictions(
    spec: ScoreSpec, dataset: Dataset, given: Mapping[str, Predictions]
) -> Evidence:
    measures = resolve_measures(spec, dataset.target)
    if isinstance(spec.threshold, str):
        raise InputError(
            "A threshold tuned on the rows that it is scored on would flatter the model. "
            "Give --threshold a number."
        )
    if (threshold := spec.threshold) is not None:
        given = {n: p if p.scores is None else p.at_threshold(threshold) for n, p in given.items()}
    fold_of = (
        np.zeros(len(dataset), int) if dataset.folds is None else pd.factorize(dataset.folds)[0]
    )
    splits = tuple(
        Split(np.flatnonzero(fold_of == k), len(dataset)) for k in range(fold_of.max() + 1)
    )
    design = Design("predictions made elsewhere", "rows", splits, method="given")
    if len(splits) > 1:
        description = f"{design.description}, in {len(splits):,} folds"
        design = Design(description, "folds", splits, method="given")
        check_groups(dataset, splits)
    models = {name: HeldOut([p.take(split.test) for split in splits]) for name, p in given.items()}
    stage = with_baseline(Stage.of(dataset, design, models, spec.seed), measures.rankings[0])
    return Evidence(spec, design, measures, stage)
