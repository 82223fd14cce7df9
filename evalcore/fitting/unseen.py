"""The rows on which every model can be tested: none that a saved model was trained on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.wording import count
from evalcore.fitting.pretrained.asking import trained_on
from evalcore.models.building import Model
from evalcore.resampling import given
from evalcore.resampling.design import Design
from evalcore.spec.model import Spec
from evalcore.usercode.imports import importing_from

FEWEST_UNSEEN = 10


def testable(spec: Spec, dataset: Dataset, design: Design, fitted: Sequence[Model]) -> Design:
    """A saved model that would leave too few rows changes nothing here, and gets no score."""
    design = given.where_logged(dataset, design, spec.unanswered)
    if "seen_rows" in spec.mute or not len(dataset):
        return design
    for model in sorted(fitted, key=lambda model: model.name != spec.champion):
        if (seen := _seen(model, dataset)) is not None:
            design = _unseen_by(model.name, seen, design)
    return design


def _seen(model: Model, dataset: Dataset) -> Array | None:
    columns = dataset.row_sets["labelled"].columns
    assert columns
    try:
        with importing_from([*model.folders]):
            return trained_on(model.estimator, columns)
    except Exception:  # noqa: BLE001 - asking it for predictions fails alike, and says why
        return None


def _unseen_by(name: str, seen: Array, design: Design) -> Design:
    choosing = np.unique(np.concatenate([split.test for split in design.splits]))
    reported = design.final.test if design.final else choosing
    if (~seen[reported]).sum() < FEWEST_UNSEEN:
        return design
    if design.final and seen[choosing].any() and (~seen[choosing]).sum() < FEWEST_UNSEEN:
        description = f"the final test alone, as {name} was trained on the validation rows"
        alone = Design(description, "rows", (design.final,), chronological=design.chronological)
        design, choosing = replace(alone, method=design.method), reported
    if not (lost := int(seen[np.union1d(choosing, reported)].sum())):
        return design
    description = f"{design.description}, except {count(lost, 'row')} that {name} was trained on"
    return replace(given.testing_only(design, ~seen), description=description)
