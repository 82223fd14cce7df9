"""What a check may look at."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from evalcore.analysis.experiment import Experiment
from evalcore.core.dataset import Dataset
from evalcore.core.notes import Finding
from evalcore.fitting.results import ModelFits
from evalcore.formats.result import Gap, Segment
from evalcore.resampling.design import Design
from evalcore.spec.model import JudgingOptions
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
    spec: JudgingOptions | None = None  # so that no advice repeats what is set
    experiment: Experiment | None = None
    segments: Sequence[Segment] = ()
    gaps: Sequence[Gap] = ()

    @property
    def trains(self) -> bool:
        """False for predictions made elsewhere, whose features and splits are unknown."""
        return self.design is None or self.design.method != "given"

    @property
    def guessing(self) -> str:
        return "the baseline" if self.dataset.own_baseline else "guessing"

    @property
    def shuffles(self) -> bool:
        design = self.design
        return design is None or not (
            design.chronological or design.method in ("predefined", "given")
        )


@dataclass(frozen=True)
class Check:
    codes: tuple[str, ...]
    run: Callable[[RunFacts], Iterable[Finding]]
