"""The column of queries. Each stays whole: in a group, at one time, and in a level of a segment."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import say, say_counted
from evalcore.core.notes import Severity
from evalcore.core.predictions import LISTS, WEIGHTS
from evalcore.core.wording import quoted, sentences
from evalcore.problems.ranking.keys import RankingKeys
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.assembly.weights_and_segments import segments_of
from evalcore.tables.cells.notes import excerpt
from evalcore.tables.columns.names import names_an_individual
from evalcore.tables.columns.roles import read_names

_NOTABLE = 0.05  # of the queries


class Asked(NamedTuple):
    """`Target.own` holds these, as a plain tuple."""

    column: str
    level: float
    nothing_relevant: int  # queries


def read(draft: Draft) -> Array:
    """A code for each row's query, which is the same in every run."""
    written = str(RankingKeys.of(draft.options).rank_within)
    name = draft.take_for("rank_within", written, say("the column of queries"))
    if not len(draft.rows):
        return np.empty(0, np.int64)
    draft.require("query", name, read_names(draft.source(name)), "missing_query")
    codes = pd.util.hash_array(draft.arrays["query"]).view(np.int64)
    if "group" not in draft.arrays:
        draft.arrays["group"], draft.steering["group"] = draft.arrays["query"], name
    elif varies(draft.arrays["group"], codes).any():
        raise InputError(
            say(
                "Some queries in '{name}' have rows of several groups in '{group}', and a query "
                "must stay whole. Leave out `group`, or give each group queries of its own.",
                name=name,
                group=draft.steering["group"],
            )
        )
    if (times := draft.arrays.get("time")) is not None and varies(times, codes).any():
        draft.arrays["time"] = pd.Series(times).groupby(codes).transform("max").to_numpy()
        draft.notes.decide(
            say(
                "Some queries have rows of several times. Each is taken as one list, at its latest "
                "time; if a query was asked again, give it another name in '{name}'.",
                name=name,
            )
        )
    return codes


def varies(values: Any, queries: Array) -> Array:
    """Which rows differ from the first of their query."""
    codes, query_of = (pd.factorize(own, use_na_sentinel=False)[0] for own in (values, queries))
    first = np.empty(query_of.max(initial=-1) + 1, codes.dtype)
    first[query_of[::-1]] = codes[::-1]
    return codes != first[query_of]


def check(draft: Draft, level: float) -> int:
    """Gives the number of queries with nothing relevant."""
    name, codes = draft.steering["rank_within"], draft.context[LISTS]
    if not varies(draft.truth, codes).any():
        raise InputError(
            say(
                "No query in '{name}' has rows of two different grades, so there is nothing to put "
                "in order. Check `rank_within`, and give irrelevant rows too.",
                name=name,
            )
        )
    for segment in (n for n, own in segments_of(draft).items() if varies(own, codes).any()):
        raise InputError(
            say(
                "The segment '{segment}' differs among the rows of one query, and a ranking is "
                "scored by whole queries. Choose a column that describes the query.",
                segment=segment,
            )
        )
    if WEIGHTS in draft.context and varies(draft.context[WEIGHTS], codes).any():
        draft.notes.decide(say("In each score, a query counts by the mean weight of its rows."))
    # With no grade at that level only NDCG is measured, for which any grade above 0 counts.
    relevant = draft.truth >= level if draft.truth.max() >= level else draft.truth > 0
    firsts = ~pd.Index(codes).duplicated()
    empty = firsts & ~pd.Index(codes).isin(codes[relevant])
    if empty.any():
        _tell_of_empty(draft, empty, int(firsts.sum()))
    return int(empty.sum())


def _tell_of_empty(draft: Draft, empty: Array, queries: int) -> None:
    name, amount = draft.steering["rank_within"], int(empty.sum())
    which = quoted(map(excerpt, draft.arrays["query"][empty]), most=10)
    if names_an_individual(name) and not draft.options.show_rows:
        which = draft.table.where(draft.rows[empty])
    message = say_counted(
        "{n:,} of the {queries:,} queries has nothing relevant.",
        "{n:,} of the {queries:,} queries have nothing relevant.",
        amount,
        queries=queries,
    )
    place = say("See {which}.", which=which)
    effect = say(
        "Such a query counts as 0 for every model, as in trec_eval; in NDCG, only if all its "
        "grades are 0."
    )
    remedy = say("Check their grades. To score the other queries alone, take their rows out.")
    severity: Severity = "warning" if amount >= _NOTABLE * queries else "info"
    draft.notes.warn("nothing_relevant", name, sentences(message, place, effect), remedy, severity)
