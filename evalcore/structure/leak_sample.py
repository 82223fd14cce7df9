"""The rows on which a kind of problem tries rules that would give its target away."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.tree import BaseDecisionTree

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message, say, say_counted
from evalcore.core.seam.splitting import Leak
from evalcore.core.wording import quoted
from evalcore.resampling.units import Units, shuffled_by_stratum

ROWS = 2_000
_COLUMNS = 100


@dataclass(frozen=True, eq=False)
class LeakSample:
    target: str
    names: Array
    x: Array  # rows x columns; categories by code
    numeric: Array  # the positions of numeric columns
    y: Array
    half: Array

    @staticmethod
    def of(dataset: Dataset, pick: Callable[[Array], Array]) -> "LeakSample | None":
        """`pick` chooses among the shuffled rows. None if they are too few, or too alike."""
        random = np.random.RandomState(0)
        rows = np.sort(pick(random.permutation(len(dataset))))
        frame, y = dataset.features.take(rows), dataset.y[rows]
        if len(rows) < 30:
            return None
        units = Units.among(dataset, rows)
        dealt = shuffled_by_stratum(units.strata(dataset, 2, True), random)
        half = np.isin(units.of_row, dealt[::2])
        if half.all() or not np.ptp(y[half]) or not np.ptp(y[~half]):
            return None
        numbers = frame.select_dtypes("float")
        if numbers.shape[1] > _COLUMNS:
            strength = np.abs(standard(numbers.to_numpy()).T @ (y - y.mean()))
            numbers = numbers.iloc[:, np.sort(np.argsort(-strength)[:_COLUMNS])]
        others = [name for name, type_ in dataset.types.items() if type_ != "numeric"][:_COLUMNS]
        codes = [pd.factorize(frame[name], sort=True)[0] for name in others]
        x = np.column_stack([numbers.to_numpy(), *codes]).clip(-1e30, 1e30)
        names, numeric = np.array([*numbers, *others]), np.arange(numbers.shape[1])
        return LeakSample(dataset.target.name, names, x, numeric, y, half)

    def predicted(self, learner: Any, x: Array) -> Array:
        """Each half from the other, so that a rule is judged on rows that it was not made from."""
        predicted, unchecked = np.empty_like(self.y), dict[str, bool]()
        # On so few rows, scikit-learn's checks take longer than a tree. Only they find gaps.
        if isinstance(learner, BaseDecisionTree) and not np.isnan(x).any():
            x, unchecked = x.astype(np.float32), {"check_input": False}
        with config_context(skip_parameter_validation=True):
            for held in (self.half, ~self.half):
                learner.fit(x[~held], self.y[~held], **unchecked)
                predicted[held] = learner.predict(x[held], **unchecked)
        return predicted

    def each_leaks(self, columns: Iterable[int], score: Message) -> Leak:
        names = self._named(columns)
        evidence = say_counted(
            "{columns} alone predicts '{target}' suspiciously well ({score}).",
            "{columns} each predict '{target}' suspiciously well ({score}).",
            len(names),
            columns=quoted(names),
            target=self.target,
            score=score,
        )
        return Leak(names, evidence)

    def leak_together(self, columns: Iterable[int], score: Message) -> Leak:
        names = self._named(columns)
        evidence = say(
            "{columns} together predict '{target}' suspiciously well ({score}).",
            columns=quoted(names),
            target=self.target,
            score=score,
        )
        return Leak(names, evidence)

    def _named(self, columns: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.names[sorted(columns)].tolist())


def standard(x: Array) -> Array:
    known = ~np.isnan(x)
    centred = np.where(known, x - np.nansum(x, axis=0) / np.maximum(known.sum(axis=0), 1), 0)
    return centred / np.where(centred.any(axis=0), centred.std(axis=0), 1)
