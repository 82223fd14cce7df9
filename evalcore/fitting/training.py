"""Training rows in the form that a model takes, and fitting an estimator on them."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import sklearn
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from evalcore.core.arrays import Array, digest
from evalcore.core.dataset import Dataset
from evalcore.core.predictions import BASELINE, Predictions
from evalcore.fitting.fitted import Fitted, own_copy
from evalcore.fitting.inputs import columns_of
from evalcore.fitting.jobs import FitJob
from evalcore.models.anatomy import last_step, parts_of, unfitted_copy
from evalcore.models.boosters import Labelled, any_booster_of, booster_of
from evalcore.models.building import Model
from evalcore.models.native import NativeRecipe
from evalcore.models.recipe import Recipe
from evalcore.models.weights import KEY, is_search, needs_routing, open_to_weights, request_weights
from evalcore.problems.classification.label_settings import translate_settings
from evalcore.resampling.folds import inner_splits
from evalcore.tables.columns.as_given import InContainer, feature_rows, groups_given, labels_given


@dataclass(eq=False)
class Training:
    """Models of a fold that take the same form share one."""

    dataset: Dataset
    model: Model  # the first of them
    rows: Array
    present: Array  # the classes among those rows, in the order that the estimator numbers them
    watched: Array | None  # rows held out for early stopping
    recipe: Any = None
    inputs: Any = None
    _encoded: dict[str, Any] = field(default_factory=dict)

    @staticmethod
    def prepare(dataset: Dataset, rows: Array, job: FitJob) -> "Training":
        model, watched, target = job.model, None, dataset.target
        if model.stops_early:
            inner = inner_splits(dataset, rows, job.tuning.folds, job.seed, job.tuning.gap)[-1]
            rows, watched = inner.train, inner.test
        present = np.unique(dataset.y[rows]) if target.classes else np.empty(0, int)
        if watched is not None and target.classes:
            watched = watched[np.isin(dataset.y[watched], present)]
        if model.labelling == "positive_last" and target.positive == 0:
            present = present[::-1]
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
        """Classes are renumbered from 0 without gaps, as some libraries demand, unless written."""
        if self.model.labelling != "written":
            y = self.dataset.y[rows]
            return pd.Index(self.present).get_indexer(y) if len(self.present) else y
        y, user_frame = labels_given(self.dataset)[rows], self.dataset.raw.user_frame
        if not self.model.raw or self.recipe:
            return y
        index = user_frame.features.index[rows] if user_frame else rows
        return pd.Series(y, index, name=self.dataset.target.name)

    def predict(self, fitted: Fitted, rows: Array) -> Predictions:
        predictions = fitted.predict_inputs(self.encode(rows), len(rows))
        return self.dataset.outcomes(rows).with_outputs_of(predictions)

    def labelled(self, inputs: Any, rows: Array) -> Labelled:
        weights = self.dataset.weights
        return Labelled(
            own_copy(inputs), self.labels(rows), None if weights is None else weights[rows]
        )

    def _fit_recipe(self, seed: int) -> None:
        model, dataset = self.model, self.dataset
        container = (
            dataset.raw.user_frame.container if model.raw and dataset.raw.user_frame else "pandas"
        )
        if model.name == BASELINE:
            pass
        elif model.preprocess in ("scaled", "unscaled"):
            self.recipe = Recipe(model.preprocess == "scaled", bool(dataset.target.classes), seed)
        elif container != "pandas":
            self.recipe = InContainer(container)
        elif booster_of(model.estimator):
            own = zip(self.frame(self.rows[:0]), columns_of(model, dataset), strict=True)
            texts = [label for label, name in own if dataset.types.get(name) == "text"]
            self.recipe = NativeRecipe(model.estimator, texts, seed)
        if not hasattr(self.recipe, "fit_transform"):
            self.inputs = self.encode(self.rows)
            return
        y = dataset.y[self.rows]
        y = np.searchsorted(np.sort(self.present), y) if len(self.present) else y
        weights = None if dataset.weights is None else dataset.weights[self.rows]
        self.inputs = self._shared(self.recipe.fit_transform(self.frame(self.rows), y, weights))
        # Cross-fitted target encodings are for fitting only; any other matrix also scores the rows.
        if not getattr(self.recipe, "many", None):
            self._encoded[digest(self.rows)] = self.inputs

    def _shared(self, inputs: Any) -> Any:
        """One model must not be able to change the matrix that the next is given."""
        if isinstance(self.recipe, Recipe):
            inputs.flags.writeable = False
        return inputs


def fit(model: Model, params: dict[str, Any], training: Training) -> Fitted:
    estimator, target = unfitted_copy(model.estimator), training.dataset.target
    if params:
        chosen = {model.paths[key]: clone(value, safe=False) for key, value in params.items()}
        estimator.set_params(**chosen)
    written = model.labelling == "written"
    if present := training.present.tolist():
        seen_as = {k: target.labels[k] if written else n for n, k in enumerate(present)}
        translate_settings(estimator, target, seen_as)
    if isinstance(training.recipe, NativeRecipe) and (booster := booster_of(estimator)):
        booster.meet(estimator, training.inputs)
    fitted = Fitted(
        target, training.recipe, estimator, training.present, written=written, config=model.config
    )
    own = training.labelled(training.inputs, training.rows)
    own = own._replace(weights=None) if model.unweighted else own
    with sklearn.config_context(**model.config):
        if training.watched is not None:
            watched = training.labelled(training.encode(training.watched), training.watched)
            return replace(fitted, rounds=_fit_watching(estimator, own, watched))
        _fit_plainly(estimator, own, training)
    return fitted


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
