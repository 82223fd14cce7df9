"""A table of series through time; or of forecasts that were made elsewhere, with their cutoffs."""

from collections.abc import Mapping

import numpy as np

from evalcore.core.arrays import Array, digest
from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.predictions import Context
from evalcore.core.seam.problem import Problem
from evalcore.core.seam.reading import Clues, GivenColumns, Logged, Reading, Truth
from evalcore.core.seam.registry import problem_named
from evalcore.core.target import Target
from evalcore.problems.forecasting import given, observed
from evalcore.problems.forecasting.keys import ForecastKeys
from evalcore.problems.forecasting.refusals import refuse_unfit_keys
from evalcore.problems.forecasting.rows import read_places, read_values
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.cells.arrays import loose_key
from evalcore.tables.columns.roles import read_clock
from evalcore.tables.options import TableOptions

_CUTOFF_NAMES = ("cutoff", "origin", "forecastorigin")


class ForecastReading(Reading):
    needs_features = False
    reads_lag = True
    offered_codes = ("forecast_origins",)

    def is_posed_by(self, options: TableOptions) -> bool:
        keys = ForecastKeys.of(options)
        return bool(keys.horizon or keys.cutoff)

    def truth(self, draft: Draft, clues: Clues) -> Array:
        refuse_unfit_keys(draft.options, clues)
        return read_values(draft)

    def context(self, draft: Draft, labelled: bool) -> Context:
        """It is added in `target`, once it is known which rows are left."""
        if not labelled:
            return {}
        for name in ForecastKeys.of(draft.options).known:
            draft.table.find(name)  # while it still has every column to suggest
        within = draft.options.baseline and draft.options.baseline.within
        draft.series = draft.series or ((draft.table.find(within),) if within else ())
        for name in draft.series:
            draft.take_for(f"series {name}", name, say("it names the series"))
        if not len(draft.rows):
            raise given.no_truth_yet(draft)
        read_places(draft, draft.steering["time"])
        if ForecastKeys.of(draft.options).cutoff:
            given.read_cutoffs(draft)
        else:
            observed.without_repeated_hours(draft)
        return {}

    def logged(self, draft: Draft, given: GivenColumns) -> Mapping[str, Logged]:
        return problem_named("regression").reading.logged(draft, given)

    def target(self, draft: Draft, clues: Clues, logged: Mapping[str, Logged]) -> Truth:
        read = given.settle if ForecastKeys.of(draft.options).cutoff else observed.settle
        settings, history = read(draft, clues)
        target = Target(draft.target, "forecast", own=settings)
        return Truth(target, draft.truth, (digest(settings, history),), own=history)

    def offer(self, draft: Draft, read_as: Problem) -> Finding | None:
        for name in (name for name in draft.table.columns if loose_key(name) in _CUTOFF_NAMES):
            dates = read_clock(draft.source(name)) if len(draft.rows) else None
            if name != draft.target and dates is not None and np.isfinite(dates).all():
                message = say(
                    "'{name}' looks like the origin of forecasts, yet they are not judged by "
                    "horizon, and the intervals take them for independent.",
                    name=name,
                )
                remedy = say("Set `cutoff: {name}`, with `time` and `series`.", name=name)
                return Finding("forecast_origins", "warning", (name,), message, remedy)
        return None
