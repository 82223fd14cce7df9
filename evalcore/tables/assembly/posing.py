"""Which kind of problem a table poses. Every registered kind is asked."""

from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.seam.declaring import keys_of
from evalcore.core.seam.problem import Problem
from evalcore.core.seam.reading import Clues
from evalcore.core.seam.registry import PROBLEMS, problem_named
from evalcore.core.wording import sentences
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.options import TableOptions


def kind_given(options: TableOptions, clues: Clues) -> Problem | None:
    """By `problem`, by a key that poses one, or by what a fitted model predicts."""
    if options.problem:
        return problem_named(options.problem)
    posed = [kind for kind in PROBLEMS.values() if kind.reading.is_posed_by(options)]
    return next(iter([*posed, *(target.kind for target in clues.fitted_targets)]), None)


def kind_guessed(draft: Draft, clues: Clues) -> Problem:
    asked = ((kind, kind.reading.claim(draft, clues)) for kind in PROBLEMS.values())
    claims = [(kind, claim) for kind, claim in asked if claim]
    kind, claim = min(claims, key=lambda pair: pair[1].last_resort)
    if claim.why:
        draft.notes.decide(claim.why)
    return kind


def note_offers(draft: Draft, kind: Problem) -> None:
    """Of the other kinds. Call it before the features are read, since that frees their cells."""
    for other in PROBLEMS.values():
        if other is not kind and other.reading.offered_codes and len(draft.rows):
            found = other.reading.offer(draft.aside(draft.rows), kind)
            draft.notes.findings += [found] if found else []


def refuse_several_targets(draft: Draft, kind: Problem | None) -> None:
    if draft.targets[1:] and not (kind and kind.reading.takes_several_targets):
        raise InputError(
            say(
                "`target` names {amount} columns, and this kind of problem has one. Name one, or "
                "set --problem.",
                amount=len(draft.targets),
            )
        )


def refuse_foreign_keys(options: TableOptions, clues: Clues, kind: Problem) -> None:
    entries = [logged.entry for logged in clues.logged.values() if logged.entry]
    given = {
        key
        for keys in (options, *entries)
        for key in keys.model_fields_set
        if getattr(keys, key) not in (None, [], type(keys).model_fields[key].default)
    }
    given -= keys_of(kind).keys()
    for other in PROBLEMS.values():
        for key, why in keys_of(other).items():
            if key in given:
                remedy = say(
                    "This problem is {problem}. Leave out `{key}`, or set --problem.",
                    problem=kind.name,
                    key=key,
                )
                raise InputError(sentences(why, remedy))
