"""Scores in time order that hold only for the very next step."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evalcore.checks.facts import Check, RunFacts
from evalcore.core.dataset import Dataset
from evalcore.core.messages import say, say_counted
from evalcore.core.notes import Finding
from evalcore.core.wording import quoted, sentences
from evalcore.structure.lags import lagged_columns

_MOST_COLUMNS, _LATEST_ROWS = 100, 100_000


def one_step_ahead(facts: RunFacts) -> Iterator[Finding]:
    dataset = facts.dataset
    if dataset.roles.times is None or not facts.trains or not (lags := _lags(dataset)):
        return
    values = {"columns": quoted(sorted(lags, key=lags.__getitem__)), "target": dataset.target.name}
    message = sentences(
        say_counted(
            "These scores are for one step ahead only, as earlier values of '{target}' are in "
            "{columns}.",
            "These scores are for at most {n:,} steps ahead, as earlier values of '{target}' are "
            "in {columns}.",
            min(lags.values()),
            **values,
        ),
        say("A test row thus reads true values from inside the test period."),
    )
    remedy = say(
        "To judge a forecast of several steps from one origin, set `horizon` and `series`."
    )
    yield Finding("one_step_ahead", "warning", tuple(lags), message, remedy)


def _lags(dataset: Dataset) -> dict[str, int]:
    """The series may not be named. Categories may tell them apart, or else each time's mean do."""
    assert dataset.roles.times is not None
    rows = np.argsort(dataset.roles.times, kind="stable")[-_LATEST_ROWS:]
    steps = np.unique(dataset.roles.times[rows], return_inverse=True)[1]
    of_type = {
        wanted: [name for name, own in dataset.types.items() if own == wanted][:_MOST_COLUMNS]
        for wanted in ("numeric", "categorical")
    }
    table, y = dataset.features.take(rows), dataset.y[rows]
    named = [name for name in dataset.roles.series if name in dataset.types]
    groups = [] if dataset.roles.groups is None else [dataset.roles.groups[rows]]
    for names in (named, of_type["categorical"], []):
        keys = [np.zeros(len(rows)), *groups, *(table[name].to_numpy() for name in names)]
        series = pd.Series(y).groupby(keys, dropna=False).ngroup().to_numpy()
        means = pd.DataFrame(np.c_[y, table[of_type["numeric"]]]).groupby([series, steps]).mean()
        columns = {name: means[at + 1].to_numpy() for at, name in enumerate(of_type["numeric"])}
        places = (means.index.get_level_values(level).to_numpy() for level in (0, 1))
        found = lagged_columns(means[0].to_numpy(), next(places), next(places), columns)
        if lags := {name: lag for name, lag in found.items() if lag}:  # 0 is for the leak search
            return lags
    return {}


CHECKS = (Check(("one_step_ahead",), one_step_ahead),)
