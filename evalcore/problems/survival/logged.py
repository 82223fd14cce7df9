"""A column of risks that were made elsewhere, and any columns of survival beside it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say
from evalcore.core.predictions import Predictions
from evalcore.core.seam.reading import GivenColumns
from evalcore.problems.survival.keys import SurvivalEntry
from evalcore.problems.survival.outcomes import at_times, risk_outputs
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.assembly.logged import LoggedNumbers, column_of_a_model
from evalcore.tables.cells.levels import as_number
from evalcore.tables.columns.source import Source

_ROUNDING = 1e-6


@dataclass(frozen=True)
class LoggedRisks(LoggedNumbers):
    times: tuple[float, ...] = ()  # of its columns after the first

    def read(self, source: Source) -> Array:
        values = super().read(source)
        if source.name == self.columns[0] or not (odd := abs(values - 0.5) > 0.5 + _ROUNDING).any():
            return values
        raise source.refusal(
            odd,
            lambda cells: say(
                "A chance of survival lies from 0 to 1, and '{name}' holds {cells}.",
                name=source.name,
                cells=cells,
            ),
        )

    def predictions(
        self, draft: Draft, name: str, rows: Predictions, values: Array, like: Predictions | None
    ) -> Predictions:
        chances, survival = values[:, 1:].clip(0, 1), None
        if self.times:
            if len(chances) and np.mean(chances[:, -1] - chances[:, 0]) > _ROUNDING:
                raise InputError(_rising(self.columns))
            survival = at_times(chances, self.times, rows.target.own.times)
        folds = draft.arrays.get("fold")  # of a cross-validation that was run elsewhere
        fits = None if folds is None else pd.factorize(folds, sort=True)[0][rows.rows]
        outputs = risk_outputs(values[:, 0].copy(), survival, fits)
        return Predictions(rows.target, rows.rows, rows.truth, outputs)


def _rising(columns: tuple[str, ...]) -> Message:
    return say(
        "Survival cannot rise with time, and '{last}' is higher than '{first}'. If these are "
        "chances of the event, give 1 less each.",
        first=columns[1],
        last=columns[-1],
    )


def logged_risks(draft: Draft, given: GivenColumns) -> Mapping[str, LoggedRisks]:
    if given.holds == "probabilities" or given.names[1:]:
        raise InputError(
            say(
                "With `event`, a model is one column of risks: use --scores. Its chances of "
                "survival go in a spec, as {{column: risk, survival: surv_}}."
            )
        )
    risk = column_of_a_model(draft, given.names[0])
    if not (given.entry and (prefix := SurvivalEntry.of(given.entry).survival)):
        return {risk: LoggedRisks((risk,))}
    starting = (name for name in draft.table.columns if name.lower().startswith(prefix.lower()))
    found = {time: name for name in starting if (time := as_number(name[len(prefix) :]) or 0) > 0}
    if not found:
        raise InputError(
            say(
                "No column is named '{prefix}' and then a time, such as '{prefix}365'. Correct "
                "`survival`, or leave it out.",
                prefix=prefix,
            )
        )
    times = tuple(sorted(found))
    return {risk: LoggedRisks((risk, *map(found.__getitem__, times)), times)}
