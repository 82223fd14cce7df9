"""What a check may look at."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from evalcore.analysis.experiment import Experiment
from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message, say, say_counted
from evalcore.core.notes import Finding
from evalcore.fitting.results import ModelFits
from evalcore.formats.breakdowns import Coverage, Gap, Segment
from evalcore.resampling.design import Design
from evalcore.spec.model import Spec
from evalcore.statistics.held_out import HeldOutSet
from evalcore.statistics.leaderboard import Leaderboard


@dataclass(frozen=True, eq=False)
class RunFacts:
    """A check says nothing when what it needs is absent, as the experiment is in `inspect`."""

    dataset: Dataset
    experiment: Experiment | None = None
    leaderboard: Leaderboard | None = None
    segments: Sequence[Segment] = ()
    gaps: Sequence[Gap] = ()
    coverage: Coverage | None = None

    @property
    def spec(self) -> Spec | None:
        return self.experiment.spec if self.experiment else None

    @property
    def design(self) -> Design | None:
        return self.experiment.design if self.experiment else None

    @property
    def choosing(self) -> HeldOutSet | None:
        """The rows that models were chosen on, which a final test is not among."""
        return self.experiment.choosing if self.experiment else None

    @property
    def fits(self) -> Mapping[str, ModelFits]:
        """Not a blend's, which would only repeat what is found of its members."""
        if not (experiment := self.experiment):
            return {}
        return {n: own for n, own in experiment.fits.items() if n not in experiment.choosing.blends}

    @property
    def trains(self) -> bool:
        """False for predictions made elsewhere, whose features and splits are unknown."""
        return self.spec is None or self.spec.trains

    @property
    def guessing(self) -> Message:
        own = self.experiment and self.experiment.baseline_in_words
        return say("the baseline") if own else say("guessing")

    @property
    def shuffles(self) -> bool:
        if not (design := self.design):
            return True
        return self.trains and not (design.chronological or design.method == "predefined")


@dataclass(frozen=True)
class Check:
    """A finding's first sentence must stand alone, as the verdict may cite it."""

    codes: tuple[str, ...]
    run: Callable[[RunFacts], Iterable[Finding]]
    # Where what it finds can be why a model does not beat the baseline: what to do about that.
    cure: Callable[[RunFacts, str], Message | None] | None = None


def n_test_rows(amount: int) -> Message:
    return say_counted("{n:,} test row", "{n:,} test rows", amount)
