"""Held-out predictions of several models on the same splits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array, digest
from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message
from evalcore.core.predictions import BASELINE, LISTS, Predictions
from evalcore.core.splits import Split
from evalcore.metrics.scoring import in_blocks
from evalcore.resampling.design import Design, Family
from evalcore.resampling.units import Units
from evalcore.statistics.blocks import Blocks

_MANY_ROWS = range(2_001, 50_001)  # beyond, resampling them is slow and any interval is narrow
_MANY_LISTS = 10
_STRETCHES = range(10, 31)
_OVERLAP = 1.145  # the corrected t's allowance for shared training rows, at 10 folds x 5


@dataclass(frozen=True, eq=False)
class SplitPredictions:
    parts: Sequence[Predictions]  # one for each split
    apparent: Predictions | None = None  # fitted and scored on all rows; the bootstrap needs it

    @staticmethod
    def of(predictions: Predictions, splits: Sequence[Split]) -> "SplitPredictions":
        """Of a model that is never trained, and so predicts the same in every split."""
        return SplitPredictions([predictions.of_rows(split.test) for split in splits], predictions)

    @cached_property
    def pooled(self) -> Predictions:
        return Predictions.join(self.parts)


@dataclass(frozen=True, eq=False)
class HeldOutSet:
    dataset: Dataset
    family: Family
    splits: Sequence[Split]
    models: Mapping[str, SplitPredictions]
    seed: int
    unsound: Message | None = None  # why these splits allow no interval
    chronological: bool = False
    most_draws: int = 1_000
    blends: frozenset[str] = frozenset()  # near copies of other models, whose bars they leave alone

    @staticmethod
    def of(
        dataset: Dataset, design: Design, models: Mapping[str, SplitPredictions], seed: int
    ) -> "HeldOutSet":
        shape = design.unsound, design.chronological
        return HeldOutSet(dataset, design.family, design.splits, models, seed, *shape)

    @property
    def grouped(self) -> bool:
        """Whether rows are resampled together: by subject, as copies, or by stretch of time."""
        together = self.dataset.roles.together, self.stretches, self.blocks
        return any(own is not None for own in together)

    @cached_property
    def blocks(self) -> Blocks | None:
        """Where there are any, they measure the uncertainty, in place of splits and of rows."""
        return next((Blocks.of(held.pooled) for held in self.models.values()), None)

    @cached_property
    def stretches(self) -> Array | None:
        """Of one test set in time order, whose neighbouring rows go wrong together."""
        dataset = self.dataset
        timed = self.chronological or dataset.roles.times is not None
        if len(self.splits) > 1 or dataset.roles.groups is not None or not timed or self.blocks:
            return None
        return in_stretches(
            self.rows if dataset.roles.times is None else dataset.roles.times[self.rows]
        )

    @cached_property
    def weighted(self) -> bool:
        weights = self.dataset.weights
        return weights is not None and bool(len(self.rows) and np.ptp(weights[self.rows]))

    @property
    def one_test_set(self) -> bool:
        """Whether each row was predicted once, independently of the others, and counts alike."""
        alone = len(self.splits) == 1 and self.family == "rows" and not self.grouped
        return alone and len(self.rows) == self.units and not self.weighted

    @property
    def periods(self) -> bool:
        """Whether its splits test one stretch of time after another."""
        return self.chronological and len(self.splits) > 1

    @property
    def many_rows(self) -> bool:
        """Whether folds test each of many independent rows, or lists, once a repeat."""
        if self.family != "folds" or self.chronological:
            return False
        if self.dataset.roles.groups is not None and LISTS in self.dataset.context:
            times = np.bincount(self.rows)[self.rows]
            return self.units >= _MANY_LISTS and bool((times == len(set(self.repeats))).all())
        once = len(self.rows) == self.units * len(set(self.repeats))
        return not self.grouped and once and self.units in _MANY_ROWS

    @cached_property
    def repeats(self) -> list[int]:
        return [split.repeat for split in self.splits]

    @cached_property
    def rows(self) -> Array:
        """The row of each pooled prediction."""
        return np.concatenate([split.test for split in self.splits])

    @cached_property
    def unit_of(self) -> Array:
        if self.blocks:
            return self.blocks.of_prediction
        if self.stretches is not None:
            return self.stretches
        return Units.among(self.dataset, self.rows).of_row

    @cached_property
    def units(self) -> int:
        return int(self.unit_of.max(initial=-1)) + 1

    @cached_property
    def once(self) -> Array:
        """Weights under which a row counts once, however often it was held out."""
        return 1 / np.bincount(self.rows)[self.rows]

    @property
    def overlap(self) -> float:
        """What widens an error that takes the fits as fixed."""
        return _OVERLAP if len(self.splits) > 1 else 1.0

    @cached_property
    def test_to_train(self) -> float:
        some = self.splits[:200]
        trained = sum(np.count_nonzero(np.bincount(split.train)) for split in some)
        return sum(len(split.test) for split in some) / trained

    @property
    def fingerprint(self) -> str:
        """Of the held-out rows in order: by id where there is one, and else by their content."""
        dataset, sizes = self.dataset, [len(split.test) for split in self.splits]
        if dataset.roles.ids is None:
            cells = (
                pd.util.hash_pandas_object(dataset.features, index=False).to_numpy()
                if dataset.types
                else dataset.rows
            )
            return digest(sizes, cells[self.rows], dataset.y[self.rows])
        return digest(sizes, dataset.roles.ids[self.rows].tolist(), dataset.y[self.rows])

    def among(self, inside: Array) -> "HeldOutSet":
        """The rows that a mask over the Dataset picks, with their splits pooled."""
        kept = inside[self.rows]
        pooled = {name: held.pooled.take(kept) for name, held in self.models.items()}
        if (guess := pooled.get(BASELINE)) and not self.dataset.own_baseline:
            # Constants that differ by split would seem to rank the rows.
            level = guess.with_outputs_of(guess.first()).scores
            pooled[BASELINE] = guess if level is None else guess.with_scores(level)
        models = {name: SplitPredictions([predictions]) for name, predictions in pooled.items()}
        draws = int(np.clip(5e6 / len(self.rows), 50, 200))
        split = Split(self.rows[kept], np.empty(0, int))
        return replace(self, family="rows", splits=[split], models=models, most_draws=draws)

    def each_once(self, model: str) -> "HeldOutSet":
        """One model's first prediction of each row."""
        rows, first = np.unique(self.rows, return_index=True)
        models = {model: SplitPredictions([self.models[model].pooled.take(first)])}
        return replace(self, family="rows", splits=[Split(rows, np.empty(0, int))], models=models)

    def draws(self, most: int, budget: float = 2e7) -> Iterator[Array]:
        """Bootstrap weights over units. Every model gets the same ones, so that they pair."""
        generator = np.random.default_rng(self.seed)
        count = int(np.clip(budget / len(self.rows), most // 10, most))
        for block in in_blocks(count, len(self.rows)):
            drawn = generator.integers(self.units, size=(len(block), self.units))
            copies = np.stack([np.bincount(row, minlength=self.units) for row in drawn])
            yield copies[:, self.unit_of].astype(float)

    def pulls(self, values: Array, weights: Array) -> Array:
        """How far each unit moves the weighted mean of the pooled predictions' values."""
        centred = values - np.average(values, weights=weights)
        return np.bincount(self.unit_of, weights * centred) / weights.sum()

    def standard_error(self, replicates: Array) -> tuple[float, float]:
        """With its degrees of freedom. NaN when fewer than two replicates are defined."""
        if self.blocks:
            return self.blocks.error(replicates)
        count = int(np.isfinite(replicates).sum())
        freedom = max(1, min(count, self.units) - 1)
        if self.family != "rows":
            return corrected_se(_spread(replicates), max(count, 1), self.test_to_train), freedom
        # Leaving rows out in turn is k-fold with k = n, where the correction doubles the variance.
        overlap = np.sqrt(2) if len(self.splits) > 1 else 1.0
        return float(overlap * self.sampling_error(replicates)), freedom

    def sampling_error(self, drawn: Array) -> float:
        """Of a score that was measured under `draws`, as if the fits were fixed."""
        widening = self.blocks.widening if self.blocks else 1.0
        return widening * _spread(drawn) * float(np.sqrt(self.units / max(1, self.units - 1)))


def in_stretches(times: Array) -> Array | None:
    """Each row's stretch. None where the times are too few, or each would hold a single row."""
    steps, step_of = np.unique(times, return_inverse=True)
    stretches = min(len(steps), _STRETCHES[-1])
    if stretches not in _STRETCHES or stretches == len(times):
        return None
    return step_of * stretches // len(steps)


def _spread(replicates: Array) -> float:
    known = replicates[np.isfinite(replicates)]
    if len(known) < 2:
        return np.nan
    # Rounding leaves a spread of about 1e-15 among values that are really equal.
    return float(known.std(ddof=1)) if np.ptp(known) > 1e-11 * np.abs(known).max() else 0.0


def corrected_se(spread: float, splits: float, test_to_train: float) -> float:
    """Nadeau and Bengio's allowance for training sets that overlap."""
    return float(spread * np.sqrt(1 / splits + test_to_train))
