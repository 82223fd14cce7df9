"""Columns of class probabilities: which model and class each belongs to."""

import os.path
from collections.abc import Sequence

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.wording import n_rows, quoted
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.cells.arrays import loose_key
from evalcore.tables.cells.levels import matcher
from evalcore.tables.cells.table import match_name
from evalcore.tables.columns.source import as_numbers

_JOINERS = " _:.=()[]"
_ROUNDING = 1e-4  # how far arithmetic in single precision can leave a probability outside 0 to 1


def find_probabilities(
    draft: Draft, given: Sequence[str], labels: Sequence[str]
) -> dict[str, dict[str, str]]:
    """For each model, the column of each label."""
    columns = [name for name in draft.table.columns if name != draft.target]
    named = [name for name in (match_name(name, columns) for name in given) if name]
    if len(named) == len(given) > 1:
        shared = os.path.commonprefix(named)  # noqa: RUF071 - these are not paths
        # The longest prefix may eat into the labels, as `p_c` does with `p_cat` and `p_cow`.
        for size in range(len(shared) + 1):
            found = _by_label(named, size, labels)
            if set(labels) <= found.keys() and len(found) == len(named):
                return {shared[:size].strip(_JOINERS + "-") or "model": found}
        raise InputError(
            say(
                "The columns {columns} do not name the classes {classes}. Name each as its class, "
                "with one prefix before them all if you like.",
                columns=quoted(named),
                classes=quoted(labels),
            )
        )
    models = {}
    for prefix in given:
        starting = [name for name in columns if loose_key(name[: len(prefix)]) == loose_key(prefix)]
        found = _by_label(starting, len(prefix), labels)
        if lacking := [label for label in labels if label not in found]:
            raise InputError(
                say(
                    "{table} has no column {columns}. --probabilities takes one column for each "
                    "class, or prefixes of such columns.",
                    table=draft.table.name,
                    columns=quoted(prefix + label for label in lacking),
                )
            )
        known = {label: found[label] for label in labels}
        # Other columns with the prefix are classes only if the known ones leave room for them.
        whole = _are_complete(draft, list(known.values()))
        chosen = found if not whole and _are_complete(draft, list(found.values())) else known
        models[prefix.strip(_JOINERS + "-") or prefix] = chosen
    return models


def _by_label(columns: Sequence[str], skip: int, labels: Sequence[str]) -> dict[str, str]:
    match = matcher(labels)
    found: dict[str, str] = {}
    for column in sorted(columns, key=len):
        bare = column[skip:].strip(_JOINERS)
        at = next((at for at in map(match, (column[skip:], bare)) if at is not None), None)
        found.setdefault(bare if at is None else labels[at], column)
    return found


def _are_complete(draft: Draft, columns: list[str]) -> bool:
    total = np.zeros(len(draft.rows))
    for column in columns:
        source = draft.source(column).quietly()
        if source.is_nested or not (numbers := as_numbers(source)):
            return False
        total += numbers.values
    return not np.any(np.abs(total - 1) > _slack(len(columns)))


def _slack(classes: int) -> float:
    """What rounding each probability to two decimals can add up to."""
    return min(0.005 * classes, 0.05) + 1e-9


def without_overshoot(draft: Draft, model: str, values: Array) -> Array:
    """1.0000001 is a probability, unless larger overshoots show that these are none."""
    clipped = values.clip(0, 1)
    overshoot = np.abs(values - clipped)
    if (overshoot > _ROUNDING * min(1, np.abs(values).max(initial=0))).any():
        return values
    amount = int(overshoot.any(axis=1).sum())
    message = say(
        "In {rows}, rounding left '{model}' just outside 0 to 1: clipped.",
        rows=n_rows(amount),
        model=model,
    )
    draft.notes.repair("clipped", None, amount, message)
    return clipped


def sum_to_one(spread: Array) -> Array:
    return (np.abs(spread.sum(axis=1) - 1) <= _slack(spread.shape[1])) & (spread >= 0).all(axis=1)


def check_probabilities(draft: Draft, model: str, spread: Array, rows: Array) -> Array:
    """Rows x classes, each row summing to 1."""
    totals, wrong = spread.sum(axis=1), ~sum_to_one(spread)
    if wrong.any():
        raise InputError(
            say(
                "The probabilities of '{model}' should be from 0 to 1 and sum to 1, but sum to "
                "{total:.4g} at {where}. Give a column for every class, as fractions.",
                model=model,
                total=totals[wrong][0],
                where=draft.table.where(draft.rows[rows][wrong][:1]),
            )
        )
    rounded = np.abs(totals - 1) > 1e-9
    amount = int(rounded.sum())
    message = say(
        "{rows} of rounded probabilities of '{model}' scaled to sum to 1.",
        rows=n_rows(amount),
        model=model,
    )
    draft.notes.repair("rescaled", None, amount, message)
    return np.where(rounded[:, None], spread / totals[:, None], spread)
