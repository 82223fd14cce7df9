"""The figures' tables with no row's own values: dots are rounded, and lose their order."""

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.disclosure import FEWEST_TO_SHOW, coarse
from evalcore.formats.base import Curve, Scatter
from evalcore.formats.details import Details, ModelDetails, WorstRow


def without_cells(details: Details) -> Details:
    points = details.points
    return details.model_copy(
        update={
            "show_rows": False,
            "models": {name: _of_model(tables) for name, tables in details.models.items()},
            "points": points and _dots(coarse(points.x), coarse(points.y), points),
            "worst": [
                WorstRow(row=worst.row, id=None, truth="", prediction="", miss=None, cells={})
                for worst in details.worst
            ],
            "shares": [
                own if own.test_rows >= FEWEST_TO_SHOW else own.model_copy(update={"test": []})
                for own in details.shares
            ],
        }
    )


def _of_model(tables: ModelDetails) -> ModelDetails:
    predicted, fitted = tables.predicted, tables.fitted
    if predicted:
        # Errors have a grid of their own, or that of the values would swamp small ones.
        guesses, errors = coarse(predicted.y), coarse(np.subtract(predicted.x, predicted.y))
        predicted = _dots(guesses + errors, guesses, predicted)
    if fitted:  # it runs from the least value of its feature to the greatest
        x = np.unique(coarse(fitted.x))
        fitted = Curve(x=x.tolist(), y=np.interp(x, fitted.x, fitted.y).tolist())
    return tables.model_copy(update={"predicted": predicted, "fitted": fitted})


def _dots(x: Array, y: Array, like: Scatter) -> Scatter:
    order = np.lexsort((y, x))
    weights = [float(f"{like.weights[at]:.2g}") for at in order] if like.weights else []
    return Scatter(x=x[order].tolist(), y=y[order].tolist(), weights=weights)
