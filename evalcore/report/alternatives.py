"""What the models score under another split, or without a suspect column: for the first screen."""

from dataclasses import dataclass

from evalcore.core.notes import Finding
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import number, quoted
from evalcore.formats.result import Alternative, Interval, Result

_FINDINGS = {"group": "repeated_subjects", "time": "time_order", "file": "time_order"}
_SCORES = {
    "subjects": "The scores are those of new subjects: each {columns} is kept on one side of every "
    "split. Shuffled folds would have claimed {metric} {other} for {model}, which scores {own} "
    "here.",
    "past": "The scores are those of later rows: each model is trained only on an earlier "
    "{columns}. Shuffled folds would have claimed {metric} {other} for {model}, which scores "
    "{own} here.",
    "group": "The {metric} of {model} is {own} where it knows each {columns}, and {other} on new "
    "ones.",
    "time": "The {metric} of {model} is {own} within the known span of {columns}, and {other} when "
    "it must predict a later one.",
    "file": "The {metric} of {model} is {own} on shuffled rows, and {other} when it must predict "
    "those further down the file.",
    "drop": "Without {columns}, the {metric} of {model} is {other} and not {own}.",
}
_TITLES = {
    "subjects": "If shuffled",
    "past": "If shuffled",
    "group": "On new {columns}",
    "time": "On later {columns}",
    "file": "In file order",
    "drop": "Without {columns}",
}


@dataclass(frozen=True)
class Beside:
    title: str  # of a column of the leaderboard
    scores: dict[str, Interval]  # on the ranking metric
    text: str
    question: Finding | None = None  # which the text asks, where only the user can know


def beside(result: Result) -> list[Beside]:
    return [_told(result, other) for other in result.alternatives] if result.focus else []


def _told(result: Result, other: Alternative) -> Beside:
    form, columns = _form(result, other)
    scores = {name: found[result.metric] for name, found in other.models.items()}
    model = _leader(result, scores) if form in ("subjects", "past") else str(result.focus)
    values = {
        "columns": quoted(columns, most=3),
        "metric": result.metric_info[result.metric].label,
        "model": model,
        "own": number(result.models[model].metrics[result.metric].value),
        "other": number(scores[model].value),
    }
    text, question = _SCORES[form].format(**values), None
    if code := _FINDINGS.get(form):
        question = next(f for f in result.findings if (f.code, [*f.columns]) == (code, columns))
        text = f"{text} {question.remedy}"
    return Beside(_TITLES[form].format(**values), scores, text, question)


def _form(result: Result, other: Alternative) -> tuple[str, list[str]]:
    setting = other.setting
    if "drop" in setting:
        return "drop", setting["drop"]
    if setting.get("group") == "none":
        return "subjects", [str(result.data.group)]
    if setting.get("time") == "none":
        return "past", [str(result.data.time)]
    key = next((key for key in ("group", "time") if key in setting), None)
    return (key, [setting[key]]) if key else ("file", [])


def _leader(result: Result, scores: dict[str, Interval]) -> str:
    """The model that would have been chosen, since that is the claim to guard against."""
    sign = 1 if result.metric_info[result.metric].higher_is_better else -1
    values = {
        name: sign * score.value
        for name, score in scores.items()
        if name != BASELINE and score.value is not None and result.models[name].status == "ok"
    }
    return max(values, key=values.__getitem__, default=str(result.focus))
