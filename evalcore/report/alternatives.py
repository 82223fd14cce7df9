"""What the models score under another split, or without a suspect column: for the first screen."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from evalcore.core.messages import Message, say
from evalcore.core.notes import Finding
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import number, quoted, sentences
from evalcore.formats.base import Interval
from evalcore.formats.result import Alternative, Result

# The first two undo what the run found. The next three ask what only the user can know.
Form = Literal["subjects", "past", "group", "time", "file", "drop"]
_FINDINGS = {"group": "repeated_subjects", "time": "time_order", "file": "time_order"}


@dataclass(frozen=True)
class Beside:
    title: Message  # of a column of the leaderboard
    scores: dict[str, Interval]  # on the ranking metric
    text: Message
    question: Finding | None = None  # which the text asks, where only the user can know


def beside(result: Result) -> list[Beside]:
    return [_told(result, other) for other in result.alternatives] if result.focus else []


def _told(result: Result, other: Alternative) -> Beside:
    form, columns = _form(result, other)
    scores = {
        name: other.models.get(name, {}).get(result.metric, Interval(value=None))
        for name in result.models
    }
    model = _leader(result, scores) if form in ("subjects", "past") else str(result.focus)
    named, asked = quoted(columns, most=3), (_FINDINGS.get(form), columns)
    question = next((f for f in result.findings if (f.code, [*f.columns]) == asked), None)
    own, there = result.models[model].metrics[result.metric].value, scores[model].value
    metric = result.metric_info[result.metric].label
    told: Message | None
    if own is not None and there is not None:
        values = {"metric": metric, "model": model, "own": number(own), "other": number(there)}
        told = _both_scores(form, named, values)
    elif form != "drop":
        told = question.message if question else None
    elif there is None:
        told = say("Without {columns}, {model} has no score.", columns=named, model=model)
    else:
        told = say(
            "Without {columns}, the {metric} of {model} is {other}.",
            columns=named,
            metric=metric,
            model=model,
            other=number(there),
        )
    text = sentences(_how_split(form, named), told, question.remedy if question else None)
    return Beside(_title(form, named), scores, text, question)


def _title(form: Form, columns: Message) -> Message:
    return {
        "subjects": say("If shuffled"),
        "past": say("If shuffled"),
        "group": say("On new {columns}", columns=columns),
        "time": say("On later {columns}", columns=columns),
        "file": say("In file order"),
        "drop": say("Without {columns}", columns=columns),
    }[form]


def _how_split(form: Form, columns: Message) -> Message | None:
    return {
        "subjects": say(
            "The scores are those of new subjects: each {columns} is kept on one side of every "
            "split.",
            columns=columns,
        ),
        "past": say(
            "The scores are those of later rows: each model is trained only on an earlier "
            "{columns}.",
            columns=columns,
        ),
    }.get(form)


def _both_scores(form: Form, columns: Message, scores: Mapping[str, str]) -> Message:
    match form:
        case "subjects" | "past":
            return say(
                "Shuffled folds would have claimed {metric} {other} for {model}, which scores "
                "{own} here.",
                **scores,
            )
        case "group":
            return say(
                "The {metric} of {model} is {own} where it knows each {columns}, and {other} on "
                "new ones.",
                columns=columns,
                **scores,
            )
        case "time":
            return say(
                "The {metric} of {model} is {own} within the known span of {columns}, and {other} "
                "when it must predict a later one.",
                columns=columns,
                **scores,
            )
        case "file":
            return say(
                "The {metric} of {model} is {own} on shuffled rows, and {other} when it must "
                "predict those further down the file.",
                **scores,
            )
        case "drop":
            return say(
                "Without {columns}, the {metric} of {model} is {other} and not {own}.",
                columns=columns,
                **scores,
            )


def _form(result: Result, other: Alternative) -> tuple[Form, list[str]]:
    match other.setting:
        case {"drop": columns}:
            return "drop", columns
        case {"group": "none"}:
            return "subjects", [str(result.data.group)]
        case {"time": "none"}:
            return "past", [str(result.data.time)]
        case {"group": column}:
            return "group", [column]
        case {"time": column}:
            return "time", [column]
    return "file", []


def _leader(result: Result, scores: dict[str, Interval]) -> str:
    """The model that would have been chosen, since that is the claim to guard against."""
    sign = 1 if result.metric_info[result.metric].higher_is_better else -1
    values = {
        name: sign * score.value
        for name, score in scores.items()
        if name != BASELINE and score.value is not None and result.models[name].status == "ok"
    }
    return max(values, key=values.__getitem__, default=str(result.focus))
