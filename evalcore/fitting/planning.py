"""A spec and a table become jobs, grouped into bundles that share their training rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from evalcore.errors import InputError
from evalcore.fitting.inputs import fall_back, with_inputs
from evalcore.fitting.jobs import FitJob, Tuning
from evalcore.fitting.opening import open_fitted
from evalcore.fitting.results import Fit
from evalcore.fitting.tuning import evenly
from evalcore.models.building import Model, build_model
from evalcore.models.options import ModelOptions
from evalcore.records import BASELINE, Dataset, Split
from evalcore.resampling import given
from evalcore.resampling.bootstrap import resample
from evalcore.resampling.custom import Splitter
from evalcore.resampling.design import Design
from evalcore.resampling.methods import can_train, make_design, repeated
from evalcore.resampling.units import Units, shuffled_by_stratum
from evalcore.spec.measures import Measures, resolve_measures
from evalcore.spec.model import Spec
from evalcore.tables.as_given import groups_given, labels_given

_MOST_FOLD_BUNDLES = 100  # past this, splits are so small that a task for each would cost more
_SHARED_BUNDLES = 20
_SPLITS_WITH_TRAINING_SCORES = 100
_SPLITS_FOR_EXTRAS = 5
_FEWEST_ROWS = 8  # on a learning curve
_BIAS_VARIANCE_RESAMPLES = 30


@dataclass(frozen=True, eq=False)
class Bundle:
    """The jobs of one `train` task."""

    label: str
    jobs: tuple[FitJob, ...]
    spent: list[float] = field(default_factory=list)  # the cost of each fit so far, for progress

    @property
    def cost(self) -> float:
        return sum(job.cost for job in self.jobs)


@dataclass(frozen=True, eq=False)
class Plan:
    spec: Spec
    dataset: Dataset
    design: Design
    measures: Measures
    models: tuple[Model, ...]  # those that are trained
    fitted: tuple[Model, ...] = ()
    bundles: tuple[Bundle, ...] = ()  # those that are yet to be trained
    tries_raw: bool = False  # whether some model is yet to show that it can take the raw table

    @property
    def provisional(self) -> bool:
        """Whether its fits may show that more are needed."""
        return self.tries_raw or bool(self.design.more_repeats)

    def job(self, model: Model, split: Split) -> FitJob:
        threshold = self.measures.threshold
        if model.name == BASELINE and isinstance(threshold, float):
            threshold = None  # it stays the majority class; a tuned one finds the best constant
        timed = self.design.chronological or self.dataset.times is not None
        gap = (self.spec.gap or 0) if timed else None
        tuning = Tuning(self.measures.rankings, self.spec.inner_folds, gap, threshold)
        return FitJob(model, split, self.spec.seed, tuning)

    def whole_job(self, model: Model) -> FitJob:
        return replace(self.job(model, Split(np.empty(0, int), len(self.dataset))), role="whole")

    @property
    def working(self) -> list[Model]:
        """The costliest first, so that a bundle never ends on its longest fit."""
        return sorted((m for m in self.models if m.error is None), key=lambda m: -m.cost)

    @property
    def rivals(self) -> list[Model]:
        return [model for model in self.working if model.name != BASELINE]


def make_plan(spec: Spec, dataset: Dataset) -> Plan:
    measures = resolve_measures(spec, dataset)
    entries = {name: entry for name, entry in spec.models.items() if not entry.untrained}
    entries = entries | {BASELINE: ModelOptions()} if spec.trains else {}
    if spec.trains:
        design = make_design(dataset, spec.method, spec, _splitter(spec, dataset), spec.tune)
    else:
        design = given.untrained(dataset, spec, ordered=spec.by is not None)
    design = given.where_logged(dataset, design)
    measures = _rankable(measures, dataset, design) if spec.trains else measures
    fitted = [open_fitted(name, e) for name, e in spec.models.items() if e.fitted is not None]
    loss = measures.rankings[0].loss
    models = tuple(
        with_inputs(build_model(name, entry, dataset.target, spec.seed, loss, spec.tune), dataset)
        for name, entry in entries.items()
    )
    if (original := dataset.original) and not any(model.raw for model in models):
        index_only = replace(original, features=original.features.iloc[:, :0], names=())
        dataset = replace(dataset, original=index_only)  # or each worker would get both copies
    plan = Plan(spec, dataset, design, measures, models, tuple(fitted))
    asked = [
        Bundle(f"nothing, and ask {m.name}", (replace(plan.whole_job(m), role="answer"),))
        for m in fitted
    ]
    bundles = (*asked, *(_bundles(plan) if spec.trains else ()))
    return replace(plan, bundles=bundles, tries_raw=any(model.fallback for model in models))


def with_fallbacks(plan: Plan, fits: Sequence[Fit]) -> Plan:
    """A pipeline that cannot take the table as given is fitted again, behind our preprocessing."""
    needed = [fit for fit in fits if fit.job.role in ("fold", "whole") and fit.result.raised]
    faults = {fit.job.model: str(fit.result.error) for fit in reversed(needed)}
    again = {
        model: fall_back(model, plan.dataset, faults[model])
        for model in plan.models
        if model.fallback and model in faults
    }
    bundles = _bundles(replace(plan, models=tuple(again.values()))) if again else ()
    return replace(
        plan,
        tries_raw=False,
        models=tuple(again.get(model, model) for model in plan.models),
        bundles=tuple(replace(bundle, label=f"{bundle.label}, again") for bundle in bundles),
    )


def with_more_repeats(plan: Plan) -> Plan:
    design = given.where_logged(plan.dataset, repeated(plan.dataset, plan.design, plan.spec))
    grown = replace(plan, design=design)
    return replace(grown, bundles=tuple(_fold_bundles(grown))[len(plan.design.splits) :])


def finished(plan: Plan) -> Plan:
    return replace(plan, bundles=(), design=replace(plan.design, more_repeats=()))


def _bundles(plan: Plan) -> tuple[Bundle, ...]:
    bundles = [*_fold_bundles(plan), *_extra_bundles(plan)]
    # Rounded, so that folds of nearly one size keep their order.
    return tuple(sorted(bundles, key=lambda bundle: -round(math.log2(bundle.cost) * 4)))


def one_feature(dataset: Dataset) -> str | None:
    """The feature's name, in a regression on one number."""
    alone = not dataset.target.classes and list(dataset.kinds.values()) == ["numeric"]
    return next(iter(dataset.kinds)) if alone else None


def _splitter(spec: Spec, dataset: Dataset) -> Splitter | None:
    if spec.cv is None:
        return None
    features = dataset.original.features if dataset.original else dataset.features
    return Splitter(spec.cv, features, labels_given(dataset), groups_given(dataset))


def _rankable(measures: Measures, dataset: Dataset, design: Design) -> Measures:
    if any(np.ptp(dataset.y[split.test]) for split in design.splits):
        return measures
    rankings = tuple(metric for metric in measures.rankings if metric.shape != "rank")
    if not rankings:
        metric = measures.rankings[0]
        raise InputError(f"{metric.name} cannot rank models here: {metric.undefined}.")
    return replace(measures, rankings=rankings)


def _fold_bundles(plan: Plan) -> Iterator[Bundle]:
    design, total, models = plan.design, len(plan.design.splits), plan.working
    scored = set(evenly(total, _SPLITS_WITH_TRAINING_SCORES if total <= 200 else 20).tolist())
    permuted = set(_enough_splits(design, _SPLITS_FOR_EXTRAS)) if plan.spec.importance else set()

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


def _extra_bundles(plan: Plan) -> Iterator[Bundle]:
    extras = {
        "all rows": _whole_jobs(plan),
        "learning curve": _learning_jobs(plan) if plan.spec.curves else [],
        "validation curve": _validation_jobs(plan),
        "bias and variance": _bias_variance_jobs(plan) if plan.spec.bias_variance else [],
    }
    for label, groups in extras.items():
        work = [group for group in groups if group]
        count = min(len(work), 10)
        for part in range(count):
            name = f"{label} {part + 1} of {count}" if count > 1 else label
            yield Bundle(name, tuple(job for group in work[part::count] for job in group))


def _whole_jobs(plan: Plan) -> Iterator[list[FitJob]]:
    """Fits on all rows: the bootstrap's apparent error, and the curves drawn over one feature."""
    probe = None
    if feature := one_feature(plan.dataset):
        column = plan.dataset.features[feature]
        probe = pd.DataFrame({feature: np.linspace(column.min(), column.max(), 200)})
    if probe is not None or plan.design.family == "bootstrap":
        yield [
            replace(plan.whole_job(m), probe=_probe_for(m, plan.dataset, probe))
            for m in plan.working
        ]


def _probe_for(model: Model, dataset: Dataset, probe: pd.DataFrame | None) -> pd.DataFrame | None:
    if probe is None or not (model.raw and dataset.original):
        return probe
    own = dataset.original.features.columns
    return probe.set_axis(own, axis=1) if len(own) == 1 else None


def _learning_jobs(plan: Plan) -> Iterator[list[FitJob]]:
    """Three smaller training sets on a fifth of the splits: 60% more fits, all of them cheaper."""
    dataset, design = plan.dataset, plan.design
    total = len(design.splits)
    shares = [0.1, 0.25, 0.5] if total >= 5 else [0.1, 0.3]
    if len(design.splits[0].train) < 10 * _FEWEST_ROWS:
        shares = [0.35, 0.5, 0.7][: len(shares)]
    for index in _enough_splits(design, min(10, total // 5), most=total // 5):
        split = design.splits[index]
        for point, share in enumerate(shares):
            smaller = Split(split.test, _part_of(plan, split.train, share, index))
            if len(smaller.train) >= _FEWEST_ROWS and can_train(dataset, smaller):
                jobs = (plan.job(model, smaller) for model in plan.rivals)
                yield [replace(job, role="learning", index=index, point=point) for job in jobs]


def _part_of(plan: Plan, rows: np.ndarray, share: float, draw: int) -> np.ndarray:
    dataset = plan.dataset
    if plan.design.chronological:
        order = (
            rows if dataset.times is None else rows[np.argsort(dataset.times[rows], kind="stable")]
        )
        return np.sort(order[-math.ceil(share * len(rows)) :])
    units = Units.among(dataset, rows)
    random = np.random.RandomState([plan.spec.seed, draw])
    order = shuffled_by_stratum(units.strata(dataset, 2, True), random)
    count = math.ceil(share * len(units))
    return units.rows_of(order[((np.arange(count) + 0.5) * len(units) / count).astype(int)])


def validation_points(model: Model) -> list[tuple[str, object]]:
    return [
        (key, value) for key, values in model.options.validation_curve.items() for value in values
    ]


def _validation_jobs(plan: Plan) -> Iterator[list[FitJob]]:
    for index in _enough_splits(plan.design, _SPLITS_FOR_EXTRAS):
        split = plan.design.splits[index]
        yield [
            replace(
                plan.job(model, split),
                role="validation",
                index=index,
                point=point,
                params={key: value},
            )
            for model in plan.rivals
            for point, (key, value) in enumerate(validation_points(model))
        ]


def _bias_variance_jobs(plan: Plan) -> Iterator[list[FitJob]]:
    dataset, final = plan.dataset, plan.design.final
    units = Units.among(dataset, final.train if final else None)
    for index, split in enumerate(resample(dataset, units, _BIAS_VARIANCE_RESAMPLES, plan.spec)):
        if len(split.test) and can_train(dataset, split):
            jobs = (plan.job(model, split) for model in plan.rivals)
            yield [
                replace(j, role="bias_variance", index=index, score_training=False) for j in jobs
            ]


def _enough_splits(design: Design, wanted: int, most: int | None = None) -> Sequence[int]:
    """The first splits; more of them when they are so small that a few would hold no evidence."""
    total = len(design.splits)
    if design.chronological:
        return range(total - min(max(wanted, 1), total), total)  # the latest know the most
    if design.family == "rows":
        wanted = max(wanted, 200 // len(design.splits[0].test))
        return evenly(total, max(1, min(wanted, total if most is None else most))).tolist()
    return range(max(1, min(wanted, total)))
