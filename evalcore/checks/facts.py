"""What a check may look at."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from evalcore.analysis.experiment import Experiment
from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message, say, say_counted
from evalcore.core.notes import Finding
from evalcore.fitting.results import ModelFits
from evalcore.formats.result import Gap, Segment
from evalcore.resampling.design import Design
from evalcore.spec.model import Spec
from evalcore.statistics.held_out import HeldOutSet
from evalcore.statistics.leaderboard import Leaderboard


@dataclass(frozen=True, eq=False)
class RunFacts:
    """A check says nothing when what it needs is absent, as it is in `inspect` and `score`."""

    dataset: Dataset
    design: Design | None = None
    held_out: HeldOutSet | None = None
    leaderboard: Leaderboard | None = None
    fits: Mapping[str, ModelFits] = field(default_factory=dict)
    spec: Spec | None = None  # so that no advice repeats what is set
    experiment: Experiment | None = None
    segments: Sequence[Segment] = ()
    gaps: Sequence[Gap] = ()

    @property
    def trains(self) -> bool:
        """False for predictions made elsewhere, whose features and splits are unknown."""
        return self.spec is None or self.spec.trains

    @property
    def guessing(self) -> Message:
        return say("the baseline") if self.dataset.own_baseline else say("guessing")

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
