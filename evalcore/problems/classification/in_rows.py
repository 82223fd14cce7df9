"""How a classifier did, in rows and not in metrics: its sentences in the verdict."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evalcore.core.messages import Message, say
from evalcore.core.predictions import Predictions
from evalcore.core.wording import number, percent, sentences
from evalcore.problems.classification.stored import BinaryResult

if TYPE_CHECKING:
    from evalcore.formats.result import Result
    from evalcore.formats.scores import ModelResult


def rows_right(result: Result, model: str, tested: Predictions) -> Message | None:
    if (accuracy := result.models[model].metrics["accuracy"].value) is None:
        return None
    if weight := result.data.weight:
        return say(
            "In testing, weighted by '{weight}', it got {share} of the rows right.",
            weight=weight,
            share=percent(accuracy),
        )
    return say(
        "In testing it got {right:,.0f} of the {rows:,} rows right.",
        right=accuracy * len(tested),
        rows=len(tested),
    )


def rows_caught(result: Result, model: str, tested: Predictions) -> Message | None:
    own = result.models[model]
    recall, fpr = own.metrics["recall"].value, own.metrics["fpr"].value
    if recall is None or fpr is None:
        return None
    positives = int((tested.truth == tested.target.positive).sum())
    if weight := result.data.weight:
        caught = say(
            "In testing, weighted by '{weight}', it caught {caught} of the '{label}' rows, and "
            "wrongly flagged {flagged} of the others.",
            weight=weight,
            caught=percent(recall),
            label=result.data.positive,
            flagged=percent(fpr),
        )
    else:
        caught = say(
            "In testing it caught {caught:,.0f} of the {positives:,} '{label}' rows, and "
            "wrongly flagged {flagged:,.0f} of the {others:,} others.",
            caught=recall * positives,
            positives=positives,
            label=result.data.positive,
            flagged=fpr * (len(tested) - positives),
            others=len(tested) - positives,
        )
    if own.threshold in (None, 0, 0.5):
        return sentences(caught, _saving(own))
    flag = say("Flag a row from a score of {threshold}.", threshold=number(own.threshold))
    return sentences(caught, _saving(own), flag)


def rows_at_the_top(result: Result, model: str) -> Message | None:
    top, scores = BinaryResult.of(result).top, result.models[model].metrics
    if not top or (recall := scores["recall_at_k"].value) is None:
        return None
    several = result.method.splits > 1 and not (top.by_period or result.method.final_test)
    return say(
        "In testing, its {top} held {caught} of the '{label}' rows, {lift:.1f} times what a random "
        "pick would.",
        top=say("{top} of each test set", top=top.description) if several else top.description,
        caught=percent(recall),
        label=result.data.positive,
        lift=scores["lift_at_k"].value,
    )


def _saving(own: ModelResult) -> Message | None:
    if not (saving := own.metrics.get("saving")) or saving.value is None:
        return None
    amount = number(abs(saving.value))
    if saving.value >= 0:
        return say("That saves {amount} a row against flagging none.", amount=amount)
    return say("That loses {amount} a row against flagging none.", amount=amount)
