"""Whether a choice that was made on pooled queries holds within them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evalcore.checks.facts import RunFacts
from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.predictions import BASELINE, LISTS, PREDICTIONS, Predictions, outputs_of
from evalcore.core.target import Target
from evalcore.core.wording import number, sentences
from evalcore.problems.ranking.grades import grade_of
from evalcore.problems.ranking.metrics import ndcg
from evalcore.problems.ranking.offering import WHY_NOT_POOLED
from evalcore.statistics.comparisons import default_margin
from evalcore.statistics.estimates import estimate
from evalcore.statistics.held_out import SplitPredictions
from evalcore.statistics.pairwise import PairwiseTests

_NDCG = ndcg(None)


def with_better_ranker(pooled: Finding, facts: RunFacts) -> Finding:
    """It then names the chosen model, which keeps that from being recommended."""
    board, held_out, dataset = facts.leaderboard, facts.choosing, facts.dataset
    if not (board and held_out and (chosen := board.choice)):
        return pooled
    # One that scores better already was passed over for another reason than the pooling.
    rivals = [n for n in board.order[board.order.index(chosen) + 1 :] if n != BASELINE]
    grades, queries = _grades(dataset), _queries(dataset, pooled.columns[0])
    if not rivals or grades is None or queries is None:
        return pooled
    names, models = [chosen, *rivals], {}
    for name in names:
        once = held_out.each_once(name).models[name].pooled
        models[name] = SplitPredictions([_ranked(once, grades, queries)])
    if dataset.roles.groups is None:
        dataset = dataset.with_roles(groups=queries, copies=None)
    within = replace(held_out.each_once(chosen), dataset=dataset, models=models)
    estimates = {name: estimate(within, name, [_NDCG]) for name in names}
    tests = PairwiseTests.of(within, estimates, _NDCG, names)
    gain, best = max((tests.gain(name, chosen) or 0, name) for name in rivals)
    matters = gain > default_margin(estimates[chosen][_NDCG.name])
    if not (matters and tests.surely_beats(best, chosen, len(rivals))):
        return pooled
    message = say(
        "Within each query, {rival} is clearly better than {model} (NDCG {theirs} against {ours}): "
        "to judge that order, set `rank_within: {name}`.",
        name=pooled.columns[0],
        rival=best,
        model=chosen,
        theirs=number(tests.values[best]),
        ours=number(tests.values[chosen]),
    )
    told = sentences(message, WHY_NOT_POOLED)
    return replace(pooled, severity="serious", message=told, models=(chosen,))


def _queries(dataset: Dataset, name: str) -> Array | None:
    roles = dataset.roles
    cells = roles.groups if name == roles.group_column else roles.spare_columns.get(name)
    cells = dataset.features.get(name) if cells is None else cells
    return None if cells is None else pd.factorize(cells, use_na_sentinel=False)[0]


def _grades(dataset: Dataset) -> Array | None:
    """None unless every row has one."""
    values = _class_grades(dataset.target)[dataset.y] if dataset.target.classes else dataset.y
    return values.astype(float) if values.ndim == 1 and (values >= 0).all() else None


def _class_grades(target: Target) -> Array:
    if target.positive is not None:
        return 1.0 * (np.arange(len(target.classes)) == target.positive)
    return np.array([*map(grade_of, target.classes)])


def _ranked(own: Predictions, grades: Array, queries: Array) -> Predictions:
    """A classifier ranks by the grade that it expects."""
    target = own.target
    if not target.classes:
        scores = own.outputs[PREDICTIONS]
    elif own.scores is not None and (own.probabilistic or target.positive is not None):
        scores = own.scores @ np.nan_to_num(_class_grades(target))
    else:
        scores = np.nan_to_num(_class_grades(target))[own.outputs[PREDICTIONS]]
    return Predictions(
        Target(target.name, "ranking", weight=target.weight),
        own.rows,
        grades[own.rows],
        outputs_of(scores),
        {**own.context, LISTS: queries[own.rows]},
    )
