"""The columns that a model fitted elsewhere takes from a table, whatever the spec leaves out."""

from collections.abc import Sequence
from typing import Any

from evalcore.core.dataset import Dataset
from evalcore.fitting.pretrained import mlflow_models
from evalcore.fitting.pretrained.inputs import feature_names
from evalcore.fitting.pretrained.opening import open_fitted
from evalcore.fitting.saved import SavedModel
from evalcore.spec.model import Spec
from evalcore.tables.cells.table import match_name


def with_columns_taken(spec: Spec, dataset: Dataset) -> Dataset:
    fitted = (open_fitted(name, own) for name, own in spec.models.items() if own.fitted is not None)
    return dataset.with_notes(taken={m.name: _columns_taken(m.estimator, dataset) for m in fitted})


def _columns_taken(model: Any, dataset: Dataset) -> tuple[str, ...]:
    """Under the table's names. A model that names none is given all that are offered."""
    columns = dataset.row_sets["labelled"].columns
    assert columns
    if not (wanted := _names(model)):
        return dataset.notes.offered
    known = dict.fromkeys(columns.names)
    spaced = {name.replace(" ", "_"): name for name in known}  # as LightGBM writes them
    return tuple(filter(None, (match_name(name, known) or spaced.get(name) for name in wanted)))


def _names(model: Any) -> Sequence[str]:
    if isinstance(model, mlflow_models.MlflowModel):
        with model.loaded() as pyfunc:
            signed = [str(spec.name) for spec in mlflow_models.signed_columns(pyfunc)]
            return _names(mlflow_models.unwrapped(pyfunc)) or signed
    if not isinstance(model, SavedModel):
        return _without_the_unused(model, feature_names(model))
    names = getattr(model, "feature_names_in_", ())
    return _without_the_unused(model._fitted.estimator, [*map(str, names)])


def _without_the_unused(estimator: Any, names: Sequence[str]) -> Sequence[str]:
    """A pipeline knows every column that it was fitted on, even those that its first step drops."""
    first = getattr(estimator, "best_estimator_", estimator)
    while steps := getattr(first, "steps", None):
        first = steps[0][1]
    places = getattr(first, "_transformer_to_input_indices", None)
    if not places or feature_names(first) != list(names):
        return names
    used = {at for name, step, _ in first.transformers_ if step != "drop" for at in places[name]}
    return [name for at, name in enumerate(names) if at in used]
