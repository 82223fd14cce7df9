"""What memorising buys: one quick, flexible model on shuffled folds and on sound ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.seam.splitting import Signal
from evalcore.resampling.units import Units

ROWS = 1_500
_COLUMNS = 40
_TREES = 10
_FOLDS = 4
_MATERIAL = 0.05  # of the sound folds' squared error
_LARGE = 0.35  # so much needs no test, which a few large errors would leave without power
_LUCK = 0.002

Folds = Sequence[tuple[Array, Array]]  # masks of training and test rows


@dataclass(frozen=True, eq=False)
class Probe:
    """A sample of the rows, as numbers."""

    x: Array
    y: Array  # rows x outputs
    weights: Array
    units: Array  # that even shuffled folds keep together

    @staticmethod
    def of(dataset: Dataset, rows: Array, also: pd.Series | None = None) -> "Probe":
        """`also` is a column that is no feature, but that a model could be given."""
        frame = dataset.features.iloc[:, :_COLUMNS].take(rows)
        columns = [column for _, column in frame.items()]
        columns += [] if also is None or also.name in frame else [also.take(rows)]
        x = np.column_stack([pd.factorize(column, sort=True)[0] for column in columns])
        y, weights = signal_of(dataset, rows)
        units = Units.among(dataset, rows).of_row
        return Probe(x.astype(np.float32), y, weights / weights.mean(), units)

    def gain_by_subject(self, subjects: Array) -> float:
        """The share of the error on new subjects that knowing them removes; 0 if it is slight."""
        errors = self._errors(_dealt(subjects))
        return _material(max(self._gain(errors), _likeness(subjects, errors)))

    def gain_by_time(self, times: Array) -> float:
        """Likewise for later rows, and knowing those around them."""
        starts = np.unique(np.quantile(times, [0.5, 0.625, 0.75, 0.875], method="higher"))
        starts = starts[starts > times.min()]
        ends = np.append(starts[1:], np.inf)
        folds = [
            (times < a, (times >= a) & (times < b)) for a, b in zip(starts, ends, strict=False)
        ]
        return _material(self._gain(self._errors(folds))) if folds else 0.0

    def _gain(self, errors: Array) -> float:
        tested = ~np.isnan(errors[:, 0])
        sound, shuffled = (
            (self.weights * np.square(own).sum(axis=1))[tested]
            for own in (errors, self._errors(_dealt(self.units)))
        )
        gains = sound - shuffled
        if len(gains) < 10 or not (gains.std() > 0 and sound.sum() > 0):
            return 0.0
        share, z = gains.sum() / sound.sum(), gains.mean() / gains.std() * np.sqrt(len(gains))
        return float(share) if z > (1.65 if share > _LARGE else stats.norm.isf(_LUCK)) else 0.0

    def _errors(self, folds: Folds) -> Array:
        """NaN for a row that no fold tests."""
        errors = np.full(self.y.shape, np.nan)
        for train, test in folds:
            if train.any() and test.any():
                errors[test] = self.y[test] - _forest(self.x[train], self.y[train], self.x[test])
        return errors


def signal_of(dataset: Dataset, rows: Array | slice) -> Signal:
    signal = dataset.target.kind.splitting.signal(dataset.y[rows])
    assert signal, "a kind of problem with no signal is not searched"
    return signal


def _forest(x: Array, y: Array, asked: Array) -> Array:
    """scikit-learn's own forest spends longer on its checks than on such small trees."""
    predicted = np.zeros((len(asked), y.shape[1]))
    random = np.random.RandomState(0)
    tree = ExtraTreeRegressor(max_features=0.7, min_samples_split=4, random_state=random)
    with config_context(skip_parameter_validation=True):
        for seed in range(_TREES):
            random.seed(seed)
            tree.fit(x, y, check_input=False)
            predicted += tree.predict(asked, check_input=False).reshape(predicted.shape)
    return predicted / _TREES


def _dealt(units: Array) -> Folds:
    codes = pd.factorize(units)[0]
    fold_of = (np.random.default_rng(0).permutation(codes.max() + 1) % _FOLDS)[codes]
    return [(fold_of != fold, fold_of == fold) for fold in range(_FOLDS)]


def _material(gain: float) -> float:
    return gain if gain >= _MATERIAL else 0.0


def _likeness(subjects: Array, errors: Array) -> float:
    """The errors' intraclass correlation: what a model could learn from a subject's code alone."""
    codes = pd.factorize(subjects)[0]
    sizes, error = np.bincount(codes), errors[:, np.argmax(errors.var(axis=0))]
    means, spare = np.bincount(codes, error) / sizes, len(codes) - len(sizes)
    if spare < 5 or len(sizes) < 2:
        return 0.0
    between = (sizes * (means - error.mean()) ** 2).sum() / (len(sizes) - 1)
    within = ((error - means[codes]) ** 2).sum() / spare
    if not between > within * stats.f.isf(_LUCK, len(sizes) - 1, spare):
        return 0.0
    return float((between - within) / (between + (sizes.mean() - 1) * within))
