"""Columns that give the target away in some of the rows, as a reason for leaving does."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message, say
from evalcore.core.seam.splitting import Leak
from evalcore.core.wording import percent

_ROWS = 20_000
_COLUMNS = 200
_COVERED = 0.25  # of the rows with that outcome
_COVERED_BY_A_LEVEL = 0.5
_EXPECTED = 20  # rows of other outcomes that chance would put there
_STRAY = 0.01  # of those


def sampled(dataset: Dataset) -> tuple[pd.DataFrame, Array]:
    """The features and the truth to search."""
    rows = np.arange(len(dataset))
    if len(rows) > _ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, _ROWS, replace=False))
    return dataset.features[list(dataset.types)[:_COLUMNS]].take(rows), dataset.y[rows]


def marks_an_outcome(
    column: pd.Series, target: str, outcomes: Mapping[Message, Array]
) -> Leak | None:
    """`outcomes` has a mask of the rows under each outcome's label."""
    name, found = str(column.name), None
    for words, inside, least in _states(column, two_outcomes=len(outcomes) == 2):
        for outcome, has in outcomes.items():
            covered, expected = inside[has].mean(), inside[has].mean() * (~has).sum()
            enough = min(inside[has].sum(), expected) >= _EXPECTED and covered >= least
            if enough and inside[~has].sum() <= _STRAY * min(expected, inside.sum()):
                evidence = words(name=name, target=target, outcome=outcome, share=percent(covered))
                found = Leak((name,), evidence)
    return found


def _states(
    column: pd.Series, two_outcomes: bool
) -> Iterator[tuple[Callable[..., Message], Array, float]]:
    """Honest measurements often have a range of one class. A blank, or a zero, is no range."""
    blank = column.isna().to_numpy()
    if blank.any():
        yield _filled, ~blank, _COVERED
        yield _blank, blank, _COVERED
    if not two_outcomes:  # among many outcomes, one often has a trait to itself
        return
    if column.dtype.kind == "f" and np.mean(column == 0) >= 0.3:
        yield partial(_other_than, value=0), ~blank & (column != 0).to_numpy(), _COVERED
    elif isinstance(column.dtype, pd.CategoricalDtype):
        counts, codes = column.value_counts(), column.cat.codes.to_numpy()
        usual = codes == column.cat.categories.get_loc(counts.index[0])
        if usual.mean() >= 0.3:
            words = partial(_other_than, value=say("'{item}'", item=counts.index[0]))
            yield words, ~blank & ~usual, _COVERED_BY_A_LEVEL
        for level in counts.index[:10]:
            yield partial(_equal, level=level), (column == level).to_numpy(), _COVERED_BY_A_LEVEL


def _filled(**values: object) -> Message:
    return say(
        "'{name}' is filled in only where '{target}' is {outcome}, and in {share} of those rows.",
        **values,
    )


def _blank(**values: object) -> Message:
    return say(
        "'{name}' is blank only where '{target}' is {outcome}, and in {share} of those rows.",
        **values,
    )


def _other_than(**values: object) -> Message:
    return say(
        "'{name}' is other than {value} only where '{target}' is {outcome}, and in {share} of "
        "those rows.",
        **values,
    )


def _equal(**values: object) -> Message:
    return say(
        "'{name}' is '{level}' only where '{target}' is {outcome}, and in {share} of those rows.",
        **values,
    )
