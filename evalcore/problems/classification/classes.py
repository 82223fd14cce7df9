"""The classes of a target, in their one order, and which of two is the positive one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError, suggest
from evalcore.core.messages import Message, say
from evalcore.core.seam.reading import Clues, Logged, Truth
from evalcore.core.target import Target
from evalcore.core.wording import quoted, sentences
from evalcore.problems.classification.class_order import class_values
from evalcore.problems.classification.direction import class_of_the_scores, is_guess, other_class
from evalcore.problems.classification.logged_columns import classes_spoken_of, score_columns
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.assembly.target_column import nothing_to_predict
from evalcore.tables.cells import limits
from evalcore.tables.cells.arrays import spell
from evalcore.tables.cells.levels import YES, as_number, level_key, matcher
from evalcore.tables.cells.notes import excerpt
from evalcore.tables.columns.as_given import plain_values


def make_truth(draft: Draft, clues: Clues, logged: Mapping[str, Logged]) -> Truth:
    name, options = draft.target, draft.options
    classes = _classes(draft, clues, logged)
    y = draft.truth.set_categories(classes).codes.astype(np.int64)
    labels = _as_written(draft, clues, classes, y)
    target = Target(name, "multiclass", classes, labels=labels, resorted=_resorted(labels, clues))
    if len(classes) > 2:
        _tell_of_many(draft, classes)
        return Truth(replace(target, own=class_values(draft, clues, classes)), y, classes)

    known = draft.truth.categories.tolist()
    wanted, scores_chose = options.positive, False
    if wanted is None and len(known) == 2:
        saved = (t.classes[t.positive] for t in clues.fitted_targets if t.positive is not None)
        wanted = next((label for label in saved if matcher(known)(label) is not None), None)
        scores_chose = not wanted and bool(score_columns(draft, logged)) and is_guess(known)
        if scores_chose:
            wanted = class_of_the_scores(draft, clues, logged, target, y)
    if options.problem != "binary":
        draft.notes.decide(say("'{name}' has two classes, so the problem is binary.", name=name))
    positive = _guessed(draft, classes, y) if wanted is None else _named(name, classes, wanted)
    notes = {
        "positive_was_named": options.positive is not None,
        "scores_chose_positive": scores_chose,
    }
    return Truth(replace(target, problem="binary", positive=positive), y, classes, notes)


def _classes(draft: Draft, clues: Clues, logged: Mapping[str, Logged]) -> tuple[str, ...]:
    """Those of the rows that are used, and any that a model which is never trained knows."""
    more = classes_spoken_of(draft, logged)
    more |= set(draft.truth.categories) if clues.has_untrained else set()
    if not clues.trains and len(more) == 1:
        more |= set(other_class(min(more), is_positive=draft.options.positive is not None))
    classes = sorted({*draft.truth.remove_unused_categories().categories.tolist(), *more})
    if not classes:
        raise InputError(
            say(
                "No row has a '{name}', so its classes are not known. Give --reference-data with "
                "rows that have one.",
                name=draft.target,
            )
        )
    if len(classes) == 1:
        raise nothing_to_predict(draft.target, classes[0])
    if len(classes) > limits.MAX_CLASSES:
        raise InputError(
            say(
                "The target '{name}' has {classes:,} classes, and the limit is {limit}. Merge "
                "rare ones, or set --problem regression for numbers.",
                name=draft.target,
                classes=len(classes),
                limit=limits.MAX_CLASSES,
            )
        )
    return tuple(sorted(classes, key=float) if _are_numbers(classes) else classes)


def _are_numbers(classes: Sequence[str]) -> bool:
    return all(as_number(label) is not None for label in classes)


def _as_written(draft: Draft, clues: Clues, classes: Sequence[str], y: Array) -> tuple[Any, ...]:
    """The values of the user's frame, if each class has one; else as pandas would read them."""
    if clues.in_frame is not None:
        first = np.unique(y, return_index=True)[1]
        labels = clues.in_frame.iloc[draft.rows[first]].tolist()
        if [*map(spell, labels)] == list(classes) and len(set(map(type, labels))) == 1:
            return tuple(labels)
    return tuple(plain_values(list(classes)))


def _resorted(labels: tuple[Any, ...], clues: Clues) -> tuple[int, ...]:
    """As text, '10' comes before '9'. But pandas reads a file's '+1' as a number."""
    if not all(isinstance(label, str) for label in labels):
        return ()
    is_text = clues.in_frame is not None or any(as_number(label) is None for label in labels)
    order = sorted(range(len(labels)), key=labels.__getitem__)
    return tuple(order) if is_text and order != sorted(order) else ()


def _tell_of_many(draft: Draft, classes: Sequence[str]) -> None:
    name, options = draft.target, draft.options
    if options.problem == "binary" or options.positive is not None:
        problem = say(
            "'{name}' has {amount} classes, not two: {classes}.",
            name=name,
            amount=len(classes),
            classes=quoted(map(excerpt, classes)),
        )
        remedy = (
            say("Leave out --problem, or list labels that mean missing in --na-values.")
            if options.problem == "binary"
            else say("Leave out --positive, or list labels that mean missing in --na-values.")
        )
        raise InputError(sentences(problem, remedy))
    if not options.problem:
        draft.notes.decide(_why_multiclass(name, classes))


def _why_multiclass(name: str, classes: Sequence[str]) -> Message:
    if _are_numbers(classes):
        return say(
            "'{name}' has {amount} different whole numbers, so the problem is multiclass. "
            "Override with --problem regression.",
            name=name,
            amount=len(classes),
        )
    return say(
        "'{name}' has {amount} classes, so the problem is multiclass.",
        name=name,
        amount=len(classes),
    )


def _named(name: str, classes: Sequence[str], wanted: str) -> int:
    if (found := matcher(classes)(wanted.strip())) is None:
        problem = say("'{label}' is not a class of '{name}'.", label=wanted, name=name)
        raise InputError(sentences(problem, suggest(wanted, classes)))
    return found


def _guessed(draft: Draft, classes: Sequence[str], y: Array) -> int:
    affirming = [at for at, label in enumerate(classes) if level_key(label) in YES]
    first, second = np.bincount(y, minlength=2)
    positive = affirming[0] if len(affirming) == 1 else int(second <= first)
    if len(affirming) == 1 or first == second:
        told = say("The positive class is '{label}'.", label=classes[positive])
    else:
        told = say("The positive class is '{label}', the rarer one.", label=classes[positive])
    draft.notes.decide(sentences(told, say("Override with --positive.")))
    return positive
