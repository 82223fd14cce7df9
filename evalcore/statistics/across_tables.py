"""Which runs of a batch can be ranked together, and what their ranks say."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from evalcore.core.messages import Message, say
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import listing, number, quoted, sentences
from evalcore.formats.batch import RankedPair, Ranking
from evalcore.formats.result import Result
from evalcore.statistics import friedman as nonparametric

_ALPHA = 0.05


def rank_across_tables(runs: Sequence[Result]) -> Ranking | None:
    """None unless two models or more were scored on two tables or more.

    Each table ranks on its own metric. The baseline takes no part: it is nearly always last, which
    would make any set of models look different.
    """
    scored = [frozenset(_scores(run)) for run in runs]
    shared = {a & b for a, b in combinations(set(scored), 2)} | set(scored)
    choices = [(sorted(models), _one_run_a_table(runs, models)) for models in shared]
    usable = [(models, used) for models, used in choices if min(len(models), len(used)) > 1]
    if not usable:
        return None
    models, used = min(usable, key=lambda c: (-len(c[0]) * len(c[1]), -len(c[1]), c[0]))
    return _ranking(models, used, _notes(runs, models, used))


def _scores(run: Result) -> dict[str, float]:
    sign = 1 if run.metric_info[run.metric].higher_is_better else -1
    # Rounded, so that equal scores summed in another order still tie.
    return {
        name: sign * float(f"{score.value:.12g}")
        for name, model in run.models.items()
        if name != BASELINE and model.status == "ok"
        if (score := model.metrics.get(run.metric)) and score.value is not None
    }


def _one_run_a_table(runs: Sequence[Result], models: frozenset[str]) -> list[Result]:
    """The tests take tables to be independent, so a table counts once however often it ran."""
    used: list[Result] = []
    for run in runs:
        if models <= _scores(run).keys() and not any(_same_table(run, other) for other in used):
            used.append(run)
    return used


def _same_table(a: Result, b: Result) -> bool:
    place_a, place_b = ((run.data.source, run.data.target, run.data.rows) for run in (a, b))
    return a.data.fingerprint == b.data.fingerprint or place_a == place_b


def _notes(runs: Sequence[Result], models: list[str], used: list[Result]) -> list[Message]:
    notes = []
    for run in runs:
        if missing := [model for model in models if model not in _scores(run)]:
            notes.append(
                say(
                    "'{run}' is left out: it has no score for {models}.",
                    run=run.name,
                    models=quoted(missing),
                )
            )
        elif not any(run is other for other in used):
            twin = next(other for other in used if _same_table(run, other))
            notes.append(
                say(
                    "'{run}' is left out: it uses the same table as '{other}'.",
                    run=run.name,
                    other=twin.name,
                )
            )
    if others := sorted({name for run in used for name in run.models} - {BASELINE, *models}):
        notes.append(
            say(
                "Not ranked, for want of a score on each of these tables: {models}.",
                models=quoted(others),
            )
        )
    return notes


def _ranking(models: list[str], used: list[Result], notes: list[Message]) -> Ranking:
    ranks = nonparametric.rank_models(np.array([[_scores(r)[m] for m in models] for r in used]))
    means = zip(models, ranks.mean(axis=0).tolist(), strict=True)
    mean_ranks = dict(sorted(means, key=lambda item: item[1]))
    friedman = nonparametric.friedman(ranks)
    critical = nonparametric.critical_difference(len(used), len(models), _ALPHA)
    # Nemenyi's test only follows up a difference that Friedman's has found.
    telling = critical if friedman.p_value < _ALPHA else math.inf
    pairs = [
        RankedPair(
            a=a,
            b=b,
            difference=(gap := mean_ranks[b] - mean_ranks[a]),
            p_value=nonparametric.nemenyi_p(gap, *ranks.shape),
            differs=gap >= telling,
        )
        for a, b in combinations(mean_ranks, 2)
    ]
    order = list(mean_ranks)
    groups = nonparametric.close_groups(list(mean_ranks.values()), telling)
    return Ranking(
        tables=[run.name for run in used],
        mean_ranks=mean_ranks,
        chi2=friedman.chi2,
        f=friedman.f,
        p_value=friedman.p_value,
        test=friedman.test,
        critical_difference=critical,
        pairs=pairs,
        groups=[[order[position] for position in group] for group in groups],
        text=sentences(_leaders(mean_ranks, len(used)), _differences(friedman.p_value, pairs)),
        notes=notes,
    )


def _leaders(mean_ranks: dict[str, float], tables: int) -> Message:
    best = min(mean_ranks.values())
    leaders = [name for name, rank in mean_ranks.items() if rank == best]
    values = {"tables": tables, "models": quoted(leaders), "rank": f"{best:.2f}"}
    if len(leaders) == 1:
        return say("Over {tables:,} tables, {models} has the best mean rank, {rank}.", **values)
    return say("Over {tables:,} tables, {models} share the best mean rank, {rank}.", **values)


def _differences(p_value: float, pairs: list[RankedPair]) -> Message:
    p = number(p_value)
    if p_value >= _ALPHA:
        return say("These tables cannot tell the models apart (p = {p}).", p=p)
    if gaps := [say("'{a}' ranks above '{b}'", a=two.a, b=two.b) for two in pairs if two.differs]:
        return say("The models differ (p = {p}): {gaps}.", p=p, gaps=listing(gaps))
    return say("The models differ (p = {p}), but these tables cannot tell which two do.", p=p)
