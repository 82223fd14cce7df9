"""The features are read, and the rows that the spec does not want are left out."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from evalcore.core.errors import InputError
from evalcore.core.messages import say, say_counted
from evalcore.core.predictions import WEIGHTS
from evalcore.core.wording import listing, sentences
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.columns.conform import feature_frame
from evalcore.tables.columns.features import ColumnRequest, why_useless
from evalcore.tables.columns.identifiers import has_identifying_name
from evalcore.tables.columns.marking import read_marks

_MOST_CELLS_FOR_SLICES = 20_000_000
_MOST_COLUMNS_FOR_SLICES = 500


def read_features(
    draft: Draft, names: Sequence[str], listed: Collection[str], for_slices: bool
) -> None:
    """`for_slices`: no model gets them, and they serve only the report."""
    types, order = draft.table.types, {name: at for at, name in enumerate(draft.table.columns)}
    requests = {n: ColumnRequest(types.get(n), n in listed or n in types) for n in names}
    if for_slices:
        _read_leniently(draft, requests)
    else:
        alone = len(names) < 5 and sum(not has_identifying_name(name) for name in names) <= 1
        draft.read_features({name: replace(own, alone=alone) for name, own in requests.items()})
        read_marks(draft.features, draft.notes)
    if draft.options.missing == "drop":
        _drop_incomplete(draft)
    elif not for_slices:
        _count_gaps(draft)
    if draft.options.duplicates == "drop":
        _drop_duplicates(draft)
    _check_remains(draft)
    dropped = sorted(draft.notes.dropped.items(), key=lambda item: order.get(item[0], len(order)))
    draft.notes.dropped = dict(dropped)


def no_features(draft: Draft) -> InputError:
    dropped = draft.notes.dropped.items()
    reasons = listing(say("'{name}' ({why})", name=name, why=why) for name, why in dropped)
    problem = say(
        "{table} has no feature to predict '{target}' from.",
        table=draft.table.name,
        target=draft.target,
    )
    remedy = say("Left out: {reasons}. Name some in --features.", reasons=reasons)
    return InputError(sentences(problem, remedy if dropped else say("Check --separator.")))


def _read_leniently(draft: Draft, requests: Mapping[str, ColumnRequest]) -> None:
    """A doubt about such a column must not stop the scoring."""
    few_cells = len(requests) * len(draft.rows) <= _MOST_CELLS_FOR_SLICES
    findings = list(draft.notes.findings)
    for name, request in requests.items():
        draft.notes.dropped[name] = say("not needed for scoring")
        if few_cells and len(requests) <= _MOST_COLUMNS_FOR_SLICES:
            with suppress(InputError):
                draft.read_features({name: request})
    draft.notes.findings = findings


def _count_gaps(draft: Draft) -> None:
    marked = Counter[str | None]()  # which have a line of their own
    for repair in draft.notes.repairs:
        marked[repair.column] += repair.count if repair.code == "missing_marks" else 0
    for name, feature in draft.features.items():
        if (amount := int(pd.isna(feature.values).sum())) and amount != marked[name]:
            message = say_counted(
                "'{name}' has {n:,} missing cell.",
                "'{name}' has {n:,} missing cells.",
                amount,
                name=name,
            )
            draft.notes.repair("missing_cells", name, amount, message)


def _drop_incomplete(draft: Draft) -> None:
    incomplete = np.zeros(len(draft.rows), bool)
    for feature in draft.features.values():
        incomplete |= pd.isna(feature.values)
    draft.leave_out(incomplete, "incomplete_rows", None, say("a missing feature (--missing drop)"))


def _drop_duplicates(draft: Draft) -> None:
    """Rows that differ only in a column that is left out look the same to a model."""
    truth, others = draft.truth, (draft.arrays.get("group"), draft.arrays.get("time"))
    arrays = [feature.values for feature in draft.features.values()]
    arrays += [*truth.T] if truth.ndim > 1 else [truth]
    arrays += [own for own in (*others, draft.context.get(WEIGHTS)) if own is not None]
    frame = feature_frame({str(at): values for at, values in enumerate(arrays)}, len(draft.rows))
    repeated = frame.duplicated().to_numpy()
    draft.leave_out(repeated, "duplicate_rows", None, say("an earlier twin (--duplicates drop)"))


def _check_remains(draft: Draft) -> None:
    table = draft.table
    if len(draft.rows) < len(table):
        for name, feature in list(draft.features.items()):
            if why := why_useless(feature.values):
                draft.notes.dropped[name] = why
                del draft.features[name]
    if table.appended and len(draft.rows):
        start, second = table.appended
        if not draft.rows[0] < start <= draft.rows[-1]:
            raise InputError(
                say(
                    "No row of {table} can be used. Check that it has values of '{target}' and "
                    "rows of its own.",
                    table=second if draft.rows[0] < start else table.name,
                    target=draft.target,
                )
            )
