"""Runs whose splits differ, compared by the scores that they have under one and the same split.

Whether a column is found depends on the table, so a collapse can itself change the split. Each
run has its `alternatives` too, and those keep the history whole.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from evalcore.formats.base import Interval
from evalcore.formats.result import Alternative, Result
from evalcore.formats.scores import ModelResult
from evalcore.store.splits import SplitRules, is_split_like, split_of


@dataclass(frozen=True, eq=False)
class Series:
    """This run and some earlier ones, each with its scores under one split."""

    now: Result
    earlier: list[Result]  # oldest first


def empty_series(result: Result, rules: SplitRules) -> dict[SplitRules, Series]:
    """One for each way in which this run was split; its own way first."""
    return {own: Series(run, []) for own, run in ((rules, result), *_alternatives(result, rules))}


def counterpart(run: Result, ours: Sequence[SplitRules]) -> tuple[SplitRules, Result] | None:
    """The first of our splits under which the earlier run has scores, and it with those scores."""
    theirs = [*_alternatives(run, split_of(run, {}))]
    for rules in ours:
        if is_split_like(run, rules):
            return rules, run
        if scored := next((own for other, own in theirs if other.is_like(rules)), None):
            return rules, scored
    return None


def _alternatives(run: Result, rules: SplitRules) -> Iterator[tuple[SplitRules, Result]]:
    settings = [other.setting for other in run.alternatives]
    # Each alternative starts from the split that the spec asks for, without what was found.
    if {"group": "none"} in settings:
        rules = replace(rules, group=None)
    if {"time": "none"} in settings:
        rules = replace(rules, time=None, in_order=False)
    for other in (other for other in run.alternatives if "drop" not in other.setting):
        group, time = (other.setting.get(key, "none") for key in ("group", "time"))
        own = replace(rules, copies="anywhere" if rules.copies == "anywhere" else None)
        if other.copies_together:
            own = replace(own, copies="together")
        if group != "none":
            own = replace(own, group=group)
        if time != "none":
            own = replace(own, time=time, in_order=True)
        if other.setting.get("method") == "time_series":
            own = replace(own, in_order=True)
        yield own, _with_scores_of(run, other)


def _with_scores_of(run: Result, other: Alternative) -> Result:
    def rescored(name: str, model: ModelResult) -> ModelResult:
        scores, none = other.models.get(name, {}), Interval(value=None)
        metrics = {
            metric: score.model_copy(update={**dict(scores.get(metric, none)), "se": None})
            for metric, score in model.metrics.items()
        }
        return model.model_copy(update={"metrics": metrics})

    return run.model_copy(update={"models": {n: rescored(n, m) for n, m in run.models.items()}})
