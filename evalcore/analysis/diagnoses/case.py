"""What a check may look at."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from evalcore.analysis.evidence import Evidence
from evalcore.documents.result import Gap, Segment
from evalcore.fitting.results import ModelFits
from evalcore.inference.appraisal import Appraisal
from evalcore.inference.stage import Stage
from evalcore.records import Dataset, Finding
from evalcore.resampling.design import Design
from evalcore.spec.model import JudgingOptions


@dataclass(frozen=True, eq=False)
class Case:
    """A check says nothing when what it needs is absent, as it is in `inspect` and `score`."""

    dataset: Dataset
    design: Design | None = None
    stage: Stage | None = None
    appraisal: Appraisal | None = None
    fits: Mapping[str, ModelFits] = field(default_factory=dict)
    spec: JudgingOptions | None = None  # so that no advice repeats what is set
    evidence: Evidence | None = None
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
    run: Callable[[Case], Iterable[Finding]]
