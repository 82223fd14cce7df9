"""The rows on which every model can be tested: none that a saved model was trained on.

Beside models that are trained here, and so are tested on new groups, it too gets only new groups.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import say
from evalcore.core.wording import n_rows
from evalcore.fitting.pretrained.asking import trained_on
from evalcore.fitting.saved import SavedModel
from evalcore.models.model import FittedModel
from evalcore.resampling import given
from evalcore.resampling.design import Design
from evalcore.spec.model import Spec
from evalcore.usercode.imports import importing_from

FEWEST_UNSEEN = 10


def testable(spec: Spec, dataset: Dataset, design: Design, fitted: Sequence[FittedModel]) -> Design:
    """A saved model that would leave too few rows changes nothing here, and gets no score."""
    design = given.where_logged(dataset, design, spec.unanswered)
    if "seen_rows" in spec.mute or not len(dataset):
        return design
    for model in sorted(fitted, key=lambda model: model.name != spec.champion):
        if (rows := _seen(model, dataset)) is not None:
            seen = known_to(model, rows, spec, dataset)
            design = _unseen_by(model.name, seen, design, needs_new_groups(spec, dataset))
    return design


def needs_new_groups(spec: Spec, dataset: Dataset) -> bool:
    return spec.trains and dataset.roles.groups is not None


def known_to(model: FittedModel, rows: Array, spec: Spec, dataset: Dataset) -> Array:
    """The rows that it cannot be tested on, given the `rows` that it was trained on."""
    if not needs_new_groups(spec, dataset):
        return rows
    saved = model.estimator
    record = isinstance(saved, SavedModel) and saved._seen
    return record.of_known_subjects(dataset.roles, rows) if record else rows


def _seen(model: FittedModel, dataset: Dataset) -> Array | None:
    columns = dataset.row_sets["labelled"].columns
    assert columns
    try:
        with importing_from([*model.runtime.folders]):
            return trained_on(model.estimator, columns)
    except Exception:  # noqa: BLE001 - asking it for predictions fails alike, and says why
        return None


def _unseen_by(name: str, seen: Array, design: Design, by_group: bool) -> Design:
    choosing = np.unique(np.concatenate([split.test for split in design.splits]))
    reported = design.final.test if design.final else choosing
    if (~seen[reported]).sum() < FEWEST_UNSEEN:
        return design
    if design.final and seen[choosing].any() and (~seen[choosing]).sum() < FEWEST_UNSEEN:
        description = say(
            "the final test alone, as {model} was trained on the validation rows", model=name
        )
        alone = Design(description, "rows", (design.final,), chronological=design.chronological)
        design, choosing = replace(alone, method=design.method), reported
    if not (lost := int(seen[np.union1d(choosing, reported)].sum())):
        return design
    values = {"method": design.description, "rows": n_rows(lost), "model": name}
    description = (
        say("{method}, except {rows} of the groups that {model} was trained on", **values)
        if by_group
        else say("{method}, except {rows} that {model} was trained on", **values)
    )
    return replace(given.testing_only(design, ~seen), description=description)
