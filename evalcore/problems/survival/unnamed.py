"""A duration and its event, in a table that is run as if it had neither."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.cells.levels import YES, level_key, read_levels
from evalcore.tables.columns.identifiers import name_words
from evalcore.tables.columns.source import as_numbers

CODE = "censored_target"

_UNIT = r"(time|days?|weeks?|months?|years|yrs|hours|duration)"
_SPAN = rf"(?!(day|week|month)$){_UNIT}( (in )?{_UNIT})?|时间|时长|天数|月数"
_FOLLOWED = (
    rf"({_UNIT} (of )?)?(surv(ival|ived)?|follow ?(up|ed)|fu|os|pfs|dfs|rfs|observed|at risk)"
    rf"( ?{_UNIT})*|{_UNIT} (to|until|till) (event|death|failure|relapse|recurrence|churn|default)"
    rf"( {_UNIT})?|(event|failure|death) {_UNIT}|stime|tte|(生存|随访|存活)(时间|期|天数|月数).*"
)
_TENURE = (
    rf"(customer )?(tenure|lifetime)( (in )?{_UNIT})?|"
    rf"{_UNIT} (active|subscribed|as customer|on book)|(在网|在职)(时长|月数|天数)"
)
_CENSORING = r"cens|censor(ed|ing)?|fustat|删失"
_DEATH = r"event|dead|death|died|deceased|relapsed?|recurr(ed|ence)|failed|死亡|复发|事件"
_LEAVING = r"churn(ed)?|cancell?ed|attrition|流失|离职"
_STATUS = r"((vital|os|pfs|dfs|rfs|surv(ival)?) ?)?status|(生存)?状态|结局"


def _flag(*words: str) -> re.Pattern[str]:
    return re.compile(
        rf"((is|has|had|was|death) |是否)?({'|'.join(words)})( (event|flag|status|observed|seen))?"
    )


# The vaguer the name of the duration, the plainer that of its event must be.
_PAIRS = (
    (re.compile(_FOLLOWED), _flag(_CENSORING, _DEATH, _LEAVING, _STATUS, "default(ed)?|failure")),
    (re.compile(_TENURE), _flag(_CENSORING, _LEAVING, "event|defaulted")),
    (re.compile(_SPAN), _flag(_CENSORING, _DEATH, _LEAVING, "observed")),
    (re.compile("time"), re.compile("status|delta")),
)
_FEWEST_DURATIONS = 8
_CLOCK = 1e8  # and more: seconds since 1970


def duration_with_event(draft: Draft) -> Finding | None:
    """Where the target is one of the two."""
    target, own = draft.target, name_words(draft.target)
    for duration, event in _PAIRS:
        is_duration = bool(duration.fullmatch(own))
        if not (is_duration or event.fullmatch(own)):
            continue
        partner = event if is_duration else duration
        for name in draft.table.columns:
            pair = (target, name) if is_duration else (name, target)
            if name != target and partner.fullmatch(name_words(name)) and _hold_them(draft, *pair):
                return _finding(*pair, is_duration)
    return None


def _hold_them(draft: Draft, duration: str, event: str) -> bool:
    flags = draft.source(event)
    with suppress(InputError):  # the user did not ask for these, so they must not stop the run
        if flags.is_nested or not (numbers := as_numbers(draft.source(duration))):
            return False
        values = numbers.values[np.isfinite(numbers.values)]
        distinct = np.sort(pd.unique(values))
        if len(distinct) < _FEWEST_DURATIONS or distinct[0] < 0 or distinct[-1] >= _CLOCK:
            return False
        # The ticks of a log or a panel are evenly spaced, and each about as common as the next.
        counts, gaps = np.unique(values, return_counts=True)[1], np.diff(distinct)
        if np.ptp(gaps) <= 1e-6 * gaps[0] and np.ptp(counts) <= 1:
            return False
        levels = read_levels(event, flags.cells, flags.conventions, flags.notes).categories
        is_vague = name_words(event) == "status"  # which may as well be good or bad
        return len(levels) == 2 and (not is_vague or any(map(_says_event, levels)))
    return False


def _says_event(level: str) -> bool:
    return (key := level_key(level)) in YES or bool(
        re.match(f"{_CENSORING}|{_DEATH}|{_LEAVING}", key)
    )


def _finding(duration: str, event: str, is_target: bool) -> Finding:
    names = {"duration": duration, "event": event}
    if is_target:
        message = say(
            "'{duration}' looks like a time until '{event}', which some rows have not reached. "
            "Their times are only lower limits, and these scores take them as exact.",
            **names,
        )
    else:
        message = say(
            "'{event}' looks like an event that rows were followed for, over '{duration}'. A row "
            "without it may yet have it, and these scores count that as a plain no.",
            **names,
        )
    remedy = say(
        "To predict when it comes, make '{duration}' the target and set `event` to '{event}' "
        "(--event).",
        **names,
    )
    # Tenure so far is also a fair feature of who will leave in the next month.
    is_fair = not is_target and re.fullmatch(_TENURE, name_words(duration))
    return Finding(CODE, "info" if is_fair else "warning", (duration, event), message, remedy)
