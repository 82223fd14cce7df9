"""A ranking on the pages and in the terminal."""

from evalcore.core.messages import Message, say, say_counted
from evalcore.core.seam.presenting import Presenting
from evalcore.formats.result import DataSummary, Result
from evalcore.problems.ranking.stored import RankingDataSummary


class RankingPresenting(Presenting):
    def target_in_brief(self, data: DataSummary) -> Message:
        return say("ranked within each query")

    def target_in_full(self, data: DataSummary) -> Message:
        queries = RankingDataSummary.of(data).queries
        assert queries
        return say_counted(
            "{target}, ranking: {n:,} query in '{column}', relevant from grade {level}",
            "{target}, ranking: {n:,} queries in '{column}', relevant from grade {level}",
            queries.count,
            target=data.target,
            column=queries.column,
            level=data.asked["relevant_from"],
        )

    def notes(self, result: Result) -> list[Message]:
        return [
            say(
                "Each score is a mean over the queries. Tied rows count as the mean of all their "
                "orders."
            )
        ]
