"""A frame for LightGBM, XGBoost or CatBoost: only what they would refuse is changed."""

import re
from collections.abc import Set
from typing import Any

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.models.anatomy import library_of
from evalcore.models.boosters import booster_of, named_columns
from evalcore.models.recipe import Recipe

MISSING_LEVEL = "(missing)"
REFUSED_IN_NAMES = re.compile(r'[\[\]{}":,<]')


class NativeRecipe:
    """Numbers and their gaps stay. Words are categories. Dates and free text are encoded."""

    ordered: Set[Any] = frozenset()  # LightGBM splits such categories as it splits numbers

    def __init__(self, estimator: Any, texts: list[Any], seed: int, target_type: str) -> None:
        self._estimator, self._texts = estimator, texts
        self.rest = Recipe(False, seed, target_type)
        self.fills_gaps = "catboost" in library_of(estimator)  # it takes only text as a level

    @property
    def cross_fitted(self) -> bool:
        return bool(self.texts)

    def fit_transform(
        self, frame: pd.DataFrame, y: Array, weights: Array | None, units: Array | None = None
    ) -> pd.DataFrame:
        booster, estimator = booster_of(self._estimator), vars(self).pop("_estimator")
        assert booster
        self.own_texts = named_columns(estimator, ["text_features"], frame)
        listed = set(named_columns(estimator, booster.categories, frame)) - set(self.own_texts)
        self.dates = [
            name for name in frame if frame[name].dtype.kind == "M" and name not in listed
        ]
        self.texts = [name for name in self._texts if name not in {*listed, *self.own_texts}]
        words = {name for name in frame if frame[name].dtype.kind in "OU"} | listed
        self.levels = {
            name: self._levels(frame[name])
            for name in frame
            if name in words and name not in {*self.texts, *self.own_texts}
        }
        self.ordered = {
            name for name in self.levels if getattr(frame[name].dtype, "ordered", False)
        }
        encoded = self.dates + self.texts
        numbers = self.rest.fit_transform(frame[encoded], y, weights, units) if encoded else None
        return self._assemble(frame, numbers)

    def transform(self, frame: pd.DataFrame) -> pd.DataFrame:
        encoded = self.dates + self.texts
        return self._assemble(frame, self.rest.transform(frame[encoded]) if encoded else None)

    def _assemble(self, frame: pd.DataFrame, numbers: Array | None) -> pd.DataFrame:
        kept = frame.drop(columns=self.dates + self.texts)
        for name in self.own_texts:
            kept[name] = frame[name].fillna("").astype(object)
        for name, levels in self.levels.items():
            words = self._words(frame[name])
            if not self.fills_gaps:  # a level that training never saw is missing
                words = pd.Categorical.from_codes(
                    levels.get_indexer(words), levels, ordered=name in self.ordered
                )
            kept[name] = words.astype("category")
        if numbers is not None:
            encoded = pd.DataFrame(numbers, frame.index).add_prefix("encoded ")
            kept = pd.concat([kept, encoded], axis=1)
        if not self.fills_gaps and any(REFUSED_IN_NAMES.search(str(name)) for name in kept):
            kept.columns = np.arange(kept.shape[1]).astype(str)
        return kept

    def _levels(self, column: pd.Series) -> pd.Index:
        """Codes that are numbers keep the order of numbers, as `astype("category")` gives them."""
        if column.dtype.kind == "f" and not self.fills_gaps:
            return pd.Index(self._words(column.dropna().sort_values()).unique())
        return self._words(column).astype("category").cat.categories

    def _words(self, column: pd.Series) -> pd.Series:
        if column.dtype.kind == "f":
            column = column.map("{:.15g}".format, na_action="ignore")
        return column.astype("str").fillna(MISSING_LEVEL) if self.fills_gaps else column
