"""Periods that cannot be made are refused before any fit, once the column of time is settled."""

from dataclasses import replace

from evalcore.analysis.periods import calendar
from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.predictions import LISTS
from evalcore.spec.model import Spec


def check_periods(spec: Spec, dataset: Dataset) -> None:
    if isinstance(spec.by, str) and not spec.time:
        if not (found := dataset.roles.time_column):
            raise InputError(
                say("`by: {by}` needs a column of dates. Name it in `time`.", by=spec.by)
            )
        if "unlabelled" in dataset.row_sets:  # a found column is read for labelled rows alone
            raise InputError(
                say(
                    "`by: {by}` needs the dates of the rows with no label too. Set `time: {name}`.",
                    by=spec.by,
                    name=found,
                )
            )
    calendar(spec, dataset)


def with_periods_as_lists(spec: Spec, dataset: Dataset) -> Dataset:
    """`k` counts the top of each period, unless the rows come in lists of their own."""
    if not (spec.k and spec.by) or LISTS in dataset.context:
        return dataset
    dataset = replace(dataset, context={**dataset.context, LISTS: calendar(spec, dataset).labelled})
    if not (labelled := dataset.row_sets.get("labelled")):
        return dataset
    logged = {
        n: dataset.truths(own.rows).with_outputs_of(own) for n, own in labelled.logged.items()
    }
    row_sets = {**dataset.row_sets}
    row_sets["labelled"] = replace(labelled, logged=logged)
    return replace(dataset, row_sets=row_sets)
