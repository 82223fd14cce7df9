"""`batch.json`: what became of each spec of a batch, and how the models rank across its tables."""

from evalcore.core.messages import Message
from evalcore.formats.base import Document, Stored
from evalcore.formats.result import FORMAT, Result
from evalcore.locale.languages import Language


class BatchEntry(Stored):
    """One spec: its result, or why there is none."""

    spec: str
    result: Result | None = None
    error: Message | None = None

    @property
    def exit_status(self) -> int:
        return 1 if self.result is None else self.result.exit_status


class RankedPair(Stored):
    """Nemenyi's test of two models, where `a` has the better mean rank."""

    a: str
    b: str
    difference: float  # between their mean ranks; never negative
    p_value: float  # already allows for the number of pairs
    differs: bool  # at the 5% level, and only if Friedman's test found a difference too


class Ranking(Stored):
    """The models that several tables have in common, compared by rank. Rank 1 is the best."""

    tables: list[str]  # the names of the runs
    mean_ranks: dict[str, float]  # the best first
    chi2: float  # Friedman's statistic, with no correction for ties
    f: float | None  # Iman and Davenport's; None when every table gives the same order
    p_value: float
    test: Message  # where the p-value comes from, in words
    critical_difference: float  # Nemenyi's, at the 5% level
    pairs: list[RankedPair]
    groups: list[list[str]]  # neighbours that cannot be told apart: the bars of the diagram
    text: Message
    notes: list[Message]  # which runs and models were left out, and why


class BatchSummary(Document):
    format: int = FORMAT
    batch_id: str
    created: str  # ISO 8601, with the offset
    language: Language = "en"
    entries: list[BatchEntry]
    ranking: Ranking | None = None
    index: str | None = None  # the page's path; summary.csv and batch.json are beside it

    @property
    def exit_status(self) -> int:
        """3 if any gate failed, else 1 if any spec or model did."""
        return max((entry.exit_status for entry in self.entries), default=0)
