"""How far the columns and the predictions have moved from `reference_data`, or since labels."""

import numpy as np
import pandas as pd

from evalcore.analysis.bands import bands
from evalcore.analysis.evidence import Evidence
from evalcore.analysis.shifts import chance_shift, profile, shift
from evalcore.documents.result import ColumnShift
from evalcore.records import Array, Dataset, Part, Predictions

_FEWEST_NEW_ROWS = 50
_MOST_MOVED, _COMMONEST_BANDS = 5, 12


def measure_drift(evidence: Evidence) -> list[ColumnShift]:
    """Of the rows that have no label yet, as they are the latest; or of all, if those are few."""
    parts = evidence.dataset.parts
    if "reference" not in parts:
        return []
    latest: list[Part] = [part for part in ("labelled", "unlabelled") if len(parts.get(part, ()))]
    if len(parts.get("unlabelled", ())) >= _FEWEST_NEW_ROWS:
        latest = ["unlabelled"]
    before = parts["reference"].compared
    assert before is not None
    now = pd.concat([parts[part].compared for part in latest])
    shifts = [_of_column(name, before[name], now[name]) for name in before if name in now]
    for model, said in evidence.answers.items():
        if not said.get("reference"):
            continue
        known = [said[part] for part in latest if said.get(part)]
        old, new = 1 - len(said["reference"]) / len(before), 1 - sum(map(len, known)) / len(now)
        lost = ColumnShift(
            column=f"predictions of {model}",
            distance=max(0, new - old),
            message=f"rows with no usable prediction went from {old:.0%} to {new:.0%}",
            chance=chance_shift(len(before), len(now)),
        )
        fitted, own = model in evidence.models, said["reference"]
        moved = [_of_predictions(model, own, Predictions.join(known), fitted)] if known else []
        shifts.append(max([*moved, lost], key=lambda found: found.distance))
    return sorted(shifts, key=lambda found: -found.distance)


def moved_columns(dataset: Dataset) -> tuple[Array, Array]:
    """For the labelled rows and for the others: which band of each moved column a row is in.

    A model that is well calibrated over all rows may not be in the part that the rows moved to.
    """
    before, now = (dataset.parts[part].compared for part in ("labelled", "unlabelled"))
    assert before is not None and now is not None
    # A column that is filled in with the label is still blank, or alike in every row.
    shifts = [
        _of_column(n, before[n], now[n]) for n in before if len(before) and now[n].nunique() > 1
    ]
    blocks = [np.zeros((len(before) + len(now), 0), bool)]
    for found in sorted(shifts, key=lambda found: -found.distance)[:_MOST_MOVED]:
        if found.distance > (found.chance or 0):
            both = pd.concat([before[found.column], now[found.column]])
            codes = bands(both if both.dtype.kind == "f" else both.astype("category"))[0]
            blocks.append(codes[:, None] == np.argsort(-np.bincount(codes))[:_COMMONEST_BANDS])
    context = np.hstack(blocks)
    return context[: len(before)], context[len(before) :]


def _of_column(name: str, before: pd.Series, now: pd.Series) -> ColumnShift:
    if isinstance(before.dtype, pd.CategoricalDtype):
        now = now.astype("category")
    distance, message = shift(profile(before), now)
    chance = chance_shift(len(before), len(now))
    return ColumnShift(column=name, distance=distance, message=message, chance=chance)


def _of_predictions(model: str, before: Predictions, now: Predictions, fitted: bool) -> ColumnShift:
    name, target = f"predictions of {model}", now.target
    if not target.classes:
        return _of_column(name, pd.Series(before.prediction), pd.Series(now.prediction))
    # A fitted model is surer of its training rows, which would move the spread of its scores.
    if not fitted and target.positive is not None and now.scores is not None:
        scores = (pd.Series(np.asarray(own.scores)[:, target.positive]) for own in (before, now))
        return _of_column(name, *scores)
    old, new = _expected_shares(before), _expected_shares(now)
    at = target.positive if target.positive is not None else int(np.abs(new - old).argmax())
    label = target.classes[at]
    return ColumnShift(
        column=name,
        distance=abs(new[at] - old[at]),
        message=f"rows expected to be '{label}' went from {old[at]:.0%} to {new[at]:.0%}",
        chance=chance_shift(len(before), len(now)),
    )


def _expected_shares(said: Predictions) -> Array:
    if said.probabilistic:
        return np.asarray(said.scores).mean(axis=0)
    return np.bincount(np.asarray(said.prediction), minlength=len(said.target.classes)) / len(said)
