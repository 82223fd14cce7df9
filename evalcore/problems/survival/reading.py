"""A target of durations, with a column that says which of them ended in the event."""

from collections.abc import Mapping

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.seam.problem import Problem
from evalcore.core.seam.reading import Clues, GivenColumns, Logged, Reading, Truth
from evalcore.core.target import Target
from evalcore.problems.survival import unnamed
from evalcore.problems.survival.columns import read_durations, read_events, unit_in_name
from evalcore.problems.survival.keys import SurvivalKeys
from evalcore.problems.survival.logged import logged_risks
from evalcore.problems.survival.metrics.declared import AT_TIMES
from evalcore.problems.survival.outcomes import FollowUp
from evalcore.problems.survival.times import are_coarse, choose_times
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.assembly.target_column import nothing_to_predict
from evalcore.tables.cells.arrays import spell
from evalcore.tables.cells.table import match_name
from evalcore.tables.options import TableOptions

_SECONDS_A_DAY = 86_400  # a file's timedeltas are read as seconds, whatever their name


class SurvivalReading(Reading):
    offered_codes = (unnamed.CODE,)

    def is_posed_by(self, options: TableOptions) -> bool:
        return SurvivalKeys.of(options).event is not None

    def truth(self, draft: Draft, clues: Clues) -> Array:
        if draft.options.baseline and draft.options.baseline.lag:
            raise InputError(
                say(
                    "Another row's duration is no risk, so the `baseline` takes no `lag` here. "
                    "Leave it out, or name a `column` of risks."
                )
            )
        written, label = _event_of(draft, clues)
        name = draft.take_for("event", written, say("the event column"))
        if any(match_name(feature, [name]) for feature in draft.options.features):
            raise InputError(
                say(
                    "'{name}' is the event, so no model may get it. Take it out of `features`.",
                    name=name,
                )
            )
        durations = read_durations(draft.source(draft.target))
        events = read_events(draft.source(name), label)
        _check_censored_have_times(draft, durations, events)
        truth = np.column_stack([durations, events])
        if clues.has_untrained:  # such a row waits for its label
            return truth
        lacking = np.isnan(events) & ~np.isnan(durations)
        draft.leave_out(lacking, "missing_target", name, say("no usable '{name}'", name=name))
        return truth[~lacking]

    def logged(self, draft: Draft, given: GivenColumns) -> Mapping[str, Logged]:
        return logged_risks(draft, given)

    def target(self, draft: Draft, clues: Clues, logged: Mapping[str, Logged]) -> Truth:
        y, event, options = draft.truth, draft.steering["event"], draft.options
        if clues.trains and not y[:, 1].any():
            raise InputError(
                say(
                    "No row has the event in '{name}', so there is nothing to learn. Add rows "
                    "that have it, or give the value that means it in --positive.",
                    name=event,
                )
            )
        if clues.trains and np.ptp(y[:, 0]) == 0:
            raise nothing_to_predict(draft.target, spell(float(y[0, 0])))
        named = {metric.name for metric in AT_TIMES} & {*getattr(options, "named_metrics", ())}
        unit = _unit_of(draft, clues)
        times = choose_times(draft, clues, logged, unit)
        own = FollowUp(
            event,
            _event_of(draft, clues)[1],
            times,
            longest=float(y[:, 0].max(initial=0)),
            times_matter=bool(named or SurvivalKeys.of(options).times),
            coarse=are_coarse(draft, times[-1]),
            unit=unit,
        )
        return Truth(Target(draft.target, "survival", own=own), y)

    def offer(self, draft: Draft, read_as: Problem) -> Finding | None:
        is_plain = read_as.name in ("binary", "multiclass", "regression")
        return unnamed.duration_with_event(draft) if is_plain else None


def _unit_of(draft: Draft, clues: Clues) -> str | None:
    """Only a `time` that the user named is taken for the start of follow-up."""
    if (given := SurvivalKeys.of(draft.options).duration_unit) or not draft.options.time:
        return given
    if clues.in_frame is not None and clues.in_frame.dtype.kind == "m":
        return "seconds"
    return unit_in_name(draft.target) if draft.truth[:, 0].max(initial=0) < _SECONDS_A_DAY else None


def _event_of(draft: Draft, clues: Clues) -> tuple[str, str | None]:
    """The column, and any label that means the event: the spec's, or else a saved model's."""
    if event := SurvivalKeys.of(draft.options).event:
        return event, draft.options.positive
    for target in clues.fitted_targets:
        if isinstance(target.own, FollowUp):
            return target.own.event, draft.options.positive or target.own.label
    raise InputError(
        say("Survival needs to know which rows had the event. Name that column in --event.")
    )


def _check_censored_have_times(draft: Draft, durations: Array, events: Array) -> None:
    """To leave out most of the censored rows would make the event seem all but certain."""
    gaps, censored = np.isnan(durations), events == 0
    lost = gaps & censored
    if lost.sum() > max(1, censored.sum() / 2) and (~gaps & (events == 1)).any():
        raise InputError(
            say(
                "Most rows without the event have no '{name}': {where}. Give each the time for "
                "which it was followed, as leaving them out would overstate the risk.",
                name=draft.target,
                where=draft.table.where(draft.rows[lost]),
            )
        )
