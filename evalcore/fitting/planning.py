"""A spec and a table become a Plan, which its first fits may revise."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from evalcore.core.arrays import evenly
from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError, suggest
from evalcore.core.messages import say
from evalcore.core.notes import Setting
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import sentences
from evalcore.fitting.calibrating import check_enough_rows
from evalcore.fitting.extras import SPLITS_FOR_EXTRAS, enough_splits, extra_bundles, whole_bundles
from evalcore.fitting.inputs import with_inputs
from evalcore.fitting.jobs import AskJob, FitJob
from evalcore.fitting.plan import Bundle, Plan
from evalcore.fitting.pretrained.opening import open_fitted
from evalcore.fitting.unseen import testable
from evalcore.models.building import about_model, build_model
from evalcore.models.catalog import BLEND, default_models
from evalcore.models.model import Blend, TrainedModel
from evalcore.models.options import ModelOptions
from evalcore.resampling import given
from evalcore.resampling.custom import Splitter
from evalcore.resampling.design import Design
from evalcore.resampling.methods import make_design, repeated
from evalcore.spec.measures import Measures, resolve_measures
from evalcore.spec.model import Spec
from evalcore.tables.columns.as_given import column_names, groups_given

_MOST_FOLD_BUNDLES = 100  # past this, splits are so small that a task for each would cost more
_SHARED_BUNDLES = 20
_SPLITS_WITH_TRAINING_SCORES = 100


def make_plan(spec: Spec, dataset: Dataset) -> Plan:
    blend_is_named = _names_the_blend(spec)
    spec = _with_default_models(spec, dataset)
    measures = resolve_measures(spec, dataset)
    entries = {name: entry for name, entry in spec.models.items() if not entry.untrained}
    _check_the_saved_name(spec, [name for name in entries if name != BASELINE])
    entries = entries | {BASELINE: ModelOptions()} if spec.trains else {}
    if own := dataset.target.kind.splitting.design(dataset, spec):
        design = own
    elif spec.trains:
        design = make_design(dataset, spec.method, spec, _splitter(spec, dataset), spec.tune)
        check_enough_rows(dataset, design.splits)
    else:
        design = given.untrained(dataset, spec, ordered=spec.by is not None)
    fitted = [open_fitted(name, e) for name, e in spec.models.items() if e.fitted is not None]
    design = testable(spec, dataset, design, fitted)
    measures = _rankable(measures, dataset, design) if spec.trains else measures
    loss = measures.rankings[0].loss
    size = len(dataset), 1.0 if dataset.weights is None else float(dataset.weights.mean())
    models = tuple(
        with_inputs(
            build_model(name, entry, dataset.target, spec.seed, loss, spec.tune, *size), dataset
        )
        for name, entry in entries.items()
    )
    if blend_is_named:
        _check_members(models)
    else:
        models = tuple(replace(m, optional=True) if isinstance(m, Blend) else m for m in models)
    if not any(model.raw for model in models):
        dataset = _without_user_frame(dataset)
    plan = Plan(spec, dataset, design, measures, models, tuple(fitted))
    asked = [Bundle(m.name, (AskJob(m, 10.0 * (len(dataset) + 500)),), verb="ask") for m in fitted]
    bundles = (*asked, *(_bundles(plan) if spec.trains else ()))
    return replace(plan, bundles=bundles)


def with_more_repeats(plan: Plan) -> Plan:
    design = repeated(plan.dataset, plan.design, plan.spec)
    design = testable(plan.spec, plan.dataset, design, plan.fitted)
    grown = replace(plan, design=design)
    return replace(grown, bundles=tuple(_fold_bundles(grown))[len(plan.design.splits) :])


def finished(plan: Plan) -> Plan:
    return replace(plan, bundles=(), design=replace(plan.design, more_repeats=()))


def alternative(plan: Plan, spec: Spec, dataset: Dataset, setting: Setting) -> Plan:
    """Its models on other splits or columns: in one pass, and with no curves."""
    design = plan.design
    if "drop" not in setting or design.method == "kfold":
        splitter = _splitter(spec, dataset)
        design = make_design(dataset, spec.method, spec, splitter, spec.tune, one_pass=True)
        design = testable(spec, dataset, design, plan.fitted)
    models = tuple(_among_columns(model, dataset) for model in plan.models)
    if not any(model.raw for model in models):
        dataset = _without_user_frame(dataset)
    spec, design = spec.model_copy(update={"importance": False}), replace(design, more_repeats=())
    other = Plan(spec, dataset, design, plan.measures, models, plan.fitted, setting=setting)
    words = ", ".join(f"{key}: {value}" for key, value in setting.items())
    bundles = (*_fold_bundles(other), *whole_bundles(other))
    return replace(other, bundles=tuple(replace(b, label=f"{b.label} ({words})") for b in bundles))


def _with_default_models(spec: Spec, dataset: Dataset) -> Spec:
    """The spec's own default cannot know the kind of problem."""
    names = default_models(dataset.target.kind.learning)
    if "models" in spec.model_fields_set or names == list(spec.models):
        return spec
    return spec.model_copy(update={"models": dict.fromkeys(names, ModelOptions())})


def _names_the_blend(spec: Spec) -> bool:
    gated = (name for gate in spec.gates for name in (gate.model, gate.beats, gate.no_worse_than))
    return "models" in spec.model_fields_set or BLEND in (spec.champion, spec.save_model, *gated)


def _check_the_saved_name(spec: Spec, trained: Sequence[str]) -> None:
    if isinstance(name := spec.save_model, str) and name not in trained:
        fault = say("`save_model` names '{name}', which is no model trained here.", name=name)
        raise InputError(sentences(fault, suggest(name, trained)))


def _check_members(models: Sequence[TrainedModel]) -> None:
    blends = [model.name for model in models if isinstance(model, Blend)]
    if blends and sum(model.name not in (BASELINE, *blends) for model in models) < 2:
        fault = say(
            "it averages the other models that are trained here, so name two or more beside it, "
            "such as [linear, forest, blend]."
        )
        raise about_model(blends[0], fault)


def _among_columns(model: TrainedModel, dataset: Dataset) -> TrainedModel:
    """Always a new Model, since fits are told apart by theirs."""
    offered, own = column_names(dataset, model.raw), model.inputs.columns
    columns = own and tuple(name for name in own if name in offered)
    error = say("it is left with no column") if columns == () else model.error
    return replace(model, inputs=replace(model.inputs, columns=columns), error=error)


def _without_user_frame(dataset: Dataset) -> Dataset:
    """Only its index stays, or each worker would get both copies of the table."""
    if not (user_frame := dataset.raw.user_frame):
        return dataset
    index_only = replace(user_frame, features=user_frame.features.iloc[:, :0], names=())
    return dataset.with_user_frame(index_only)


def _bundles(plan: Plan) -> tuple[Bundle, ...]:
    bundles = [*_fold_bundles(plan), *extra_bundles(plan)]
    # Rounded, so that folds of nearly one size keep their order.
    return tuple(sorted(bundles, key=lambda bundle: -round(math.log2(bundle.cost) * 4)))


def _splitter(spec: Spec, dataset: Dataset) -> Splitter | None:
    if spec.cv is None:
        return None
    features = dataset.raw.user_frame.features if dataset.raw.user_frame else dataset.features
    truth = dataset.target.kind.learning.as_written(dataset.target, dataset.y)
    return Splitter(spec.cv, features, truth, groups_given(dataset))


def _rankable(measures: Measures, dataset: Dataset, design: Design) -> Measures:
    """Without the metrics that compare rows, if no test set has two that differ."""
    truths = (dataset.y[split.test] for split in design.splits)
    if any((truth != truth[:1]).any() for truth in truths):
        return measures
    rankings = tuple(metric for metric in measures.rankings if metric.shape != "rank")
    if not rankings:
        metric = measures.rankings[0]
        raise InputError(
            say(
                "{metric} cannot rank models here: {reason}.",
                metric=metric.name,
                reason=metric.undefined,
            )
        )
    return replace(measures, rankings=rankings)


def _fold_bundles(plan: Plan) -> Iterator[Bundle]:
    design, total, models = plan.design, len(plan.design.splits), plan.working
    scored = set(evenly(total, _SPLITS_WITH_TRAINING_SCORES if total <= 200 else 20).tolist())
    permuted = set(enough_splits(design, SPLITS_FOR_EXTRAS)) if plan.spec.importance else set()

    def jobs(index: int) -> list[FitJob]:
        return [
            replace(
                plan.job(model, design.splits[index] if index < total else design.all_splits[-1]),
                index=index,
                score_training=index in scored or index == total,
                permute=index in permuted and model.name != BASELINE,
            )
            for model in models
        ]

    for block in np.array_split(
        np.arange(total), total if total <= _MOST_FOLD_BUNDLES else _SHARED_BUNDLES
    ):
        first, last = block[0] + 1, block[-1] + 1
        label = f"fold {first} of {total}" if first == last else f"folds {first}-{last} of {total}"
        yield Bundle(label, tuple(job for index in block.tolist() for job in jobs(index)))
    if design.final:
        yield Bundle("final test", tuple(jobs(total)))
