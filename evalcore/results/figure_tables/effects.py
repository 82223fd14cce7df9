"""The effects of the columns that a model leans on most."""

from collections.abc import Iterator, Sequence

import numpy as np

from evalcore.core.dataset import Dataset
from evalcore.core.predictions import WEIGHTS
from evalcore.fitting.effects import settings_of
from evalcore.fitting.results import ModelFits
from evalcore.formats.details import Details, Importance
from evalcore.formats.effects import Effect, EffectPoint
from evalcore.formats.result import Result
from evalcore.tables.cells.numbers import CLOCKS, MULTIPLES, MULTIPLIED

_MOST_COLUMNS = 10
_MOST_OUTPUTS = 8


def effects(dataset: Dataset, fits: ModelFits, importance: Sequence[Importance]) -> list[Effect]:
    folds = [fit.result.effects for fit in fits.of("fold") if fit.job.permute]
    measured = [own.column for own in importance if all(own.column in fold for fold in folds)]
    return [own for name in measured[:_MOST_COLUMNS] for own in _of_column(dataset, fits, name)]


def with_effects(result: Result, details: Details, named: object) -> Result:
    """Those of the model that is `named` to be saved, or else of the one in focus."""
    measured = {name: own.effects for name, own in details.models.items() if own.effects}
    model = next((name for name in (named, result.focus, *measured) if name in measured), None)
    return result.model_copy(update={"effects": measured[str(model)]}) if model else result


def _of_column(dataset: Dataset, fits: ModelFits, column: str) -> Iterator[Effect]:
    parts = [fit.result.effects[column] for fit in fits.of("fold") if fit.job.permute]
    responses = [dataset.target.kind.learning.responses(part) for part in parts]
    settings, weights = settings_of(dataset, column), [own.context[WEIGHTS][0] for own in parts]
    assert settings
    values = np.array([[own.values for own in each] for each in responses])
    if not (whole := np.isfinite(values).all(axis=(1, 2))).any():  # a fit may not give an output
        return
    lines = np.average(values[whole], 0, np.array(weights)[whole])
    unit = getattr(getattr(dataset.raw.conform, "rules", {}).get(column), "unit", "")
    for at in np.sort(np.argsort(-np.ptp(lines, axis=1), kind="stable")[:_MOST_OUTPUTS]):
        points = zip(settings.values, lines[at].tolist(), strict=True)
        yield Effect(
            column=column,
            points=[EffectPoint(value=value, effect=effect) for value, effect in points],
            model=fits.model.name,
            output=responses[0][at].name,
            label=responses[0][at].label,
            unit="" if unit in (*MULTIPLES, *CLOCKS) else unit.removeprefix(MULTIPLIED),
        )
