"""Typed columns become a matrix of numbers, with everything learnt from the training rows alone.

The numeric and one-hot parts equal scikit-learn's SimpleImputer, StandardScaler and OneHotEncoder.
They are written out because those cost more than a small model's fit, on every split.
"""

from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder

from evalcore.core.arrays import Array
from evalcore.core.marked import are_marked, marks_of
from evalcore.core.sparse_rows import packed_width, unpacked
from evalcore.models.target_means import fit_transform_weighted
from evalcore.models.texts import (
    Fitted,
    as_targets,
    fit_matrix_summary,
    fit_summary,
    fit_words,
    inner_folds,
)

MAX_ONE_HOT = 50
_DATE_PARTS = 5


class Recipe:
    # The place among `numeric` and the mark, such as -999, that each flag stands for.
    flags: tuple[tuple[int, float], ...] = ()
    sparse = False  # whether the matrix is, as it holds the texts' words themselves

    def __init__(
        self, scale: bool, seed: int, target_type: str = "continuous", counts: bool = False
    ) -> None:
        """`counts`: the model is made for sparse counts of words."""
        self.scale, self.seed, self.target_type, self.counts = scale, seed, target_type, counts

    def fit_transform(
        self,
        frame: pd.DataFrame,
        y: Array,
        weights: Array | None = None,
        units: Array | None = None,
    ) -> Any:
        """`units` are equal for rows that must stay on one side of a split."""
        types = {
            name: dtype.kind if dtype.kind in "fM" else dtype.name
            for name, dtype in frame.dtypes.items()
        }
        self.numeric = [name for name, own in types.items() if own == "f"]
        self.dates = [name for name, own in types.items() if own == "M"]
        self.flags = _flags_for(self._plain(frame))
        self.one_hot: dict[str, Levels] = {}
        self.many: dict[str, Levels] = {}
        self.texts: dict[str, Any] = {}  # scikit-learn's transformers, of what `_given` gives
        text_blocks = {}
        for name, own in types.items():
            if own == "category":
                levels = Levels(frame[name])
                (self.one_hot if len(levels) <= MAX_ONE_HOT else self.many)[name] = levels
            elif own not in ("f", "M") and (
                fitted := self._fit_text(_given(frame, name), y, weights, units)
            ):
                self.texts[name], text_blocks[name] = fitted
        self.text_widths = {name: block.shape[1] for name, block in text_blocks.items()}
        self.sparse = any(map(sparse.issparse, text_blocks.values()))
        numbers = self._numbers(frame, self._fit_target_encoder(frame, y, weights))
        self._fit_numbers(numbers)
        return self._assemble(frame, numbers, [*text_blocks.values()])

    @property
    def cross_fitted(self) -> bool:
        """Whether `transform` gives the training rows other numbers than `fit_transform` did."""
        return bool(self.many or (self.texts and not self.sparse))

    def transform(self, frame: pd.DataFrame) -> Any:
        encoded = [self.target_encoder.transform(self._many_codes(frame))] if self.many else []
        texts = [words.transform(_given(frame, name)) for name, words in self.texts.items()]
        return self._assemble(frame, self._numbers(frame, encoded), texts)

    def spans(self) -> dict[str, slice]:
        """Where each column lies in the matrix."""
        widths = dict.fromkeys(self.numeric, 1) | dict.fromkeys(self.dates, _DATE_PARTS)
        for at, _ in self.flags:
            widths[self.numeric[at]] += 1
        encoded = len(self.medians) - sum(widths.values())
        widths |= {name: encoded // len(self.many) for name in self.many}
        widths |= {name: len(levels) for name, levels in self.one_hot.items()}
        widths |= self.text_widths
        ends = zip(widths.items(), accumulate(widths.values()), strict=True)
        return {name: slice(end - width, end) for (name, width), end in ends}

    def _fit_text(
        self, given: Any, y: Array, weights: Array | None, units: Array | None
    ) -> Fitted | None:
        if self.counts and not sparse.issparse(given):
            return fit_words(given)
        folds = inner_folds(np.arange(len(y)) if units is None else units, self.seed)
        fit = fit_matrix_summary if sparse.issparse(given) else fit_summary
        return fit(given, as_targets(y, self.target_type), weights, folds, self.scale)

    def _fit_target_encoder(
        self, frame: pd.DataFrame, y: Array, weights: Array | None
    ) -> list[Array]:
        """Cross-fitted, so that a row's own target is not in its encoding."""
        if not self.many:
            return []
        folds = KFold(5, shuffle=True, random_state=self.seed)
        self.target_encoder = TargetEncoder(target_type=self.target_type, cv=folds)
        codes = self._many_codes(frame)
        if weights is None and y.ndim == 1:
            return [self.target_encoder.fit_transform(codes, y)]
        weights = np.ones(len(y)) if weights is None else weights
        return [fit_transform_weighted(self.target_encoder, codes, y, weights)]

    def _many_codes(self, frame: pd.DataFrame) -> Array:
        return np.column_stack([levels.codes(frame[name]) for name, levels in self.many.items()])

    def _plain(self, frame: pd.DataFrame) -> Array:
        plain = frame if len(self.numeric) == frame.shape[1] else frame[self.numeric]
        return plain.to_numpy(float)

    def _numbers(self, frame: pd.DataFrame, encoded: list[Array]) -> Array:
        plain = self._plain(frame)
        if self.flags:
            raised = np.column_stack([marks_of(plain[:, at]) == mark for at, mark in self.flags])
            plain = np.insert(plain, [at + 1 for at, _ in self.flags], raised, axis=1)
        blocks = [
            plain,
            *(_date_parts(frame[name]) for name in self.dates),
            *encoded,
        ]
        return (
            np.ascontiguousarray(np.hstack(blocks))
            if blocks[1:]
            else np.array(blocks[0], order="C")
        )

    def _fit_numbers(self, numbers: Array) -> None:
        # Medians are kept for every column, since cells may be missing only at prediction.
        self.medians = np.zeros(numbers.shape[1])
        self.means, self.spreads = np.zeros_like(self.medians), np.ones_like(self.medians)
        step = max(1, 1_000_000 // len(numbers))
        for start in range(0, numbers.shape[1], step):
            span = slice(start, start + step)
            block = np.sort(np.asfortranarray(numbers[:, span]), axis=0)  # NaN sorts last
            known, columns = (~np.isnan(block)).sum(axis=0), np.arange(block.shape[1])
            middle = (block[(known - 1) // 2, columns] + block[known // 2, columns]) / 2
            # Filled with its one value, a column of 1 or blank would say nothing.
            ticked = (block[0] == block[known - 1, columns]) & (known < len(block))
            self.medians[span] = np.nan_to_num(middle - ticked)
            if self.scale:
                np.copyto(block, self.medians[span], where=np.isnan(block))
                self.means[span] = block.mean(axis=0)
                # A spread that rounding alone could leave must not be scaled up.
                spreads, rounding = block.std(axis=0), len(block) * np.finfo(float).eps
                varies = spreads > rounding * np.abs(self.means[span])
                self.spreads[span] = np.where(varies, spreads, 1.0)

    def _assemble(self, frame: pd.DataFrame, numbers: Array, texts: list[Any]) -> Any:
        np.copyto(numbers, self.medians, where=np.isnan(numbers))
        numbers -= self.means
        numbers /= self.spreads
        blocks = [
            levels.codes(frame[name])[:, None] == np.arange(len(levels))
            for name, levels in self.one_hot.items()
        ]
        if self.sparse:
            return sparse.hstack([*map(sparse.csr_matrix, (numbers, *blocks)), *texts], "csr")
        blocks += [block.toarray() if sparse.issparse(block) else block for block in texts]
        return np.hstack([numbers, *blocks]) if blocks else numbers


class Levels:
    """The levels that a training fold holds. Missing is a level, and sorts last."""

    def __init__(self, column: pd.Series) -> None:
        self.categories = column.array.categories
        present = np.zeros(len(self.categories) + 1, bool)
        present[column.array.codes] = True
        self.position = np.where(present, present.cumsum() - 1, -1)

    def __len__(self) -> int:
        return int(self.position.max()) + 1

    def codes(self, column: pd.Series) -> Array:
        """Each row's level, or -1 for one that training never saw."""
        values: Any = column.array
        if values.categories is self.categories:
            return self.position[values.codes]
        known = self.categories.get_indexer(values.categories)
        position = np.append(np.where(known >= 0, self.position[known], -1), self.position[-1])
        return position[values.codes]


def _given(frame: pd.DataFrame, name: str) -> Any:
    """A column's strings, or the sparse matrix that it holds."""
    return unpacked(frame[name]).astype(float) if packed_width(frame) else frame[name].fillna("")


def _flags_for(numbers: Array) -> tuple[tuple[int, float], ...]:
    marked = are_marked(numbers)
    return tuple(
        (at, mark)
        for at in np.flatnonzero(marked.any(axis=0)).tolist()
        for mark in np.unique(marks_of(numbers[marked[:, at], at])).tolist()
    )


def _date_parts(column: pd.Series) -> Array:
    days = (column - pd.Timestamp(0, tz=column.dt.tz).as_unit("us")) / pd.Timedelta(days=1)
    parts = (days, column.dt.month, column.dt.day, column.dt.day_of_week, column.dt.hour)
    return np.column_stack([part.to_numpy(float, na_value=np.nan) for part in parts])
