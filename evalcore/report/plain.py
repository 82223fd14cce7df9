"""A result in a few plain words and cells, for the pages, the terminal and the Prefect UI alike."""

from collections import defaultdict
from pathlib import Path

from evalcore.core.codes import FITS, OUTCOMES
from evalcore.core.messages import Message, say, say_counted, verbatim
from evalcore.core.predictions import BASELINE
from evalcore.core.seam.registry import problem_named
from evalcore.core.wording import commas, listing, number, percent, sentences, span
from evalcore.formats.batch import BatchEntry, BatchSummary
from evalcore.formats.changes import GateResult
from evalcore.formats.result import Result
from evalcore.formats.scores import Score
from evalcore.report.alternatives import beside


def headline(result: Result) -> Message:
    verdict, model = result.verdict, result.choice
    if result.only_rivals_failed and (verdict.action, verdict.decision) == ("keep", "ship"):
        return say("Keep {model}: a challenger failed a gate", model=model)
    if failed := sum(not gate.passed for gate in result.gates):
        return say_counted(
            "Check before you decide: this run failed a gate",
            "Check before you decide: this run failed {n:,} gates",
            failed,
        )
    if not result.data.rows:
        return say("No labels yet, so no score is measured")
    if result.distrust and verdict.decision != "no_score":
        return say("Check before you decide: these scores may be misleading")
    match verdict.action, verdict.decision:
        case "replace", "ship_with_doubts":
            return say("Replace {old} with {new}, with doubts", old=verdict.champion, new=model)
        case "replace", _:
            return say("Replace {old} with {new}", old=verdict.champion, new=model)
        case "keep", "ship_with_doubts":
            return say("Keep {model}, with doubts", model=model)
        case "keep", _:
            return say("Keep {model}", model=model)
    return {
        "ship": say("Recommended: {model}", model=model),
        "ship_with_doubts": say("Recommended, with doubts: {model}", model=model),
        "unproven": say("No model is shown to work yet"),
        "ship_none": say("No model is worth shipping"),
        "no_score": say("No model has a score"),
    }[verdict.decision]


def recommendation(result: Result) -> Message:
    """For a cell under the heading "Recommended"."""
    return {
        "ship": verbatim(result.choice),
        "ship_with_doubts": say("{model}, with doubts", model=result.choice),
        "unproven": say("none yet"),
    }.get(result.verdict.decision, say("none"))


def focus_score(result: Result) -> tuple[Message, Score] | None:
    """The ranking metric of the model to ship, or of the closest one, with its label."""
    score = result.models[result.focus].metrics.get(result.metric) if result.focus else None
    if score is None or score.value is None:
        return None
    label = result.metric_info[result.metric].label
    if not result.choice:
        label = say("{metric} of {model}", metric=label, model=result.focus)
    return label, score


def labelled_score(result: Result) -> str:
    """The same, for one cell."""
    found = focus_score(result)
    return say("{metric} {value}", metric=found[0], value=number(found[1].value)) if found else ""


def score_heading(result: Result) -> Message:
    """Of the leaderboard's scores, which must not be taken for those of the latest period."""
    label = result.label(result.metric)
    if sum(bool(period.labelled) for period in result.periods) > 1:
        return say("{metric}, all periods", metric=label)
    return label


def leaderboard(result: Result) -> list[list[str]]:
    """The header, then a row for each model."""
    info = result.metric_info
    featured = problem_named(result.data.problem).scoring.featured
    more = [m for m in featured.in_the_terminal if m != result.metric and m in info][:3]
    elsewhere = beside(result)
    titles = [*(other.title for other in elsewhere), *map(result.label, more)]
    rows: list[list[str]] = [
        [say("Model"), score_heading(result), say("95% interval"), *titles, say("Note")]
    ]
    for name, model in result.models.items():
        if model.status == "failed":
            rows.append([name, *[""] * (len(rows[0]) - 2), OUTCOMES["failed"]])
            continue
        main, *others = (result.shown_score(name, m) for m in (result.metric, *more))
        notes = [
            say("champion") if name == result.verdict.champion else None,
            say("recommended") if name == result.choice else None,
            FITS[model.fit] if model.fit and model.fit != "good" and name != BASELINE else None,
            answered_note(result, name),
        ]
        values = [number(other.scores[name].value) for other in elsewhere]
        values += [number(score.value) for score in others]
        note = commas(filter(None, notes))
        rows.append([name, number(main.value), interval(main), *values, note])
    return rows


def interval(score: Score) -> str:
    return "" if score.exact or score.value is None else span(score.low, score.high)


def answered_note(result: Result, name: str) -> Message | None:
    """Of a model that skipped some rows: the share that it answered, and its score on those."""
    if (model := result.models[name]).answered == 1:
        return None
    own, share = model.where_answered.get(result.metric), percent(model.answered)
    if own is None or own.value is None:
        return say("answered {share} of the rows", share=share)
    return say(
        "answered {share} of the rows, and scores {value} on those",
        share=share,
        value=number(own.value),
    )


def inputs(result: Result) -> list[Message]:
    """What the models were given, those that got the same together."""
    alike = defaultdict(list)
    for name, model in result.models.items():
        if model.given:
            alike[model.given].append(name)
    return [
        say("{models}: {given}.", models=listing(names, most=50), given=given)
        for given, names in alike.items()
    ]


def batch_rows(summary: BatchSummary) -> list[list[str]]:
    header: list[str] = [say("Spec"), say("Recommended"), say("Score"), say("Outcome")]
    return [header, *map(_batch_row, summary.entries)]


def _batch_row(entry: BatchEntry) -> list[str]:
    name, result = Path(entry.spec).name, entry.result
    if result is None:
        return [name, "", "", say("Failed: {error}", error=entry.error)]
    return [name, recommendation(result), labelled_score(result), failure(result) or say("Done")]


def failed_gates(result: Result) -> dict[Message, int]:
    """Each reason once, with the gates that fail for it: named in the message, and counted."""
    alike: dict[Message, list[GateResult]] = defaultdict(list)
    for gate in (gate for gate in result.gates if not gate.passed):
        alike[gate.message].append(gate)
    return {sentences(why, _which(gates)): len(gates) for why, gates in alike.items()}


def _which(gates: list[GateResult]) -> Message | None:
    if not (keys := [say("`{keys}`", keys=gate.keys) for gate in gates if gate.keys]):
        return None
    return say_counted(
        "The gate that fails is {keys}.",
        "The gates that fail are {keys}.",
        len(keys),
        keys=listing(keys),
    )


def failure(outcome: Result | BatchSummary) -> Message | None:
    """Why the exit status is not 0."""
    if isinstance(outcome, BatchSummary):
        if not (bad := [Path(entry.spec).name for entry in outcome.entries if entry.exit_status]):
            return None
        return say_counted(
            "{failed} of {n:,} spec failed: {names}.",
            "{failed} of {n:,} specs failed: {names}.",
            len(outcome.entries),
            failed=len(bad),
            names=listing(bad),
        )
    failed, reasons = sum(not gate.passed for gate in outcome.gates), []
    if failed:
        reasons = [
            say_counted("A gate failed.", "{n:,} gates failed.", failed),
            *failed_gates(outcome),
        ]
    reasons += [
        say("The model '{name}' failed: {error}", name=name, error=model.error)
        for name, model in outcome.models.items()
        if model.error
    ]
    return sentences(*reasons) or None


def pipeline_notes(result: Result) -> list[Message]:
    """What the user of `pipeline.pkl` must know, or why there is none."""
    if not (export := result.pipeline):
        return []
    if not export.file:
        fault = say(
            "Use model.pkl or `foldwise predict`. There is no pipeline.pkl: {why}",
            why=export.reason,
        )
        return [fault]
    notes = []
    if keywords := ", ".join(f"{key}={value!r}" for key, value in export.read_csv.items()):
        notes.append(
            say("Read its table with pandas.read_csv(file, {keywords}).", keywords=keywords)
        )
    if export.packages:
        notes.append(say("It also needs {packages}.", packages=listing(export.packages)))
    return [*notes, *export.prepare]
