"""The blend that `save_model` writes: its members, each refitted on all rows."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evalcore.core.dataset import Dataset
from evalcore.core.messages import say
from evalcore.core.predictions import Predictions
from evalcore.fitting.blend_weights import blended
from evalcore.fitting.blending import blended_inner, blended_threshold
from evalcore.fitting.by_rows import Reader
from evalcore.fitting.jobs import FitJob
from evalcore.fitting.predictor import Predictor
from evalcore.fitting.results import FoldResult, with_its_type
from evalcore.fitting.saved import SavedModel
from evalcore.models.model import Blend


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
    fitting, pairs = dataset.target.kind.learning.fitting, zip(jobs, saved, strict=True)
    readers = tuple(fitting.picker(dataset, blend, job.model, own._conform) for job, own in pairs)
    mean, inner = WeightedMean(members, weights, readers), blended_inner(refits, weights)
    _, bounds = fitting.bounded(dataset, blend, FoldResult(inner=inner))
    predictor = BlendPredictor(
        dataset.target, None, mean, np.empty(0, int), threshold, bounds=bounds
    )
    whole = fitting.saved(dataset, jobs[0].split.train, blend, predictor)
    return FoldResult(threshold=threshold, pickled_model=pickle.dumps(whole))
