"""A numeric target on the pages and in the terminal."""

from evalcore.core.messages import Message, say
from evalcore.core.seam.presenting import Column, Presenting, WorstRows
from evalcore.core.wording import number
from evalcore.formats.result import DataSummary


class RegressionPresenting(Presenting):
    worst_rows = WorstRows(Column(say("Absolute error")))

    def target_in_brief(self, data: DataSummary) -> Message:
        return say("a number")

    def target_in_full(self, data: DataSummary) -> Message:
        return say("{target}, regression: mean {mean}", target=data.target, mean=number(data.mean))

    def target_facts(self, data: DataSummary) -> list[tuple[Message, Message]]:
        if data.mean is None:
            return [(say("Target"), say("{target} (regression)", target=data.target))]
        mean = number(data.mean)
        about = say("{target} (regression, mean {mean})", target=data.target, mean=mean)
        return [(say("Target"), about)]

    def share_columns(self, data: DataSummary) -> list[Column]:
        return [Column(say("Mean"))]
