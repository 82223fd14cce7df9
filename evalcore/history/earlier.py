"""The earlier runs of a name, sorted by whether this run can be compared with them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from evalcore.core.errors import FoldwiseError, message_of
from evalcore.core.messages import Message
from evalcore.formats.result import Result
from evalcore.history.like_for_like import Series, counterpart, empty_series
from evalcore.history.pairing import Pairings
from evalcore.spec.model import Spec
from evalcore.spec.recording import spec_keys
from evalcore.store.remote import for_each
from evalcore.store.runs import read_runs
from evalcore.store.splits import SplitRules, is_split_like, split_of
from evalcore.store.trials import without_trials


@dataclass(frozen=True)
class History:
    runs: Sequence[Result] = ()  # with the same question and split, oldest first
    split_otherwise: Sequence[Result] = ()  # with the same question
    like_for_like: Sequence[Series] = ()  # those of them that share some split with this run
    unread: Mapping[str, Message] = field(default_factory=dict)  # run id -> why
    reframed: Sequence[str] = ()  # how the last run on this target with another question differed
    other_targets: int = 0
    trials: Sequence[str] = ()  # their ids; they are in none of the above
    pairings: Pairings = field(default_factory=dict)  # so far: gates and changes need the same

    @property
    def incomparable(self) -> set[str]:
        """The ids of the runs that have no score under any split of this one."""
        alike = {run.run_id for series in self.like_for_like for run in series.earlier}
        return {run.run_id for run in self.split_otherwise} - alike


def read_history(out: Path, result: Result, spec: Spec) -> History:
    """The data, spec and libraries may differ."""
    with_trials, failures = read_runs(out, result.name)
    stored = without_trials(with_trials)
    unread = {folder.name: message_of(error) for folder, error in failures.items()}
    every = [run for run in stored if run.data.target == result.data.target]
    asking = [run for run in every if run.data.question == result.data.question]
    ours = split_of(result, spec_keys(spec))
    series = empty_series(result, ours)

    def compared(run: Result) -> tuple[bool | None, tuple[SplitRules, Result] | None]:
        try:
            alike = is_split_like(run, ours)
            return alike, None if alike else counterpart(run, [*series])
        except FoldwiseError as error:
            unread[run.run_id] = message_of(error)
            return None, None

    found = for_each(compared, asking)
    for rules, run in filter(None, (other for _, other in found)):
        series[rules].earlier.append(run)
    return History(
        [run for run, (same, _) in zip(asking, found, strict=True) if same],
        [run for run, (same, _) in zip(asking, found, strict=True) if same is False],
        [own for own in series.values() if own.earlier],
        dict(sorted(unread.items())),
        reframed=next(filter(None, (result.data.asks_unlike(r.data) for r in reversed(every))), ()),
        other_targets=len(stored) - len(every),
        trials=[run.run_id for run in with_trials if run.trial],
    )
