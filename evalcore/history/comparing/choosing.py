"""Which runs are compared, and on what."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from evalcore.core.errors import InputError, suggest
from evalcore.core.messages import Message, say, say_counted
from evalcore.core.seam.registry import problem_named
from evalcore.core.wording import sentences
from evalcore.formats.result import MetricInfo, Result
from evalcore.history.stored_run import StoredRun
from evalcore.metrics.metric import Metric
from evalcore.spec.measures import own_metric
from evalcore.store.references import most_usual
from evalcore.store.remote import exists, place
from evalcore.store.runs import RUN_ID, list_runs, open_result, runs_in, stored_entries
from evalcore.store.splits import split_of
from evalcore.store.staging import RESULT_FILE


@dataclass(frozen=True)
class Yardstick:
    name: str
    info: MetricInfo
    run: StoredRun  # whose settings it has
    metric: Metric | None  # None where only the stored scores can be had


def chosen_runs(given: Sequence[str], out: Path) -> tuple[list[StoredRun], list[Message]]:
    """Oldest first, with a note on any that a name once had for another question."""
    found: dict[str, StoredRun] = {}
    notes = []
    for word in dict.fromkeys(given):
        runs = [*map(StoredRun, _runs_of(word, out))]
        alike = [run for run in runs if not _other_question(run, runs[-1])]
        if 1 < len(alike) < len(runs):
            notes.append(
                say_counted(
                    "{n:,} earlier run of '{name}' is left out: it answers another question.",
                    "{n:,} earlier runs of '{name}' are left out: they answer another question.",
                    len(runs) - len(alike),
                    name=word,
                )
            )
            runs = alike
        found |= {run.result.run_id: run for run in runs}
    runs = [found[run_id] for run_id in sorted(found)]
    for run in runs:
        if why := _other_question(run, runs[-1]):
            raise refusal(run.result, runs[-1].result, why)
    return runs, notes


def refusal(run: Result, other: Result, why: Message) -> InputError:
    problem = say(
        "The runs {one} and {other} answer different questions, so their scores cannot be ranked "
        "together.",
        one=f"{run.name}/{run.run_id}",
        other=f"{other.name}/{other.run_id}",
    )
    return InputError(sentences(problem, why, say("Name only runs that answer the same one.")))


def _runs_of(word: str, out: Path) -> list[Result]:
    if RUN_ID.fullmatch(word):
        folders = [entry for entry in stored_entries(out) if entry.name == word]
        if folders:
            return [open_result(folders[0])]
    if runs := list_runs(out, word):
        return runs
    if exists((folder := place(word)) / RESULT_FILE):
        return [open_result(folder)]
    # As a comparison writes it: NAME/RUN_ID.
    name, _, run_id = word.rpartition("/")
    if runs := runs_in(folder) or [run for run in list_runs(out, name) if run.run_id == run_id]:
        return runs
    names = sorted({run.name for run in list_runs(out)})
    raise InputError(
        say(
            "'{name}' is no run's folder, and no run's name or id in {out}. {remedy}",
            name=word,
            out=out,
            remedy=suggest(word, names) if names else say("Check the path, or --out."),
        )
    )


def _other_question(stored: StoredRun, other: StoredRun) -> Message | None:
    ours, theirs = stored.result.data, other.result.data
    if ours.target != theirs.target:
        return say("They predict '{one}' and '{other}'.", one=ours.target, other=theirs.target)
    if ours.question != theirs.question:
        return say(
            "They differ in the kind of problem, the positive class, the weights, or another "
            "setting of what is to be predicted."
        )
    if not split_of(stored.result, stored.keys).is_like(split_of(other.result, other.keys)):
        return say(
            "Their splits keep different things apart, such as subjects, times or copies of rows. "
            "Give both the same `group`, `time` and `duplicates`."
        )
    return None


def yardstick(runs: Sequence[StoredRun], name: str | None) -> Yardstick:
    """The metric that is named, or else the one that most of the runs were ranked by."""
    results = {run.result.run_id: run for run in runs}
    usual = results[most_usual([run.result for run in runs]).run_id]
    asked, name = name, name or usual.result.metric
    having = [run for run in runs if name in run.result.metric_info]
    ranked = [run for run in having if run.result.metric == name]
    run = usual if usual in ranked else (ranked or having or runs)[-1]
    info, metric = run.result.metric_info.get(name), None
    with suppress(InputError):  # each run then says why it cannot be scored again
        metric = run.metrics.get(name)
    # A stored spec can name any code, which is run only if the user asks for that metric.
    if asked and info and name in run.keys.get("custom_metrics", {}):
        with suppress(InputError):
            metric = own_metric(name, run.spec.custom_metrics[name], run.target)
    if metric and info and not describes(info, metric):
        metric = None
    built_in = problem_named(run.result.data.problem).scoring.metrics
    if name in built_in and built_in[name].neutral:
        raise InputError(say("{metric} has no better end, so it cannot rank models.", metric=name))
    if not (info := _info_of(metric) if metric and not info else info):
        known = dict.fromkeys(own for run in runs for own in run.result.metric_info)
        unknown = say("None of these runs has the metric '{name}'.", name=name)
        raise InputError(sentences(unknown, suggest(name, known)))
    return Yardstick(name, info, run, metric)


def describes(info: MetricInfo, metric: Metric) -> bool:
    return info.model_copy(update={"test_sets": None}) == _info_of(metric)


def _info_of(metric: Metric) -> MetricInfo:
    return MetricInfo(
        label=metric.label, higher_is_better=metric.higher_is_better, prices=metric.prices
    )
