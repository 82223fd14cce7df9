"""What a kind of problem adds to the pages and the terminal."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from evalcore.core.messages import Message, say
from evalcore.core.wording import number

if TYPE_CHECKING:
    from evalcore.formats.result import DataSummary, Result
    from evalcore.report.figures.definition import Run


@dataclass(frozen=True)
class Column:
    """Of numbers, in a table."""

    heading: Message
    written: Callable[[float], str] = number


@dataclass(frozen=True)
class WorstRows:
    """How the table of the worst predictions is set."""

    miss: Column
    in_words: bool = False  # the truth and the prediction are text, which is set to the left


@dataclass(frozen=True)
class Section:
    """Of the report. It shows the figures whose `section` is its id."""

    id: str
    title: Message
    template: str  # "package:file" is a file in that package's templates/
    given: Mapping[str, Any] = field(default_factory=dict)  # to the template, as `section.given`


class Presenting(ABC):
    worst_rows = WorstRows(Column(say("Miss")))  # what WorstRow.miss holds

    @abstractmethod
    def target_in_brief(self, data: DataSummary) -> Message:
        """In brackets after the target's name, at the top of the report."""

    @abstractmethod
    def target_in_full(self, data: DataSummary) -> Message:
        """Its name, its kind and what it holds, on one line of the terminal."""

    def target_facts(self, data: DataSummary) -> list[tuple[Message, Message]]:
        """The same as terms and their values, under "How the table was read"."""
        return [(say("Target"), self.target_in_full(data))]

    def notes(self, result: Result) -> list[Message]:
        """Sentences under the leaderboard."""
        return []

    def share_columns(self, data: DataSummary) -> list[Column]:
        """What the first numbers of each side of a SplitShares are."""
        return []

    def sections(self, run: Run, drawn: Collection[str]) -> list[Section]:
        """After the comparison. `drawn` has the id of each section that has a figure.

        One with the id "predictions" takes the place of the shared one, which it may include.
        """
        return []
