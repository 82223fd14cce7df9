"""The numbers of the first screen, and the notes under a table of scores."""

from dataclasses import dataclass, field
from string import ascii_lowercase

from evalcore.core.messages import Message, say
from evalcore.core.predictions import BASELINE
from evalcore.core.seam.registry import problem_named
from evalcore.core.wording import sentences
from evalcore.formats.scores import Score
from evalcore.report.figures.definition import Run
from evalcore.report.figures.scales import window
from evalcore.report.watch_lines import deciding_test


@dataclass(frozen=True)
class Bar:
    """A score and its interval, in percent of the scale that the leaderboard shares."""

    value: float
    low: float | None
    high: float | None


@dataclass
class Footnotes:
    """Reasons repeat from cell to cell, so each is written once and cells carry its letter."""

    texts: list[str] = field(default_factory=list)

    def mark(self, text: str) -> str:
        """A letter, as a raised digit would read as a power."""
        if text not in self.texts:
            self.texts.append(text)
        laps, letter = divmod(self.texts.index(text), 26)
        return ascii_lowercase[letter] * (laps + 1)


def companions(run: Run) -> list[str]:
    """The few metrics that stand beside the ranking one."""
    return [
        metric
        for metric in problem_named(run.result.data.problem).scoring.featured.on_the_page
        if metric != run.result.metric
        and any(run.score(model, metric).value is not None for model in run.contenders)
    ][:3]


def leaderboard_notes(run: Run) -> Message:
    result, notes = run.result, []
    if result.method.final_test:
        notes.append(
            say(
                "Models are ranked on the validation rows, and the scores are those of the test "
                "rows."
            )
        )
    if result.focus and run.score(result.focus).next_low is not None:
        notes.append(
            say("The intervals are of the average over the periods tested, not of the next one.")
        )
    notes += filter(None, [deciding_test(result)])
    notes += problem_named(result.data.problem).presenting.notes(result)
    if result.method.baseline:
        notes.append(say("The baseline is {baseline}.", baseline=result.method.baseline))
    elif BASELINE in result.models:
        notes.append(
            say(
                "The baseline is a plain guess: it ignores the features, and gives every row the "
                "same answer."
            )
        )
    return sentences(*notes)


def bars(run: Run) -> dict[str, Bar]:
    scores: dict[str, Score] = {name: run.score(name) for name in run.finished}
    start, end = window(list(scores.values()))

    def place(value: float) -> float:
        return round(100 * (value - start) / (end - start), 1)

    return {
        name: Bar(place(s.value), *(None if v is None else place(v) for v in (s.low, s.high)))
        for name, s in scores.items()
        if s.value is not None
    }
