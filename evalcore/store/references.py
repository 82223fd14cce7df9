"""Which earlier runs `max_drop` compares with. The gate and pruning must agree on them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from evalcore.formats.result import Result
from evalcore.formats.scores import Score
from evalcore.spec.gates import ANCHOR_RUNS, Gate
from evalcore.verdict.void import void


def score_of(run: Result, model: str | None, metric: str) -> Score | None:
    found = run.models.get(model or "")
    score = found.metrics.get(metric) if found else None
    return score if score and score.value is not None else None


def measured_alike(run: Result, other: Result, metric: str) -> bool:
    """A label holds the metric's setting, such as its quantile. Others are beside it."""
    ours, theirs = run.metric_info.get(metric), other.metric_info.get(metric)
    if ours and theirs and run.provenance.spec_fingerprint == other.provenance.spec_fingerprint:
        # The table itself changed the number of test sets, which must not lift a gate.
        ours = ours.model_copy(update={"test_sets": theirs.test_sets})
    return ours == theirs


def most_usual(runs: Sequence[Result]) -> Result:
    """The latest of those that are ranked by the commonest metric; in a tie, the one most have."""
    ranking = Counter(run.metric_info[run.metric] for run in runs)
    having = Counter(info for run in runs for info in run.metric_info.values())

    def support(run: Result) -> tuple[int, int, str]:
        return ranking[info := run.metric_info[run.metric]], having[info], run.run_id

    return max(runs, key=support)


def is_void(run: Result, model: str | None, later: Result) -> bool:
    """A finding that the later run mutes is settled for the earlier one too."""
    unsettled = [finding for finding in run.findings if finding.code not in later.muted]
    return bool(void(run.model_copy(update={"findings": unsettled}), model))


@dataclass(frozen=True)
class DropCheck:
    gate: Gate
    result: Result  # the run that it judges

    @property
    def metric(self) -> str:
        return self.gate.metric or self.result.metric

    @property
    def named(self) -> str | None:
        return self.gate.model or self.result.verdict.champion

    def in_use(self, run: Result) -> str | None:
        """Unless one is named, it is the model that the earlier run chose."""
        if self.gate.model or score_of(run, self.named, self.metric):
            return self.named
        return run.watched if self.named else run.focus  # a new champion answers for the old one

    def can_use(self, run: Result, model: str | None) -> bool:
        return bool(
            measured_alike(run, self.result, self.metric)
            and score_of(run, model, self.metric)
            and not is_void(run, model, self.result)
        )

    def references(self, runs: Sequence[Result]) -> list[Result]:
        pinned = self.gate.reference
        offered = (run for run in runs if (run.run_id == pinned if pinned else run.gates_passed))
        return [run for run in offered if self.can_use(run, self.in_use(run))]

    def earliest(self, references: Sequence[Result], model: str) -> list[Result]:
        """Each night of a slow slide is close to the night before, but not to where it began."""
        return [run for run in references[:-1] if self.can_use(run, model)][:ANCHOR_RUNS]
