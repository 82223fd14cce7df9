"""The ranking, each model's gap to the best, and how far being picked flatters the best."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import special

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say
from evalcore.core.wording import sentences
from evalcore.formats.base import Interval
from evalcore.formats.result import MetricInfo, Result
from evalcore.history.comparing.choosing import chosen_runs, yardstick
from evalcore.history.comparing.rows import tested_rows
from evalcore.history.comparing.scoring import Entry, Scorer
from evalcore.history.comparing.settings import differences
from evalcore.history.sureness import freedom_of, standard_error
from evalcore.store.references import score_of

_CELLS = 6e7  # resamples times predictions, over all models, unless that leaves too few resamples
_DRAWS = (100, 1_000)
# Other folds change who trains on whom. Each row then acts twice: tested, and trained on.
_OTHER_FOLDS = math.sqrt(2)
_SHARED = 0.2  # of their units, for two runs to be called paired


@dataclass(frozen=True)
class Place:
    entry: Entry
    behind: Interval  # the best's lead; the intervals of all places hold together at 95%
    paired: bool

    @property
    def is_behind(self) -> bool:
        return (self.behind.low or 0) > 0


@dataclass(frozen=True)
class Ranking:
    metric: str
    info: MetricInfo
    runs: Sequence[Result]
    places: Sequence[Place]  # best first
    left_out: Sequence[Entry]
    corrected: float | None  # the best score, allowing for its having been picked
    shared_rows: int  # that all are scored on; 0 if each is scored on its own
    was_cut: bool  # whether some run tested more rows than those
    differences: Mapping[str, Mapping[str, Message | None]]  # by run id, then key
    labels: Mapping[str, str]  # by run id: the shortest that `compare` would take
    notes: Sequence[Message]


def rank_runs(given: Sequence[str], out: Path, metric: str | None = None) -> Ranking:
    runs, notes = chosen_runs(given, out)
    stick, results = yardstick(runs, metric), [run.result for run in runs]
    sign = 1 if stick.info.higher_is_better else -1

    def stored_best(run: Result) -> float:
        scores = filter(None, (score_of(run, model, stick.name) for model in run.models))
        return max((sign * (score.value or 0) for score in scores), default=-math.inf)

    rows, shared = tested_rows(runs, max(reversed(runs), key=lambda run: stored_best(run.result)))
    cells = sum(run.data.rows * run.method.repeats * len(run.models) for run in results)
    draws = int(np.clip(_CELLS / max(cells, 1), *_DRAWS))
    scorer = Scorer(stick, draws)
    entries = [e for run, own in zip(runs, rows, strict=True) for e in scorer.entries(run, own)]
    scored = [entry for entry in entries if entry.score.value is not None]
    if not scored:
        problem = say("No model of these runs has a sound {metric}.", metric=stick.info.label)
        raise InputError(sentences(problem, entries[0].score.reason if entries else None))
    # Rounded, so that the order of additions cannot decide a tie: the earlier run has it.
    scored.sort(key=lambda entry: -sign * float(f"{entry.score.value:.12g}"))
    noises = sign * _noises(scored, draws)
    merits = sign * np.array([entry.score.value for entry in scored], float)
    corrected, names = _corrected(merits, noises), Counter(run.name for run in results)
    return Ranking(
        stick.name,
        stick.info,
        results,
        _places(scored, merits, noises),
        [entry for entry in entries if entry.score.value is None],
        None if corrected is None else sign * corrected,
        shared,
        any(own and not own.is_whole for own in rows),
        differences(runs),
        {r.run_id: r.name if names[r.name] == 1 else f"{r.name}/{r.run_id}" for r in results},
        notes,
    )


def _noises(entries: Sequence[Entry], draws: int) -> Array:
    """entries x draws. One that cannot be paired moves alone, by its stored error."""
    random = np.random.default_rng(0)

    def noise(entry: Entry) -> Array:
        if entry.score.low is None:
            return np.full(draws, np.nan)
        if entry.noise is not None and np.nan_to_num(entry.noise).any():
            return entry.noise
        # A perfect score never moves, and is still unsure.
        alone = random.standard_normal(draws)
        return (alone - alone.mean()) / alone.std() * standard_error(entry.score)

    found = dict[object, Array]()
    return np.array([found.setdefault(e.fingerprint or e, noise(e)) for e in entries])


def _places(entries: Sequence[Entry], merits: Array, noises: Array) -> list[Place]:
    """Any might have been the best, so Bonferroni's allowance is for all pairs."""
    best, distinct = entries[0], len({entry.fingerprint or entry for entry in entries})
    tail = 0.025 / max(1, math.comb(distinct, 2))
    places = [Place(best, Interval(value=0.0), best.noise is not None)]
    for entry, merit, noise in zip(entries[1:], merits[1:], noises[1:], strict=True):
        gap, moves = max(0.0, float(merits[0] - merit)), noises[0] - noise
        shared = len(np.intersect1d(best.units, entry.units))
        paired = shared > _SHARED * min(len(best.units), len(entry.units))
        behind = Interval(value=gap)
        if len(moves := moves[np.isfinite(moves)]) > 1:
            freedom = min(
                freedom_of(e.run) if e.noise is None else e.freedom for e in (best, entry)
            )
            error = moves.std(ddof=1) * (_OTHER_FOLDS if entry.folds != best.folds else 1)
            error = np.fmax(error, _least_error(best, entry, paired))
            reach = -special.stdtrit(max(1, freedom), tail) * error
            behind = Interval(value=gap, low=gap - reach, high=gap + reach)
        places.append(Place(entry, behind, paired))
    return places


def _least_error(one: Entry, other: Entry, paired: bool) -> float:
    """Resampled rows take the fits as fixed, so a gap is no surer than the runs' own tests."""
    if not paired:
        return math.hypot(standard_error(one.score), standard_error(other.score))
    if one.folds != other.folds or one.by_split is None or other.by_split is None:
        return 0.0
    gaps = one.by_split - other.by_split
    return float(known.std(ddof=1)) if len(known := gaps[np.isfinite(gaps)]) > 1 else 0.0


def _corrected(merits: Array, noises: Array) -> float | None:
    """Tsamardinos's bootstrap: pick a winner on drawn rows, and score it on the others.

    To first order, the rows that a resample leaves out move a score as far the other way.
    """
    sound = np.isfinite(noises).sum(axis=1) > 0
    if not sound[0] or sound.sum() < 2:
        return None
    merits, noises = merits[sound], np.nan_to_num(noises[sound])
    winners = (merits[:, None] + noises).argmax(axis=0)
    elsewhere = merits[winners] - noises[winners, np.arange(len(winners))]
    return float(min(elsewhere.mean(), merits[0]))
