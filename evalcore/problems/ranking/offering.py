"""A table of queries that is scored as one pool rewards knowing which queries are easy."""

import re

import pandas as pd

from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.wording import sentences
from evalcore.problems.ranking.query_column import varies
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.columns.identifiers import name_words
from evalcore.tables.columns.roles import read_names

_LIST = "search|srch|serp|slate|request|impression|list|搜索"  # a query if numbered, or the `group`
_QUERY = re.compile(
    rf"(query|查询)( ?(id|no|text|词|编号))?|search query|({_LIST}|q) ?(id|编号)|搜索词"
)
_FEWEST_QUERIES, _MIXED = 5, 0.3  # the share of queries that must have rows of two outcomes
WHY_NOT_POOLED = say("Pooled, a model can win by knowing only which queries are easy.")


def pooled_queries(draft: Draft) -> Finding | None:
    group = draft.options.group and draft.table.find(draft.options.group)
    named = {name for name in draft.table.columns if _QUERY.fullmatch(name_words(name))}
    named |= {group} if group and re.fullmatch(_LIST, name_words(group)) else set()
    for name in sorted(named - {*draft.targets}, key=lambda name: (name != group, name)):
        if draft.targets[1:] or (source := draft.source(name)).is_nested:
            continue
        queries, truth = pd.factorize(read_names(source))[0], read_names(draft.source(draft.target))
        mixed, count = len(pd.unique(queries[varies(truth, queries)])), queries.max() + 1
        if count >= _FEWEST_QUERIES and mixed >= _MIXED * count:
            message = say(
                "These scores pool all queries: to judge the order within each, set "
                "`rank_within: {name}`.",
                name=name,
            )
            remedy = say(
                "Use --rank-within {name}. If rows are never ordered within a query, put "
                "pooled_queries in `mute`.",
                name=name,
            )
            return Finding(
                "pooled_queries",
                "serious" if name == group else "warning",
                (name,),
                sentences(message, WHY_NOT_POOLED),
                remedy,
            )
    return None
