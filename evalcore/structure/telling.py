"""What the user is told of a table's structure, and asked."""

import shlex
from collections.abc import Iterator

import numpy as np
import pandas as pd

from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message, say, say_counted
from evalcore.core.notes import Finding, Severity
from evalcore.core.wording import listing, n_rows, quoted, sentences
from evalcore.structure.copies import Copies, truth_codes
from evalcore.structure.subjects import Subjects
from evalcore.structure.times import Timeline

FILE_ORDER = Finding(
    "time_order",
    "warning",
    (),
    say(
        "Neighbouring rows of the file are alike, so shuffled splits flatter a model that must "
        "predict later rows."
    ),
    say("Are the rows in time order? If so, set --method time_series; if not, --time none."),
)
NO_SEARCH_FOR_LEAKS = say(
    "In this kind of problem, foldwise does not look for columns that give the target away."
)


def decision(lead: Subjects | Timeline) -> Message:
    if isinstance(lead, Subjects):
        return say(
            "'{column}' names {n:,} subjects that a model could recognise, so each is kept on one "
            "side of every split. Override with --group none.",
            column=lead.column,
            n=lead.count,
        )
    if lead.series:
        return say(
            "'{column}' follows each {series} through time, so models are trained on the past and "
            "tested on later rows. Override with --time none.",
            column=lead.column,
            series=quoted(lead.series),
        )
    return say(
        "'{column}' orders the rows in time, so models are trained on the past and tested on later "
        "rows. Override with --time none.",
        column=lead.column,
    )


def resampled(subjects: Subjects) -> Message:
    return say(
        "'{column}' names {n:,} subjects whose rows are alike, so the intervals resample whole "
        "subjects. Override with --group none.",
        column=subjects.column,
        n=subjects.count,
    )


def question(lead: Subjects | Timeline) -> Finding:
    values = {"column": lead.column, "typed": shlex.quote(lead.column)}
    if isinstance(lead, Subjects):
        message = say(
            "The scores hold for the {n:,} known values of '{column}', and a model may do worse on "
            "new ones.",
            n=lead.count,
            column=lead.column,
        )
        remedy = say(
            "Will it meet a new '{column}'? If so, set --group {typed}; if not, --group none.",
            **values,
        )
        return Finding("repeated_subjects", "warning", (lead.column,), message, remedy)
    message = say(
        "The scores hold within the known span of '{column}', and a model may do worse after it.",
        column=lead.column,
    )
    remedy = say(
        "Will it predict a later '{column}'? If so, set --time {typed}; if not, --time none.",
        **values,
    )
    return Finding("time_order", "warning", (lead.column,), message, remedy)


def about_copies(dataset: Dataset, copies: Copies, kept: bool) -> Iterator[Finding]:
    """`kept` says that the user asked for them to be split like any rows."""
    original, total, groups = copies.original, len(copies.original), dataset.roles.groups

    def finding(severity: Severity, consequence: Message, remedy: Message) -> Finding:
        message = sentences(_repeats_in_words(dataset, copies), consequence)
        return Finding("duplicate_rows", severity, (), message, remedy)

    if dataset.roles.copies is not None:
        yield finding(
            "info",
            say("The copies of a row are kept on one side of every split."),
            say("To count each once, set --duplicates drop; to split them, --duplicates keep."),
        )
    elif dataset.roles.times is not None:
        if (dataset.roles.times != dataset.roles.times[original]).mean() >= 0.2:
            yield finding(
                "warning",
                say("A later row may repeat one that the model was trained on."),
                say("That is fair if rows recur in use too. If not, take the later copies out."),
            )
        return
    elif groups is None or (groups != groups[original]).any():
        yield finding(
            "serious" if copies.repeats >= 0.05 * total else "warning",
            say("With copies on both sides of a split, a model need only memorise them."),
            say("Leave out `duplicates: keep`.")
            if kept
            else say("Check that copies are in one group."),
        )
    if conflicts := int((pd.Series(truth_codes(dataset)).groupby(original).nunique() > 1).sum()):
        yield Finding(
            "conflicting_labels",
            "warning" if conflicts >= 0.005 * total else "info",
            (dataset.target.name,),
            say_counted(
                "{n:,} set of identical rows disagrees about '{target}', so no model can get them "
                "all right.",
                "{n:,} sets of identical rows disagree about '{target}', so no model can get them "
                "all right.",
                conflicts,
                target=dataset.target.name,
            ),
            say("Check those labels, or add the column that tells the rows apart."),
        )


def _repeats_in_words(dataset: Dataset, copies: Copies) -> Message:
    later = np.flatnonzero(copies.original != np.arange(len(dataset)))
    values = {"rows": n_rows(len(later)), "first": listing(dataset.rows[later[:3]])}
    if copies.apart_from:
        return say(
            "{rows} repeat the features of an earlier row, apart from {columns} (such as rows "
            "{first}, counting from 0).",
            columns=quoted(copies.apart_from),
            **values,
        )
    return say(
        "{rows} repeat the features of an earlier row (such as rows {first}, counting from 0).",
        **values,
    )
