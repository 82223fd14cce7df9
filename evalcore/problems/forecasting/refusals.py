"""Keys that a forecast cannot follow. To pass over one in silence would mislead."""

from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say
from evalcore.core.seam.reading import Clues
from evalcore.core.wording import sentences
from evalcore.problems.forecasting.keys import ForecastKeys
from evalcore.tables.cells.table import match_name
from evalcore.tables.options import TableOptions

_BY_ORIGIN = say("Set `folds` and `step` to place the origins.")
_BY_DROPPING = say("To see what a column is worth, add a model that has it in its `drop`.")
_INSTEAD = {
    "group": say("Name what is followed through time in `series`."),
    **dict.fromkeys(("fold", "cv", "test_size", "validation_size", "p", "stratify"), _BY_ORIGIN),
    "test_data": say("Put all rows in one table: the latest are tested."),
    "gap": say("Lengthen `horizon`, and read the scores by horizon."),
    "importance": _BY_DROPPING,
    "bias_variance": say("The report shows the bias of the forecasts."),
}


def refuse_unfit_keys(options: TableOptions, clues: Clues) -> None:
    if fault := _fault(options, clues):
        raise InputError(fault)


def _fault(options: TableOptions, clues: Clues) -> Message | None:
    keys = ForecastKeys.of(options)
    if not (keys.horizon or keys.cutoff):
        return say("A forecast needs `horizon`: how many steps ahead, such as 14.")
    if not options.time:
        return say("A forecast needs the column of its times. Name it in `time`.")
    for key, remedy in _INSTEAD.items():
        if getattr(options, key, None):
            return sentences(say("A forecast takes no `{key}`.", key=key), remedy)
    if (getattr(options, "repeats", None) or 1) > 1:
        return sentences(say("A forecast takes no `{key}`.", key="repeats"), _BY_ORIGIN)
    if getattr(options, "method", "auto") not in ("auto", "time_series"):
        return sentences(say("A forecast takes no `{key}`.", key="method"), _BY_ORIGIN)
    within = options.baseline and options.baseline.within
    if within and any(not match_name(within, [name]) for name in options.series):
        return sentences(say("A forecast takes no `{key}`.", key="within"), _INSTEAD["group"])
    if match_name(options.time, dict.fromkeys(options.features)):
        return say(
            "Models get the calendar anyway. Take '{time}' out of `features`.", time=options.time
        )
    if options.duplicates == "drop":
        return say("Rows of different series may well be alike. Leave out `duplicates: drop`.")
    if clues.fitted:
        return say(
            "A fitted model cannot be asked from earlier origins, as it has seen what followed. "
            "Log its forecasts with their `cutoff`, and score those."
        )
    return _fault_with_cutoff(options, clues) if keys.cutoff else _fault_without(options, clues)


def _fault_with_cutoff(options: TableOptions, clues: Clues) -> Message | None:
    keys = ForecastKeys.of(options)
    for key in (key for key in ("step", "folds", "known") if getattr(options, key, None)):
        return say("Forecasts with a `cutoff` are made already. Leave out `{key}`.", key=key)
    if not keys.past_data and (clues.trains or (options.baseline and options.baseline.lag)):
        return say(
            "With `cutoff`, a trained model or a lag needs the history. Name its table in "
            "`past_data`; or, to judge only the given forecasts, use `foldwise score`."
        )
    return None


def _fault_without(options: TableOptions, clues: Clues) -> Message | None:
    if ForecastKeys.of(options).past_data:
        return say("`past_data` goes with `cutoff`. Without it, the table is its own history.")
    if clues.logged or (options.baseline and options.baseline.column):
        return say(
            "A column of forecasts must say when each was made, or it may have read the truth of "
            "the day before. Name the column of the last time that it saw in `cutoff`."
        )
    return None
