"""The fits beyond the folds: on all rows, for curves, and for bias and variance."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from evalcore.core.arrays import evenly
from evalcore.core.dataset import Dataset
from evalcore.core.splits import Split
from evalcore.fitting.jobs import FitJob
from evalcore.fitting.plan import Bundle, Plan
from evalcore.models.model import TrainedModel
from evalcore.resampling.bootstrap import resample
from evalcore.resampling.design import Design
from evalcore.resampling.methods import can_train
from evalcore.resampling.units import Units, shuffled_by_stratum

SPLITS_FOR_EXTRAS = 5
_FEWEST_ROWS = 8  # on a learning curve
_BIAS_VARIANCE_RESAMPLES = 30


def extra_bundles(plan: Plan) -> Iterator[Bundle]:
    curves = plan.spec.curves and not plan.measures.rankings[0].moves_with_size
    curves &= plan.dataset.target.kind.learning.fitting.has_learning_curves
    extras = {
        "all rows": _whole_jobs(plan),
        "learning curve": _learning_jobs(plan) if curves else [],
        "validation curve": _validation_jobs(plan),
        "bias and variance": _bias_variance_jobs(plan) if plan.spec.bias_variance else [],
    }
    for label, groups in extras.items():
        work = [group for group in groups if group]
        count = min(len(work), 10)
        for part in range(count):
            name = f"{label} {part + 1} of {count}" if count > 1 else label
            yield Bundle(name, tuple(job for group in work[part::count] for job in group))


def whole_bundles(plan: Plan) -> Iterator[Bundle]:
    """Those without which there is no score."""
    if plan.design.family == "bootstrap":
        yield from (Bundle("all rows", tuple(jobs)) for jobs in _whole_jobs(plan))


def _whole_jobs(plan: Plan) -> Iterator[list[FitJob]]:
    """Fits on all rows: the bootstrap's apparent error, and the kind's probe."""
    probe = plan.dataset.target.kind.learning.figure_rows(plan.dataset)
    if probe is not None or plan.design.family == "bootstrap":
        yield [
            replace(plan.whole_job(m), probe=_probe_for(m, plan.dataset, probe))
            for m in plan.working
        ]


def _probe_for(
    model: TrainedModel, dataset: Dataset, probe: pd.DataFrame | None
) -> pd.DataFrame | None:
    if probe is None or not (model.raw and dataset.raw.user_frame):
        return probe
    own = dataset.raw.user_frame.features.columns
    return probe.set_axis(own, axis=1) if len(own) == probe.shape[1] else None


def _learning_jobs(plan: Plan) -> Iterator[list[FitJob]]:
    """Three smaller training sets on a fifth of the splits: 60% more fits, all of them cheaper."""
    dataset, design = plan.dataset, plan.design
    total = len(design.splits)
    shares = [0.1, 0.25, 0.5] if total >= 5 else [0.1, 0.3]
    if len(design.splits[0].train) < 10 * _FEWEST_ROWS:
        shares = [0.35, 0.5, 0.7][: len(shares)]
    for index in enough_splits(design, min(10, total // 5), most=total // 5):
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
            rows
            if dataset.roles.times is None
            else rows[np.argsort(dataset.roles.times[rows], kind="stable")]
        )
        return np.sort(order[-math.ceil(share * len(rows)) :])
    units = Units.among(dataset, rows)
    random = np.random.RandomState([plan.spec.seed, draw])
    order = shuffled_by_stratum(units.strata(dataset, 2, True), random)
    count = math.ceil(share * len(units))
    return units.rows_of(order[((np.arange(count) + 0.5) * len(units) / count).astype(int)])


def validation_points(model: TrainedModel) -> list[tuple[str, object]]:
    return [
        (key, value) for key, values in model.options.validation_curve.items() for value in values
    ]


def _validation_jobs(plan: Plan) -> Iterator[list[FitJob]]:
    for index in enough_splits(plan.design, SPLITS_FOR_EXTRAS):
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


def enough_splits(design: Design, wanted: int, most: int | None = None) -> Sequence[int]:
    """The first splits; more of them when they are so small that a few would show nothing."""
    total = len(design.splits)
    if design.chronological:
        return range(total - min(max(wanted, 1), total), total)  # the latest know the most
    if design.family == "rows":
        wanted = max(wanted, 200 // len(design.splits[0].test))
        return evenly(total, max(1, min(wanted, total if most is None else most))).tolist()
    return range(max(1, min(wanted, total)))
