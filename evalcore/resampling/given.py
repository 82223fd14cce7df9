"""The test rows of models that are never trained."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say, say_counted
from evalcore.core.predictions import BASELINE, taken
from evalcore.core.splits import Split
from evalcore.core.wording import listing, n_rows, quoted, sentences
from evalcore.resampling.design import Design
from evalcore.resampling.folds import TRAIN_MARKS, predefined
from evalcore.resampling.holdout import final_test
from evalcore.resampling.methods import check_groups
from evalcore.resampling.options import SplitOptions


def untrained(dataset: Dataset, options: SplitOptions, ordered: bool) -> Design:
    """Every row, unless the spec marks some as the test rows."""
    description, splits = _tested(dataset, options)
    keys = [key for key in SplitOptions.model_fields if key not in ("seed", "test_size")]
    unused = [key for key in keys if getattr(options, key) is not None]
    return Design(
        description,
        "folds" if splits[1:] else "rows",
        splits or (Split(np.arange(len(dataset)), np.empty(0, int)),),
        chronological=ordered and not splits,
        method="given",
        reason=say("It does not use {keys}.", keys=quoted(unused)) if unused else None,
    )


def _tested(dataset: Dataset, options: SplitOptions) -> tuple[Message, tuple[Split, ...]]:
    """No splits stand for every row."""
    folds, asks_a_model = dataset.roles.folds, dataset.row_sets["labelled"].columns is not None
    splits: tuple[Split, ...] = ()
    if folds is None:
        final = final_test(dataset, options) if len(dataset) else None
        splits = (final,) if final else ()
    elif not len(dataset):
        splits = ()
    elif asks_a_model or dataset.roles.in_test_file is not None or _marks_training_rows(folds):
        marked = predefined(dataset, options)
        splits = (marked.final,) if marked.final else marked.splits
    elif len(names := pd.unique(folds)) > 1:  # of a cross-validation that was run elsewhere
        splits = tuple(Split(np.flatnonzero(folds == name), len(dataset)) for name in names)
        check_groups(dataset, splits)
        return say("predictions made elsewhere, in {n:,} folds", n=len(splits)), splits
    if splits:
        return say_counted(
            "nothing is trained, and the {n:,} row set aside is tested",
            "nothing is trained, and the {n:,} rows set aside are tested",
            sum(len(split.test) for split in splits),
        ), splits
    if asks_a_model:
        return say("nothing is trained, so every labelled row is tested"), ()
    return say("predictions made elsewhere"), ()


def _marks_training_rows(folds: Array) -> bool:
    names = pd.unique(folds)
    return len(names) > 1 and any(str(name).casefold() in TRAIN_MARKS for name in names)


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
    whose = listing(say("the baseline") if name == BASELINE else name for name in lacking)
    if not known[tested].all():
        design = testing_only(design, known)
        lost = n_rows((~known[tested]).sum())
        note = say("Not tested: {rows} with no prediction from {models}.", rows=lost, models=whose)
        design = replace(design, reason=sentences(design.reason, note))
    silent = [n for n in gappy if not np.isin(tested[known[tested]], logged[n].rows).any()]
    emptied = not design.splits or (design.final and not len(design.final.test))
    if len(tested) and (emptied or silent):
        whose = whose if emptied else listing(silent)
        raise InputError(
            say(
                "No test row has a prediction from {models}. Check its column or its lag.",
                models=whose,
            )
        )
    return design


def testing_only(design: Design, kept: Array) -> Design:
    """With the same training rows."""

    def narrowed(split: Split) -> Split:
        own = kept[split.test]
        context = taken(split.context, own)
        return replace(split, test=split.test[own], training=split.train, context=context)

    splits = tuple(split for split in map(narrowed, design.splits) if len(split.test))
    return replace(
        design,
        splits=splits,
        final=design.final and narrowed(design.final),
        family=design.family if splits[1:] else "rows",
    )
