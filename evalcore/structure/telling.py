"""What the user is told of a table's structure, and asked."""

import shlex
from collections.abc import Iterator

import numpy as np
import pandas as pd

from evalcore.core.dataset import Dataset
from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.wording import count, listing, quoted
from evalcore.structure.copies import Copies, truth_codes
from evalcore.structure.subjects import Subjects
from evalcore.structure.times import Timeline

FILE_ORDER = Finding(
    "time_order",
    "warning",
    (),
    "Neighbouring rows of the file are alike, so shuffled splits flatter a model that must "
    "predict later rows.",
    "Are the rows in time order? If so, set --method time_series; if not, --time none.",
)
NO_SEARCH = say(
    "In this kind of problem, foldwise does not look for subjects, time or copies of rows. If the "
    "table has them, name the columns with --group or --time."
)
NO_SEARCH_FOR_LEAKS = say(
    "In this kind of problem, foldwise does not look for columns that give the target away."
)


def decision(lead: Subjects | Timeline) -> str:
    if isinstance(lead, Subjects):
        return (
            f"'{lead.column}' names {lead.count:,} subjects that a model could recognise, so each "
            "is kept on one side of every split. Override with --group none."
        )
    if lead.series:
        return (
            f"'{lead.column}' follows each {quoted(lead.series)} through time, so models are "
            "trained on the past and tested on later rows. Override with --time none."
        )
    return (
        f"'{lead.column}' orders the rows in time, so models are trained on the past and tested "
        "on later rows. Override with --time none."
    )


def question(lead: Subjects | Timeline) -> Finding:
    asked, name = f"--{lead.key} {shlex.quote(lead.column)}", f"'{lead.column}'"
    as_it_is = f"--{lead.key} none"
    if isinstance(lead, Subjects):
        return Finding(
            "repeated_subjects",
            "warning",
            (lead.column,),
            f"The scores hold for the {lead.count:,} known values of {name}, and a model may do "
            "worse on new ones.",
            f"Will it meet a new {name}? If so, set {asked}; if not, {as_it_is}.",
        )
    return Finding(
        "time_order",
        "warning",
        (lead.column,),
        f"The scores hold within the known span of {name}, and a model may do worse after it.",
        f"Will it predict a later {name}? If so, set {asked}; if not, {as_it_is}.",
    )


def about_copies(dataset: Dataset, copies: Copies, kept: bool) -> Iterator[Finding]:
    """`kept` says that the user asked for them to be split like any rows."""
    original, total = copies.original, len(copies.original)
    first = listing(dataset.rows[np.flatnonzero(original != np.arange(total))[:3]])
    apart = f", apart from {quoted(copies.apart_from)}" if copies.apart_from else ""
    found = (
        f"{count(copies.repeats, 'row')} repeat the features of an earlier row{apart} (such as rows "
        f"{first}, counting from 0)."
    )
    groups = dataset.roles.groups
    if dataset.roles.copies is not None:
        message = f"{found} The copies of a row are kept on one side of every split."
        remedy = "To count each once, set --duplicates drop; to split them, --duplicates keep."
        yield Finding("duplicate_rows", "info", (), message, remedy)
    elif dataset.roles.times is not None:
        if (dataset.roles.times != dataset.roles.times[original]).mean() >= 0.2:
            message = f"{found} A later row may repeat one that the model was trained on."
            remedy = "That is fair if rows recur in use too. If not, take the later copies out."
            yield Finding("duplicate_rows", "warning", (), message, remedy)
        return
    elif groups is None or (groups != groups[original]).any():
        yield Finding(
            "duplicate_rows",
            "serious" if copies.repeats >= 0.05 * total else "warning",
            (),
            f"{found} With copies on both sides of a split, a model need only memorise them.",
            "Leave out `duplicates: keep`." if kept else "Check that copies are in one group.",
        )
    if conflicts := int((pd.Series(truth_codes(dataset)).groupby(original).nunique() > 1).sum()):
        yield Finding(
            "conflicting_labels",
            "warning" if conflicts >= 0.005 * total else "info",
            (dataset.target.name,),
            f"{count(conflicts, 'set')} of identical rows disagree about '{dataset.target.name}', "
            "so no model can get them all right.",
            "Check those labels, or add the column that tells the rows apart.",
        )
