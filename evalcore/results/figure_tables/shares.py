"""The target in each split's training and test rows."""

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.formats.details import SplitShares
from evalcore.resampling.design import Design

_SPLITS_SHOWN = 30


def split_shares(dataset: Dataset, design: Design) -> list[SplitShares]:
    def shares(rows: Array) -> list[float]:
        y, classes = dataset.y[rows], len(dataset.target.classes)
        return (
            (np.bincount(y, minlength=classes) / len(y)).tolist() if classes else [float(y.mean())]
        )

    shown = dict(enumerate(design.splits[:_SPLITS_SHOWN]))
    shown |= {len(design.splits): design.final} if design.final else {}
    return [
        SplitShares(
            split=index,
            part="validation" if design.final and split is not design.final else "test",
            train_rows=len(split.train),
            test_rows=len(split.test),
            train=shares(split.train),
            test=shares(split.test),
        )
        for index, split in shown.items()
        if len(split.train)
    ]


def tested_by_class(dataset: Dataset, rows: Array) -> list[int]:
    classes = len(dataset.target.classes)
    return np.bincount(dataset.y[np.unique(rows)], minlength=classes).tolist() if classes else []
