"""Prediction intervals that were made elsewhere: a model's `low` and `high` columns."""

from dataclasses import dataclass, replace

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import say, say_counted
from evalcore.core.predictions import HIGH, LOW, PREDICTIONS, Predictions
from evalcore.core.seam.reading import Logged
from evalcore.core.wording import n_rows
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.columns.given_numbers import given_numbers
from evalcore.tables.columns.source import Source


@dataclass(frozen=True)
class LoggedBounds(Logged):
    """Its columns are those of `point`, and then the two ends."""

    point: Logged

    def read(self, source: Source) -> Array:
        """An infinite end leaves its own side open. On the other side, it is no end at all."""
        if source.name in self.point.columns:
            return self.point.read(source)
        ends = given_numbers(source).values
        wrong_side = np.inf if source.name == self.columns[-2] else -np.inf
        return np.where(ends == wrong_side, np.nan, ends)

    def predictions(
        self, draft: Draft, name: str, rows: Predictions, values: Array, like: Predictions | None
    ) -> Predictions:
        crossed: Array = values[:, -2] > values[:, -1]
        names = {"low": self.columns[-2], "high": self.columns[-1]}
        if like is None and crossed.sum() > len(crossed) / 2:
            raise InputError(
                say("'{low}' is mostly above '{high}'. Swap `low` and `high`.", **names)
            )
        message = say(
            "In {rows}, '{low}' is above '{high}', so the two were swapped: {where}.",
            rows=n_rows(int(crossed.sum())),
            where=draft.source(self.columns[-2]).table.where(draft.rows[rows.rows[crossed]]),
            **names,
        )
        draft.notes.repair("crossed_bounds", self.columns[-2], int(crossed.sum()), message)
        found = self.point.predictions(draft, name, rows, values[:, :-2], like)
        ends = values[np.searchsorted(rows.rows, found.rows), -2:]
        lacking = np.isnan(ends[:, 0]) | np.isnan(ends[:, 1])
        if like is None and lacking.any():
            self._tell_of_gaps(draft, name, found.rows[lacking])
        if lacking.sum() > len(lacking) / 2 if like is None else LOW not in like.outputs:
            return found
        # The baseline's wide interval in its place would make the coverage look better.
        low, high = np.where(lacking[:, None], found.outputs[PREDICTIONS][:, None], np.sort(ends)).T
        return replace(found, outputs={**found.outputs, LOW: low, HIGH: high})

    def _tell_of_gaps(self, draft: Draft, name: str, rows: Array) -> None:
        message = say_counted(
            "{n:,} prediction of {model} lacks an end of its interval, which counts as a miss: "
            "{where}.",
            "{n:,} predictions of {model} lack an end of their intervals, which count as misses: "
            "{where}.",
            len(rows),
            model=name,
            where=draft.table.where(draft.rows[rows]),
        )
        remedy = say("Fill in both ends, or set `unanswered: drop` to leave those rows out.")
        draft.notes.warn("no_intervals", self.columns[-2], message, remedy)
