"""The target in each split's training and test rows."""

from collections.abc import Callable

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.formats.details import SplitShares
from evalcore.resampling.design import Design

_SPLITS_SHOWN = 30


def split_shares(
    dataset: Dataset, design: Design, summary: Callable[[Array], list[float]]
) -> list[SplitShares]:
    """`summary` puts the truth of some rows in a few numbers."""
    shown = dict(enumerate(design.splits[:_SPLITS_SHOWN]))
    shown |= {len(design.splits): design.final} if design.final else {}
    return [
        SplitShares(
            split=index,
            part="validation" if design.final and split is not design.final else "test",
            train_rows=len(split.train),
            test_rows=len(split.test),
            train=summary(dataset.y[split.train]),
            test=summary(dataset.y[split.test]),
        )
        for index, split in shown.items()
        if len(split.train)
    ]
