"""Training rows in the form that a model takes, and fitting an estimator on them."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import sklearn
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from evalcore.core.arrays import Array, digest
from evalcore.core.dataset import Dataset
from evalcore.core.predictions import BASELINE, LISTS, Predictions
from evalcore.fitting.inputs import columns_of, takes_counts
from evalcore.fitting.jobs import FitJob
from evalcore.fitting.predictor import Predictor, own_copy
from evalcore.models.anatomy import last_step, parts_of, unfitted_copy
from evalcore.models.boosters import Labelled, any_booster_of, booster_of
from evalcore.models.model import TrainedModel
from evalcore.models.native import NativeRecipe
from evalcore.models.recipe import Recipe
from evalcore.models.splines import settle_columns
from evalcore.models.weights import KEY, is_search, needs_routing, open_to_weights, request_weights
from evalcore.resampling.folds import inner_splits
from evalcore.tables.columns.as_given import InContainer, feature_rows, groups_given


@dataclass(eq=False)
class Training:
    """Models of a fold that take the same form share one."""

    dataset: Dataset
    model: TrainedModel  # the first of them
    rows: Array
    present: Array  # what the model's Coding noted of their truth
    watched: Array | None  # rows held out for early stopping
    recipe: Any = None
    inputs: Any = None
    _encoded: dict[str, Any] = field(default_factory=dict)

    @staticmethod
    def prepare(dataset: Dataset, rows: Array, job: FitJob) -> "Training":
        model, watched, coding = job.model, None, job.model.inputs.coding
        if model.stops_early:
            inner = inner_splits(dataset, rows, job.tuning.folds, job.seed, job.tuning.gap)[-1]
            rows, watched = inner.train, inner.test
        present = coding.present(dataset.target, dataset.y[rows])
        if watched is not None:
            watched = watched[coding.known(dataset.y[watched], present)]
        training = Training(dataset, model, rows, present, watched)
        training._fit_recipe(job.seed)
        return training

    def frame(self, rows: Array) -> pd.DataFrame:
        model = self.model
        return feature_rows(self.dataset, rows, columns_of(model, self.dataset), model.raw)

    def encode(self, rows: Array) -> Any:
        if self.model.name == BASELINE:
            return np.zeros((len(rows), 1))
        if (key := digest(rows)) not in self._encoded:
            frame = self.frame(rows)
            self._encoded[key] = self._shared(
                self.recipe.transform(frame) if self.recipe else frame
            )
        return self._encoded[key]

    def labels(self, rows: Array) -> Any:
        """Beside the table as given, the truth as written has that table's index."""
        dataset, coding = self.dataset, self.model.inputs.coding
        y = coding.for_fit(dataset.target, dataset.y[rows], self.present)
        if not (coding.written and self.model.raw) or self.recipe:
            return y
        user_frame = dataset.raw.user_frame
        index = user_frame.features.index[rows] if user_frame else rows
        return (
            pd.DataFrame(y, index) if y.ndim > 1 else pd.Series(y, index, name=dataset.target.name)
        )

    def predict(self, predictor: Predictor, rows: Array) -> Predictions:
        predictions = predictor.predict_inputs(self.encode(rows), len(rows))
        return self.dataset.truths(rows).with_outputs_of(predictions)

    def labelled(self, inputs: Any, rows: Array) -> Labelled:
        beside = self.dataset.weights, self.dataset.context.get(LISTS)
        weights, lists = (None if own is None else own[rows] for own in beside)
        return Labelled(own_copy(inputs), self.labels(rows), weights, lists)

    def independent(self, own: Labelled) -> Labelled | None:
        """One of each set of copies. With groups or time, a row's neighbours give it away."""
        roles = self.dataset.roles
        if roles.groups is not None or roles.times is not None:
            return None
        firsts = np.sort(np.unique(self._units(), return_index=True)[1])
        if len(firsts) == len(self.rows):
            return own
        return Labelled(*(part if part is None else _safe_indexing(part, firsts) for part in own))

    def _units(self) -> Array:
        together = self.dataset.roles.together
        return self.rows if together is None else together[self.rows]  # a bootstrap repeats rows

    def _fit_recipe(self, seed: int) -> None:
        model, dataset = self.model, self.dataset
        container = (
            dataset.raw.user_frame.container if model.raw and dataset.raw.user_frame else "pandas"
        )
        y, target_type = model.inputs.coding.for_encoder(dataset.y[self.rows], self.present)
        if model.name == BASELINE:
            pass
        elif model.inputs.preprocess in ("scaled", "unscaled"):
            scale = model.inputs.preprocess == "scaled"
            self.recipe = Recipe(scale, seed, target_type, takes_counts(model))
        elif container != "pandas":
            self.recipe = InContainer(container)
        elif booster_of(model.estimator):
            own = zip(self.frame(self.rows[:0]), columns_of(model, dataset), strict=True)
            texts = [label for label, name in own if dataset.types.get(name) == "text"]
            self.recipe = NativeRecipe(model.estimator, texts, seed, target_type)
        if not hasattr(self.recipe, "fit_transform"):
            self.inputs = self.encode(self.rows)
            return
        weights = None if dataset.weights is None else dataset.weights[self.rows]
        inputs = self.recipe.fit_transform(self.frame(self.rows), y, weights, self._units())
        self.inputs = self._shared(inputs)
        # Cross-fitted encodings are for fitting only; any other matrix also scores the rows.
        if not self.recipe.cross_fitted:
            self._encoded[digest(self.rows)] = self.inputs

    def _shared(self, inputs: Any) -> Any:
        """One model must not be able to change the matrix that the next is given."""
        if isinstance(self.recipe, Recipe) and not self.recipe.sparse:
            inputs.flags.writeable = False
        return inputs


def fit(model: TrainedModel, params: dict[str, Any], training: Training) -> Predictor:
    estimator, target = unfitted_copy(model.estimator), training.dataset.target
    if params:
        chosen = {
            model.search.paths[key]: clone(value, safe=False) for key, value in params.items()
        }
        estimator.set_params(**chosen)
    coding, config = model.inputs.coding, model.runtime.config
    coding.adapt(estimator, target, training.present)
    rounds: list[int] = []

    def labelled(inputs: Any, rows: Array, column: int | None) -> Labelled:
        own = training.labelled(inputs, rows)
        return own if column is None else own._replace(y=np.asarray(own.y)[:, column])

    def fit_one(copy: Any, column: int | None) -> None:
        if isinstance(training.recipe, NativeRecipe) and (booster := booster_of(copy)):
            booster.meet(copy, training.inputs)
        own = labelled(training.inputs, training.rows, column)
        own = own._replace(weights=None) if model.unweighted else own
        with sklearn.config_context(**config):
            rows = training.watched
            watched = None if rows is None else labelled(training.encode(rows), rows, column)
            if fitter := coding.fitter(copy):
                rounds.extend(filter(None, [fitter(copy, own, watched)]))
                return
            if watched:
                rounds.append(_fit_watching(copy, own, watched))
                return
            if model.settle and not params and (independent := training.independent(own)):
                model.settle(copy, independent)
            _fit_plainly(copy, own, training)
        settle_columns(copy)

    estimator = coding.fitted(estimator, training.present, fit_one)
    predictor = Predictor(
        target, training.recipe, estimator, training.present, written=coding.written, config=config
    )
    return replace(predictor, rounds=max(rounds, default=None))


def _fit_watching(estimator: Any, own: Labelled, watched: Labelled) -> int:
    """The watched rows pass through the steps before the booster, but through no sampler."""
    while isinstance(estimator, Pipeline):
        for _, step in estimator.steps[:-1]:
            if hasattr(step, "fit_resample"):
                inputs, y = step.fit_resample(own.inputs, own.y)
                own = Labelled(inputs, y, None)
            elif step not in (None, "passthrough"):
                own = own._replace(inputs=step.fit_transform(own.inputs, own.y))
                watched = watched._replace(inputs=step.transform(watched.inputs))
        estimator = estimator.steps[-1][1]
    booster = any_booster_of(last_step(estimator))
    assert booster
    return booster.fit_watching(estimator, own, watched)


def _fit_plainly(estimator: Any, own: Labelled, training: Training) -> None:
    """With the weights and the groups, by metadata routing where nothing else carries them."""
    dataset, users_routing = training.dataset, sklearn.get_config()["enable_metadata_routing"]
    if own.weights is None and dataset.roles.groups is None:
        estimator.fit(own.inputs, own.y)
        return
    splitters = [getattr(part, "cv", None) for part in parts_of(estimator)]
    asking = [cv for cv in splitters if get_routing_for_object(cv).consumes("split", ["groups"])]
    searches = is_search(estimator) and hasattr(splitters[0], "split")
    deep = (
        dataset.roles.groups is not None and asking and not (searches and asking == splitters[:1])
    )
    routed = bool(users_routing or deep or (own.weights is not None and needs_routing(estimator)))
    keywords = {}
    if own.weights is not None:
        keywords[KEY if routed else open_to_weights(estimator)] = own.weights
    with sklearn.config_context(enable_metadata_routing=routed):
        if keywords and routed and not users_routing:
            request_weights(estimator)
        if dataset.roles.groups is not None and (
            asking or _takes_groups(estimator, routed, searches)
        ):
            groups = groups_given(dataset)
            keywords |= {} if groups is None else {"groups": groups[training.rows]}
        estimator.fit(own.inputs, own.y, **keywords)


def _takes_groups(estimator: Any, routed: bool, searches: bool) -> bool:
    if routed:
        return bool(get_routing_for_object(estimator).consumes("fit", ["groups"]))
    return searches or has_fit_parameter(estimator, "groups")
