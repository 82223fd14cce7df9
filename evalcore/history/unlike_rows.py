"""Nights on which a score holds up only because of the rows. A gate cannot check those."""

from collections.abc import Iterator
from math import inf
from statistics import median_low

from evalcore.analysis.experiment import Experiment
from evalcore.core.messages import Message, say
from evalcore.core.predictions import BASELINE
from evalcore.core.seam.examining import Examining
from evalcore.core.wording import n_rows, number
from evalcore.formats.result import Result
from evalcore.formats.scores import Score
from evalcore.history.earlier import History
from evalcore.history.gate_checks import GateCheck
from evalcore.history.sureness import change_since
from evalcore.metrics.metric import Metric
from evalcore.spec.gates import ANCHOR_RUNS, Gate
from evalcore.statistics.gaps import FEWEST_ROWS
from evalcore.store.references import DropCheck, measured_alike, score_of

FAR = 0.25  # of the baseline's way to a perfect score, or of the extent
_ALL_BUT_GONE = 0.1
_FEWEST_TO_SHOW = 50  # rows, where far more are usual
_REMEDY = say("Check the table. If it is right, start the history afresh with a new `name`.")


def unlike_rows(
    gate: Gate, history: History, result: Result, experiment: Experiment, model: str
) -> Iterator[GateCheck]:
    check, kind = DropCheck(gate, result), experiment.dataset.target.kind
    metric = experiment.measures.named(check.metric)
    limit = limit_of(gate, metric)
    if gate.segment or metric.neutral or (limit is None and gate.max_drop is None):
        return
    own, guess = (score_of(result, name, metric.name) for name in (model, BASELINE))
    # On such a metric, a guess can be perfect on any rows, or flip from one night to the next.
    lucky = kind.scoring.guess_proof(metric)
    if guess and guess.value == metric.perfect and not (lucky or experiment.dataset.own_baseline):
        yield GateCheck(False, say("these rows cannot tell, as even the baseline is perfect"))
        return
    runs, references, why = history.runs, check.references(history.runs), None
    # Where no run has passed, a broken table must not be what turns the gate green.
    if runs and guess and (metric.name == result.metric or not lucky):
        why = _easier(check, (references or runs[:1])[-1], experiment, max(_ends(guess, metric)))
    if not why and (gate.max_drop is not None or _worst(own, metric) < metric.sign * (limit or 0)):
        why = _cut_short(check, history, metric, model)
        if references and not why:
            why = next(_losses(references[-1], result, kind.examining), None)
    if why:
        yield GateCheck(False, why, note=_REMEDY)


def limit_of(gate: Gate, metric: Metric) -> float | None:
    """The one that a worse score would break."""
    return gate.min if metric.higher_is_better else gate.max


def _ends(score: Score, metric: Metric) -> list[float]:
    """Signed, so that more is better."""
    return [metric.sign * end for end in (score.low, score.value, score.high) if end is not None]


def _worst(score: Score | None, metric: Metric) -> float:
    """That its interval allows; signed likewise."""
    return min(_ends(score, metric)) if score and score.low is not None else -inf


def _cut_short(check: DropCheck, history: History, metric: Metric, model: str) -> Message | None:
    """Far fewer rows than usual must show that the model has not sunk to the baseline's level.

    Runs of any split count, as too few rows can themselves change what is found.
    """
    result = check.result
    every = sorted((*history.runs, *history.split_otherwise), key=lambda run: run.run_id)
    if not (runs := check.references(every) or every[:1]):
        return None
    # Like the references, so that neither one odd night nor a run of them sets what is usual.
    sizes = [run.data.rows for run in runs]
    usual = max(median_low(sizes[:ANCHOR_RUNS]), median_low(sizes[-ANCHOR_RUNS:]))
    if result.data.rows >= _ALL_BUT_GONE * usual:
        return None
    last = next(run for run in reversed(runs) if run.data.rows >= usual)
    then = check.in_use(last)
    before, guess = (score_of(last, name, metric.name) for name in (then, BASELINE))
    now = score_of(result, then if then in result.models else model, metric.name)
    if before and before.value is not None and result.data.rows >= _FEWEST_TO_SHOW:
        lead = abs(before.value - (guess.value or 0)) if guess else 0
        allowed = max(lead, check.gate.max_drop or 0)
        if _worst(now, metric) >= metric.sign * before.value - allowed:
            return None
    return say(
        "with only {rows}, where {usual:,} are usual, a large fall cannot be ruled out",
        rows=n_rows(result.data.rows),
        usual=usual,
    )


def _easier(check: DropCheck, last: Result, experiment: Experiment, reach: float) -> Message | None:
    """The baseline knows nothing, so when its score leaps, the rows have become easier."""
    result, metric = check.result, experiment.measures.named(check.metric)
    alike = (last.metric, last.method.baseline) == (result.metric, result.method.baseline)
    limit = limit_of(check.gate, metric)
    if not (alike and measured_alike(last, result, metric.name)):
        return None
    if not score_of(last, BASELINE, metric.name):
        return None
    sign, bars = metric.sign, [] if limit is None else [metric.sign * limit]
    before = score_of(last, check.in_use(last), metric.name)
    is_reference = last.gates_passed or last.run_id == check.gate.reference
    if before and is_reference and check.gate.max_drop is not None:
        bars.append(sign * (before.value or 0) - check.gate.max_drop)
    change = change_since([last], BASELINE, result, experiment, BASELINE, metric.name)
    sure_rise = min(sign * (change.low or 0), sign * (change.high or 0))
    leapt = sure_rise > FAR * abs(metric.perfect - change.before)
    if not (leapt and any(sign * change.before < bar <= reach for bar in bars)):
        return None
    return say(
        "these rows are so easy that the baseline could pass too, with {now} against its {before} "
        "in run {run}",
        now=number(change.now),
        before=number(change.before),
        run=last.run_id,
    )


def _losses(last: Result, result: Result, kind: Examining) -> Iterator[Message]:
    def told(what: Message, before: int, now: int) -> Message:
        return say(
            "the {things} fell from {before:,} in run {run} to {now:,}, so the scores cannot be "
            "compared",
            things=what,
            before=before,
            now=now,
            run=last.run_id,
        )

    then, now = kind.counts(last.data), kind.counts(result.data)
    renamed = max((now[what] for what in now.keys() - then.keys()), default=0)
    for what, count in then.items():
        expected = count * min(1, result.data.rows / last.data.rows)
        if expected >= FEWEST_ROWS and now.get(what, renamed) < _ALL_BUT_GONE * expected:
            yield told(what, count, now.get(what, 0))
    then, now = kind.extent(last), kind.extent(result)
    for what in then:
        if now[what] < (1 - FAR) * then[what]:
            yield told(what, then[what], now[what])
