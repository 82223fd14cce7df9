"""What a ranking adds to the stored documents."""

from evalcore.formats.base import Curve, Stored


class QueryCounts(Stored):
    column: str
    count: int
    nothing_relevant: int


class RankingDataSummary(Stored):
    queries: QueryCounts | None = None


class RankingModelDetails(Stored):
    ndcg_by_depth: Curve | None = None  # x is how many rows of each query are looked at
