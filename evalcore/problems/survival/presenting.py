"""A time to an event on the pages and in the terminal."""

from collections.abc import Collection

from evalcore.core.messages import Message, say, say_counted
from evalcore.core.seam.presenting import Column, Presenting, Section
from evalcore.core.wording import listing, percent
from evalcore.formats.result import DataSummary, Result
from evalcore.problems.survival.outcomes import written
from evalcore.problems.survival.stored import SurvivalDataSummary, SurvivalResult
from evalcore.report.figures.definition import Run


class SurvivalPresenting(Presenting):
    def target_in_brief(self, data: DataSummary) -> Message:
        return say("time until {event}", event=SurvivalDataSummary.of(data).event)

    def target_in_full(self, data: DataSummary) -> Message:
        own = SurvivalDataSummary.of(data)
        return say_counted(
            "{target}, survival: {n:,} event in '{event}', and {share} of the rows censored",
            "{target}, survival: {n:,} events in '{event}', and {share} of the rows censored",
            own.events or 0,
            target=data.target,
            event=own.event,
            share=percent((data.rows - (own.events or 0)) / (data.rows or 1)),
        )

    def notes(self, result: Result) -> list[Message]:
        last = listing(map(written, SurvivalDataSummary.of(result.data).times[-1:]))
        return [
            say(
                "Concordance counts every event. The other scores count none after time {last}.",
                last=last,
            )
        ]

    def share_columns(self, data: DataSummary) -> list[Column]:
        return [Column(say("Had the event"), "{:.1%}".format)]

    def sections(self, run: Run, drawn: Collection[str]) -> list[Section]:
        if not (at_times := SurvivalResult.of(run.result).at_times):
            return []
        given = {"at_times": at_times, "written": written}
        return [Section("times", say("Through time"), f"{__package__}:times.html", given)]
