"""Target encoding with row weights or several targets, which scikit-learn's does not take."""

import numpy as np
from sklearn.preprocessing import TargetEncoder

from evalcore.core.arrays import Array


def fit_transform_weighted(encoder: TargetEncoder, codes: Array, y: Array, weights: Array) -> Array:
    """As `encoder.fit_transform`, which it equals when the weights are all alike."""
    if y.ndim > 1:  # it gives a column for each class, so each target stands as one
        encoder.set_params(target_type="auto").fit(codes, np.arange(len(y)) % 3)
        encoder.classes_, targets, for_each_label = np.arange(y.shape[1]), [*y.T], True
    else:
        for_each_label = np.ndim(encoder.fit(codes, y).target_mean_) > 0
        targets = [y == label for label in encoder.classes_] if for_each_label else [y]
    columns = zip(encoder.categories_, codes.T, strict=True)
    levels = [(np.searchsorted(known, column), len(known)) for known, column in columns]
    pairs = [(level, count, target.astype(float)) for level, count in levels for target in targets]
    encoder.encodings_ = [_means(level, count, target, weights) for level, count, target in pairs]
    overall = np.average(targets, axis=1, weights=weights)
    encoder.target_mean_ = overall if for_each_label else overall[0]
    encoded = np.empty((len(y), len(pairs)))
    for train, test in encoder.cv.split(codes):
        for at, (level, count, target) in enumerate(pairs):
            means = _means(level[train], count, target[train], weights[train])
            encoded[test, at] = means[level[test]]
    return encoded


def _means(level: Array, count: int, y: Array, weights: Array) -> Array:
    """Each level's mean, drawn towards the overall one as far as it is unsure (Micci-Barreca)."""
    overall = np.average(y, weights=weights)
    variance = np.average((y - overall) ** 2, weights=weights)
    total = np.bincount(level, weights, count)
    with np.errstate(invalid="ignore"):
        means = np.bincount(level, weights * y, count) / total
        # The sandwich variance of each mean, which suits exposures and survey weights alike.
        unsure = np.bincount(level, (weights * (y - means[level])) ** 2, count) / total**2
        trust = variance / (variance + unsure)
    return np.where(np.isnan(trust), overall, trust * means + (1 - trust) * overall)
