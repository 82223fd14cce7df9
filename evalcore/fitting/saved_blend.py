"""The blend that `save_model` writes: its members, each refitted on all rows."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from evalcore.core.dataset import Dataset
from evalcore.core.messages import say
from evalcore.core.predictions import Predictions
from evalcore.fitting.blend_weights import blended
from evalcore.fitting.blending import blended_inner, blended_threshold
from evalcore.fitting.calibrating import with_bounds
from evalcore.fitting.inputs import columns_of
from evalcore.fitting.jobs import FitJob
from evalcore.fitting.predictor import Predictor
from evalcore.fitting.results import FoldResult, with_its_type
from evalcore.fitting.saved import SavedModel
from evalcore.models.model import Blend, TrainedModel
from evalcore.tables.columns.as_given import OwnColumns, PlainlyTyped

Reader = Callable[[pd.DataFrame], pd.DataFrame]


@dataclass(frozen=True, eq=False)
class WeightedMean:
    """In the place of an estimator."""

    members: tuple[Predictor, ...]
    weights: tuple[float, ...]
    readers: tuple[Reader | None, ...]  # for a member that takes other columns, or in another form


class BlendPredictor(Predictor):
    @property
    def members(self) -> Sequence[Predictor]:
        return self.estimator.members

    def predict_inputs(self, inputs: Any, count: int) -> Predictions:
        mean: WeightedMean = self.estimator
        parts = [
            member.predict_frame(read(inputs) if read else inputs)
            for member, read in zip(mean.members, mean.readers, strict=True)
        ]
        predictions = blended(parts, mean.weights)
        return predictions if self.threshold is None else predictions.at_threshold(self.threshold)


def saved_blend(
    dataset: Dataset, blend: Blend, jobs: Sequence[FitJob], refits: Sequence[FoldResult]
) -> FoldResult:
    """From the refits of its members."""
    for job, refit in zip(jobs, refits, strict=True):
        if refit.error:
            return FoldResult(
                error=say("{model}: {error}", model=job.model.name, error=refit.error)
            )
    weights = tuple(blend.weights[job.model] for job in jobs)
    threshold = blended_threshold(jobs[0].tuning.threshold, refits, weights)
    try:
        saved: list[SavedModel] = [pickle.loads(refit.pickled_model or b"") for refit in refits]
    except Exception as error:  # noqa: BLE001 - a user's class may fail to load in any way
        return FoldResult(error=with_its_type(error))
    members = tuple(replace(own._fitted, threshold=None, bounds=None) for own in saved)
    readers = (_reader(dataset, blend, j.model, own) for j, own in zip(jobs, saved, strict=True))
    mean = WeightedMean(members, weights, tuple(readers))
    _, bounds = with_bounds(dataset, blend, FoldResult(inner=blended_inner(refits, weights)))
    predictor = BlendPredictor(
        dataset.target, None, mean, np.empty(0, int), threshold, bounds=bounds
    )
    columns = columns_of(blend, dataset)
    whole = SavedModel.of(dataset, jobs[0].split.train, columns, blend.raw, predictor)
    return FoldResult(threshold=threshold, pickled_model=pickle.dumps(whole))


def _reader(
    dataset: Dataset, blend: Blend, member: TrainedModel, saved: SavedModel
) -> Reader | None:
    """From the rows as the blend has read them, to the rows as the member takes them."""
    columns = tuple(columns_of(member, dataset))
    alike = (member.raw, columns) == (blend.raw, blend.inputs.columns)
    if alike or dataset.target.kind.learning.own_fitting:
        return None
    if blend.raw:
        return saved._conform
    picked: Any = OwnColumns(columns)
    return PlainlyTyped(picked, dataset.raw.plain_dtypes) if member.raw else picked
