"""Each model's score, and how it moves when rows are resampled alike in every run."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from evalcore.analysis.row_tables import context_in
from evalcore.core.arrays import Array, digest
from evalcore.core.dataset import Dataset, Roles
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say
from evalcore.core.predictions import BASELINE, PRICES, Predictions, taken
from evalcore.core.splits import Split
from evalcore.formats.result import Result
from evalcore.formats.scores import Score
from evalcore.history.comparing.choosing import Yardstick, describes
from evalcore.history.comparing.rows import Rows
from evalcore.history.stored_run import StoredRun
from evalcore.metrics.metric import Metric
from evalcore.metrics.sample import Sample, mean_of_defined
from evalcore.metrics.scoring import defined, in_blocks, measure, score_splits
from evalcore.statistics.estimates import Estimate, estimate
from evalcore.statistics.held_out import HeldOutSet, SplitPredictions, corrected_se
from evalcore.statistics.intervals import to_score
from evalcore.store.references import score_of
from evalcore.verdict.void import void

# Units are dealt into buckets by their hash, so runs agree on each one's weight without a list of
# all their rows.
_BUCKETS = 4_099
_SKETCH = 1_000  # the lowest hashes of two runs tell how many units they share


@dataclass(frozen=True, eq=False)
class Entry:
    run: Result
    model: str
    score: Score  # with no value, it is left out, and has the reason
    rescored: bool = False
    noise: Array | None = None  # the score's move under each resample
    units: Array = field(default_factory=lambda: np.empty(0))
    freedom: float = math.inf
    fingerprint: str | None = None  # of its predictions
    folds: str | None = None  # a fingerprint of its splits, where it has several
    by_split: Array | None = None  # scaled so that their spread is the corrected t's error
    unpaired: Message | None = None  # why it has no noise


class Scorer:
    """It holds one run's predictions at a time."""

    def __init__(self, yardstick: Yardstick, draws: int) -> None:
        self._yardstick, self._noises = yardstick, dict[str, Array]()
        self._weights = np.random.default_rng(0).poisson(size=(draws, _BUCKETS)).astype(np.uint8)

    def entries(self, run: StoredRun, rows: Rows | None) -> Iterator[Entry]:
        result, name, tables, unread = run.result, self._yardstick.name, None, None
        is_alike = result.metric_info.get(name) == self._yardstick.info
        try:
            tables = self._tables(run, is_alike)
        except InputError as error:
            unread = error.message
        for model in (model for model in result.models if model != BASELINE):
            voided = void(result, model)
            if voided or result.models[model].status == "failed":
                fault = voided.message if voided else say("It failed.")
                yield Entry(result, model, Score(value=None, reason=fault))
                continue
            stored, why = score_of(result, model, name) if is_alike else None, unread
            try:
                if tables and rows:
                    lines = tables[0][tables[0]["model"] == model]
                    yield self._entry(_Held(run, lines, tables[1]), model, rows, stored)
                    continue
            except InputError as error:
                why = error.message
            why = why or say("Its stored predictions cannot be read.")
            if stored and (rows is None or rows.is_whole):
                yield Entry(result, model, stored, unpaired=why)
            else:
                yield Entry(result, model, Score(value=None, reason=why))

    def _tables(self, run: StoredRun, is_alike: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
        target, metric = run.target, self._yardstick.metric
        if not metric:
            raise InputError(
                say(
                    "The metric's own code is needed to score it again. Name the metric in "
                    "--metric, with that code where the run had it."
                )
            )
        if run.result.method.name == "bootstrap" and not is_alike:
            raise InputError(say("A bootstrap's estimate cannot be made from stored predictions."))
        keys = run.row_keys(lines := run.tested())
        sets = lines["split"].nunique() // run.result.method.repeats
        if not is_alike and self._yardstick.info.test_sets not in (None, sets):
            raise InputError(
                say("It has another number of test sets, so their top rows are not comparable.")
            )
        context = set(context_in(keys))
        if not is_alike and (
            (target, context) != (self._yardstick.run.target, self._context)
            or (metric.prices and PRICES in context)
        ):
            raise InputError(say("Its run did not store all that this metric needs."))
        return lines, keys

    @cached_property
    def _context(self) -> set[str]:
        run = self._yardstick.run
        return set(context_in(run.row_keys(run.tested(run.result.focus))))

    def _entry(self, held: "_Held", model: str, rows: Rows, stored: Score | None) -> Entry:
        metric, result = self._yardstick.metric, held.run.result
        assert metric
        whole = held.whole
        if (
            why := metric.lacks(whole)
            or metric.unsuited_target(whole.target)
            or metric.unsuited(whole.truth)
        ):
            raise InputError(say("It has no such score: {why}.", why=why))
        # A bootstrap keeps its .632+ estimate, and its predictions only tell how that would move.
        if is_fixed := result.method.name == "bootstrap":
            if not stored:
                raise InputError(say("It has no such score: {why}.", why=metric.undefined))
        else:
            held.check(model, metric.name)
        held_out = held.on(rows, model)
        parts, pooled = held_out.models[model].parts, held_out.models[model].pooled
        by_splits = 1 < len(parts) < len(pooled) / 2 and not held_out.blocks
        scored = score_splits([metric], parts, held_out.repeats, spread=by_splits)
        if (value := defined(scored.values[0])) is None:
            raise InputError(say("It has no such score: {why}.", why=metric.undefined))
        units = rows.units[pooled.rows]
        if blocks := held_out.blocks:  # runs whose blocks have the same rows resample them alike
            sums = np.bincount(blocks.of_prediction, units % 2**31).astype(units.dtype)
            units = sums[blocks.of_prediction]
        folds = digest(units, [*map(len, parts)]) if parts[1:] else None
        own = digest(folds, units, pooled.truth, *pooled.outputs.values(), *pooled.context.values())
        if own not in self._noises:
            if blocks:
                drawn = self._of_blocks(blocks.replicates([metric], pooled)[0], sums)
            else:  # as the score itself is made: a rank metric is a mean over splits
                sets = parts if metric.shape == "rank" else [pooled]
                each = [self._drawn(metric, p, rows.units[p.rows]) for p in sets]
                drawn = mean_of_defined(np.transpose(each))
            self._noises[own] = _noise(drawn, held_out)
        noise = self._noises[own]
        counted = metric.effective_rows(Sample(pooled, held_out.once[None]))
        freedom = max(1, min(len(noise), held_out.units, max(3, counted)) - 1)
        freedom = blocks.freedom if blocks else freedom
        if not (stored and rows.is_whole and (is_fixed or _is_close(value, stored))):
            se = float(np.nanstd(noise, ddof=1)) if np.isfinite(noise).sum() > 1 else np.nan
            found = Estimate(metric, value, noise, None, se, freedom, counted)
            found = estimate(held_out, model, [metric])[metric.name] if blocks else found
            score = to_score(held_out, model, found)
        else:
            score = stored
        sketch = np.unique(units)[:_SKETCH]
        by_split = scored.splits[0] * held.error_per_spread if by_splits else None
        moves = noise, sketch, freedom, own, folds, by_split
        return Entry(result, model, score, score is not stored, *moves)

    def _of_blocks(self, pseudo_values: Array, units: Array) -> Array:
        """To first order, as resamples of so few would overstate the jackknife's error."""
        extra = self._weights[:, (units % _BUCKETS).astype(int)] - 1.0
        return extra @ (pseudo_values - pseudo_values.mean()) / len(units)

    def _drawn(self, metric: Metric, predictions: Predictions, units: Array) -> Array:
        buckets = (units % _BUCKETS).astype(int)
        blocks = in_blocks(len(self._weights), len(buckets))
        draws = (self._weights[np.ix_(block, buckets)].astype(float) for block in blocks)
        return measure([metric], predictions, draws)[0]


def _noise(drawn: Array, held_out: HeldOutSet) -> Array:
    if np.isfinite(drawn).mean() < 0.5:
        return np.full(len(drawn), np.nan)
    few = math.sqrt(held_out.units / max(1, held_out.units - 1))
    widening = held_out.blocks.widening if held_out.blocks else held_out.overlap
    return widening * few * (drawn - np.nanmean(drawn))


class _Held:
    """One model's stored predictions."""

    def __init__(self, run: StoredRun, lines: pd.DataFrame, keys: pd.DataFrame) -> None:
        self.run, self.whole = run, run.predictions(lines, keys)
        self._split_of = pd.factorize(lines["split"])[0]
        splits = self._split_of.max(initial=-1) + 1
        self._repeats = np.arange(splits) * run.result.method.repeats // max(1, splits)

    @property
    def error_per_spread(self) -> float:
        tested = len(self.whole) / len(self._repeats)
        trained = max(1, self.run.result.data.rows - tested)
        return corrected_se(1, len(self._repeats), tested / trained)

    def check(self, model: str, name: str) -> None:
        """What was read must give a score that the run stored, or no new one can be trusted."""
        result = self.run.result
        for each in (name, *result.metric_info):
            metric, stored = self.run.metrics.get(each), score_of(result, model, each)
            if metric and stored and describes(result.metric_info[each], metric):
                parts, repeats = self._parts(self.whole, self._split_of)
                if _is_close(score_splits([metric], parts, repeats).values[0], stored):
                    return
                break
        raise InputError(say("Its stored predictions do not give the scores that its run stored."))

    def on(self, rows: Rows, model: str) -> HeldOutSet:
        """With as much of a Dataset as an interval needs. Its rows are positions in `rows`."""
        kept = np.isin(self.whole.rows, rows.places)
        own = self.whole.take(kept)
        own = replace(own, rows=np.searchsorted(rows.places, own.rows))
        first = own.firsts
        if len(first) < len(rows.places):
            raise InputError(say("Its stored predictions cannot be read."))
        roles = Roles(groups=rows.units if pd.Index(rows.units).has_duplicates else None)
        known = rows.places, "", taken(own.context, first), roles
        dataset = Dataset(own.target, own.truth[first], pd.DataFrame(), {}, *known)
        parts, repeats = self._parts(own, self._split_of[kept])
        splits = [Split(p.rows, 0, repeat) for p, repeat in zip(parts, repeats, strict=True)]
        return HeldOutSet(dataset, "rows", splits, {model: SplitPredictions(parts)}, seed=0)

    def _parts(self, own: Predictions, split_of: Array) -> tuple[list[Predictions], list[int]]:
        splits, starts = np.unique(split_of, return_index=True)
        parts = [own.take(part) for part in np.split(np.arange(len(own)), starts[1:])]
        return parts, self._repeats[splits].tolist()


def _is_close(value: float, stored: Score) -> bool:
    return math.isclose(value, stored.value or 0, rel_tol=1e-6, abs_tol=1e-12)
