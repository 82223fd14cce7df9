"""The test rows of models that are never trained."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError
from evalcore.core.predictions import BASELINE
from evalcore.core.splits import Split
from evalcore.core.wording import count, listing, quoted
from evalcore.resampling.design import Design
from evalcore.resampling.folds import TRAIN_MARKS, predefined
from evalcore.resampling.holdout import final_test
from evalcore.resampling.methods import check_groups
from evalcore.resampling.options import SplitOptions

_NO_ROWS = np.empty(0, int)


def as_scored(dataset: Dataset, ordered: bool) -> Design:
    """For `score`: every row, in its fold if it has one; but none that is marked as training."""
    description = "predictions made elsewhere"
    if dataset.roles.folds is None or len(names := pd.unique(dataset.roles.folds)) < 2:
        return _every_row(dataset, description, ordered)
    if TRAIN_MARKS & {str(name).casefold() for name in names}:
        return untrained(dataset, SplitOptions(), ordered)
    splits = tuple(
        Split(np.flatnonzero(dataset.roles.folds == name), len(dataset)) for name in names
    )
    check_groups(dataset, splits)
    return Design(f"{description}, in {len(splits):,} folds", "folds", splits, method="given")


def untrained(dataset: Dataset, options: SplitOptions, ordered: bool) -> Design:
    """Every row, unless the spec marks some as the test rows."""
    design = _every_row(dataset, "nothing is trained, so every labelled row is tested", ordered)
    if len(dataset) and dataset.roles.folds is not None:
        marked = predefined(dataset, options)
        splits = (marked.final,) if marked.final else marked.splits
    elif len(dataset) and (final := final_test(dataset, options)):
        splits = (final,)
    else:
        splits = ()
    if splits:
        rows = count(sum(len(split.test) for split in splits), "row")
        description = f"nothing is trained, and the {rows} set aside are tested"
        design = Design(description, "folds" if splits[1:] else "rows", splits, method="given")
    keys = [key for key in SplitOptions.model_fields if key not in ("seed", "test_size")]
    unused = [key for key in keys if getattr(options, key) is not None]
    return replace(design, reason=f"It does not use {quoted(unused)}." if unused else None)


def where_logged(dataset: Dataset, design: Design, unanswered: str) -> Design:
    """A row that the baseline cannot answer is not tested; with `drop`, nor one that any skips."""
    logged = dataset.row_sets["labelled"].logged if dataset.row_sets else {}
    if not (
        gappy := [name for name, predictions in logged.items() if len(predictions) < len(dataset)]
    ):
        return design
    tested = np.unique(np.concatenate([split.test for split in design.all_splits]))
    lacking = [name for name in gappy if unanswered == "drop" or name == BASELINE]
    known = np.ones(len(dataset), bool)
    for name in lacking:
        known &= np.isin(np.arange(len(dataset)), logged[name].rows)
    whose = listing("the baseline" if name == BASELINE else name for name in lacking)
    if not known[tested].all():
        design = testing_only(design, known)
        lost = count((~known[tested]).sum(), "row")
        note = f"Not tested: {lost} with no prediction from {whose}."
        design = replace(design, reason=f"{design.reason or ''} {note}".strip())
    silent = [n for n in gappy if not np.isin(tested[known[tested]], logged[n].rows).any()]
    emptied = not design.splits or (design.final and not len(design.final.test))
    if len(tested) and (emptied or silent):
        whose = whose if emptied else listing(silent)
        raise InputError(f"No test row has a prediction from {whose}. Check its column or its lag.")
    return design


def testing_only(design: Design, kept: Array) -> Design:
    """With the same training rows."""

    def narrowed(split: Split) -> Split:
        return replace(split, test=split.test[kept[split.test]], training=split.train)

    splits = tuple(split for split in map(narrowed, design.splits) if len(split.test))
    return replace(
        design,
        splits=splits,
        final=design.final and narrowed(design.final),
        family=design.family if splits[1:] else "rows",
    )


def _every_row(dataset: Dataset, description: str, ordered: bool) -> Design:
    split = Split(np.arange(len(dataset)), _NO_ROWS)
    return Design(description, "rows", (split,), chronological=ordered, method="given")
