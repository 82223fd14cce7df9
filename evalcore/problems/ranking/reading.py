"""A target of grades, and the query that each row answers."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.predictions import LISTS, Context
from evalcore.core.seam.problem import Problem
from evalcore.core.seam.reading import Clues, GivenColumns, Logged, Reading, Truth
from evalcore.core.target import Target
from evalcore.core.wording import sentences
from evalcore.problems.ranking import query_column
from evalcore.problems.ranking.grades import read_grades
from evalcore.problems.ranking.keys import RankingKeys
from evalcore.problems.ranking.offering import pooled_queries
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.assembly.logged import LoggedNumbers, column_of_a_model, logged_values
from evalcore.tables.options import TableOptions


class RankingReading(Reading):
    offered_codes = ("pooled_queries",)

    def is_posed_by(self, options: TableOptions) -> bool:
        return bool(RankingKeys.of(options).rank_within)

    def offer(self, draft: Draft, read_as: Problem) -> Finding | None:
        return pooled_queries(draft)

    def truth(self, draft: Draft, clues: Clues) -> Array:
        _check_keys(draft.options)
        return read_grades(draft.source(draft.target))

    def context(self, draft: Draft, labelled: bool) -> Context:
        return {LISTS: query_column.read(draft)} if labelled else {}

    def logged(self, draft: Draft, given: GivenColumns) -> Mapping[str, Logged]:
        if given.names[1:]:
            raise InputError(say("A ranker has one column of scores. Name it in --scores."))
        name = column_of_a_model(draft, given.names[0])
        return {name: LoggedNumbers((name,))}

    def target(self, draft: Draft, clues: Clues, logged: Mapping[str, Logged]) -> Truth:
        level = RankingKeys.of(draft.options).level
        empty = query_column.check(draft, level) if len(draft.rows) else 0
        if any(pd.isna(logged_values(draft, own.columns[0])).any() for own in logged.values()):
            draft.notes.decide(
                say("Rows with no score come last in their query, in the baseline's order.")
            )
        asked = query_column.Asked(draft.steering["rank_within"], level, empty)
        return Truth(Target(draft.target, "ranking", own=tuple(asked)), np.asarray(draft.truth))


def _check_keys(options: TableOptions) -> None:
    if not RankingKeys.of(options).rank_within:
        raise InputError(say("A ranking needs its column of queries. Name it in `rank_within`."))
    if options.k and options.k < 1:
        problem = say("With `rank_within`, `k` counts the top rows of each query.")
        raise InputError(sentences(problem, say("Give a whole number, such as 10.")))
    if getattr(options, "bias_variance", False):
        problem = say("A ranking has no error of single rows to split into bias and variance.")
        raise InputError(sentences(problem, say("Leave out `bias_variance`.")))
