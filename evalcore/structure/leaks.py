"""Columns that give the target away. The kind of problem knows what to try."""

from collections.abc import Sequence
from dataclasses import replace

from evalcore.core.dataset import Dataset
from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.seam.splitting import Leak
from evalcore.core.wording import sentences

_MOST_SEARCHES = 10


def find_leaks(dataset: Dataset, trains: bool) -> Sequence[Leak] | None:
    """Among the columns that some model gets. None where the kind of problem has no search."""
    in_use = _with_columns_in_use(dataset, trains)
    # With one feature, a close fit is the point of the table.
    if not in_use.types or len({*dataset.types, *in_use.types}) < 2:
        return ()
    search, leaks = dataset.target.kind.splitting.leaks, list[Leak]()
    found = search(in_use)
    for _ in range(_MOST_SEARCHES):  # a plain leak hides a subtler one
        if not found:
            break
        leaks += found
        named = {name for leak in leaks for name in leak.columns}
        rest = {name: type_ for name, type_ in in_use.types.items() if name not in named}
        without = replace(in_use, features=in_use.features[list(rest)], types=rest)
        found = search(without) if len(rest) >= 2 else ()
    return None if found is None else leaks


def about_leaks(leaks: Sequence[Leak], dataset: Dataset) -> Finding:
    columns: list[str] = []
    evidence = []
    for leak in leaks:
        if new := [name for name in leak.columns if name not in columns]:
            columns += new
            evidence.append(leak.evidence)
    remedy = say(
        "If that is only known after the outcome, leave it out with --drop. If it really is "
        "known beforehand, turn this finding off with --mute target_leak."
    )
    if any(name in taken for taken in dataset.notes.taken.values() for name in columns):
        remedy = say(
            "If that is only known after the outcome, leave it out with --drop, and fit again any "
            "model that was fitted on it. If it really is known beforehand, turn this finding off "
            "with --mute target_leak."
        )
    return Finding("target_leak", "serious", tuple(columns), sentences(*evidence[:3]), remedy)


def _with_columns_in_use(dataset: Dataset, trains: bool) -> Dataset:
    """A fitted model takes its own columns, even those that the spec drops."""
    taken = dict.fromkeys(name for own in dataset.notes.taken.values() for name in own)
    if trains and not taken:
        return dataset
    types = {name: type_ for name, type_ in dataset.types.items() if trains or name in taken}
    features, roles = dataset.features[list(types)], dataset.roles
    spoken_for = {
        *dataset.notes.offered,
        dataset.target.name,
        roles.group_column,
        roles.time_column,
    }
    for name in (name for name in taken if name not in spoken_for):
        table = dataset.row_sets["labelled"].columns
        assert table
        cells = table.features.iloc[:, table.names.index(name)].set_axis(features.index)
        if cells.dtype.kind in "iufb":
            features[name], types[name] = cells.astype(float), "numeric"
        else:
            features[name], types[name] = cells.astype("str").astype("category"), "categorical"
    return replace(dataset, features=features, types=types)
