"""Each level's scores, and the gaps between levels."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from evalcore.analysis.bands import bands
from evalcore.core.messages import Message, say
from evalcore.core.seam.problem import Problem
from evalcore.core.wording import number, sentences
from evalcore.formats.base import Interval
from evalcore.formats.breakdowns import Gap, Segment
from evalcore.metrics.metric import Metric
from evalcore.metrics.sample import Sample
from evalcore.statistics.gaps import FEWEST_COUNTED, FEWEST_ROWS, sureness
from evalcore.statistics.held_out import HeldOutSet
from evalcore.statistics.intervals import intervals_of


def score_segments(held_out: HeldOutSet, metrics: Sequence[Metric]) -> list[Segment]:
    segments, tested = [], np.isin(np.arange(len(held_out.dataset)), held_out.rows)
    for column, values in held_out.dataset.roles.segments.items():
        codes, levels = bands(values)
        for code in sorted(np.unique(codes[tested]), key=lambda code: code == 0):  # missing last
            own, rows = held_out.among(codes == code), int((codes[tested] == code).sum())
            models = {name: intervals_of(own, name, metrics) for name in own.models}
            few = {name: _too_few(own, name, metrics, models[name], rows) for name in models}
            few = {name: names for name, names in few.items() if names}
            segments.append(
                Segment(column=column, level=levels[code], rows=rows, models=models, too_few=few)
            )
    return segments


def _too_few(
    held_out: HeldOutSet,
    model: str,
    metrics: Sequence[Metric],
    scores: dict[str, Interval],
    rows: int,
) -> list[str]:
    sample = Sample(held_out.models[model].pooled, held_out.once[None])

    def counted(metric: Metric) -> float:
        """A count that falls with each mistake, as F1's does, must not excuse a level."""
        return max(each.effective_rows(sample) for each in (metric, metric.also_rests_on) if each)

    return [
        metric.name
        for metric in metrics
        if scores[metric.name].value is not None
        if rows < FEWEST_ROWS or counted(metric) < FEWEST_COUNTED - 1e-6
    ]


def ranked_levels(
    segments: Sequence[Segment], column: str, model: str, metric: str
) -> dict[Message, Interval]:
    """Those with rows enough to be compared, from the lowest value up."""
    found = {
        segment.level: score
        for segment in segments
        if segment.column == column and metric not in segment.too_few.get(model, ())
        if (score := segment.models[model][metric]).value is not None
    }
    return dict(sorted(found.items(), key=lambda item: item[1].value or 0))


def find_gaps(segments: Sequence[Segment], model: str, ranking: str, kind: Problem) -> list[Gap]:
    """For each column and metric: the largest gap, and whether any is beyond noise."""
    tables = {
        (column, metric): ranked_levels(segments, column, model, metric)
        for column in dict.fromkeys(segment.column for segment in segments)
        for metric in dict.fromkeys((ranking, *kind.scoring.featured.between_segments))
    }
    looked_at = sum(len(levels) * (len(levels) - 1) // 2 for levels in tables.values())
    gaps = []
    for (column, metric), levels in tables.items():
        pairs = {
            (a, b): sureness(levels[a], levels[b], looked_at) for a, b in combinations(levels, 2)
        }
        if not pairs:
            continue
        lower, *_, higher = levels
        surest = max(pairs, key=pairs.__getitem__)
        sure = next(([*pair] for pair in ((lower, higher), surest) if pairs[pair] > 1), [])
        size = (levels[higher].value or 0) - (levels[lower].value or 0)
        about = {"column": column, "model": model, "metric": metric}
        gap = Gap(**about, lower=lower, higher=higher, gap=size, beyond_noise=bool(sure), sure=sure)
        gaps.append((pairs[surest], gap))
    return [gap for _, gap in sorted(gaps, key=lambda found: -found[0])]


def gap_in_words(gap: Gap, segments: Sequence[Segment], label: Message) -> Message:
    levels = ranked_levels(segments, gap.column, gap.model, gap.metric)
    sure = say("That gap is beyond noise.") if gap.beyond_noise else None
    if gap.sure not in ([], [gap.lower, gap.higher]):
        low, high = (number(levels[level].value) for level in gap.sure)
        sure = say(
            "That gap may be noise, but that between {low} for '{lower}' and {high} for "
            "'{higher}' is beyond noise.",
            low=low,
            lower=gap.sure[0],
            high=high,
            higher=gap.sure[1],
        )
    largest = say(
        "By '{column}', the {metric} of {model} is {low} for '{lower}' and {high} for '{higher}'.",
        column=gap.column,
        metric=label,
        model=gap.model,
        low=number(levels[gap.lower].value),
        lower=gap.lower,
        high=number(levels[gap.higher].value),
        higher=gap.higher,
    )
    return sentences(largest, sure or say("But no gap is beyond noise."))
