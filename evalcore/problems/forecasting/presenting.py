"""A forecast on the pages and in the terminal."""

from collections.abc import Collection

from evalcore.core.messages import Message, say, say_counted
from evalcore.core.seam.presenting import Column, Presenting, Section, WorstRows
from evalcore.core.wording import quoted
from evalcore.formats.result import DataSummary
from evalcore.problems.forecasting.stored import ForecastDataSummary, Forecasting, ForecastResult
from evalcore.report.figures.definition import Run


class ForecastPresenting(Presenting):
    worst_rows = WorstRows(Column(say("Absolute error")))

    def target_in_brief(self, data: DataSummary) -> Message:
        horizon = _about(data).horizon
        return say_counted("forecast {n:,} step ahead", "forecast {n:,} steps ahead", horizon)

    def target_in_full(self, data: DataSummary) -> Message:
        about = _about(data)
        return say_counted(
            "{target}, {ahead}: {n:,} series, in steps of {step}",
            "{target}, {ahead}: {n:,} series, each in steps of {step}",
            about.series,
            target=data.target,
            ahead=self.target_in_brief(data),
            step=about.step,
        )

    def target_facts(self, data: DataSummary) -> list[tuple[Message, Message]]:
        known = _about(data).known
        facts = [(say("Known ahead"), quoted(known, most=20))] if known else []
        return [*super().target_facts(data), *facts]

    def sections(self, run: Run, drawn: Collection[str]) -> list[Section]:
        result, folder = ForecastResult.of(run.result), "evalcore.problems.forecasting"
        horizons = Section("horizons", say("By horizon"), f"{folder}:horizons.html")
        series = Section("series", say("By series"), f"{folder}:series.html")
        return [horizons] * bool(run.finished) + [series] * bool(result.by_series)


def _about(data: DataSummary) -> Forecasting:
    about = ForecastDataSummary.of(data).forecasting
    assert about
    return about
