"""The metrics of several labels. A macro score is the mean over the labels that some row has."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say
from evalcore.core.predictions import PROBABILITIES, SCORES
from evalcore.core.wording import clauses, quoted
from evalcore.metrics.metric import Metric, by_name
from evalcore.metrics.sample import Sample, mean_of_defined, ratio
from evalcore.problems.multilabel.sums import Sums, Tally, of_sums

Rate = Callable[[Tally], Array]  # with a column for each label

_NO_LABELS = say("no held-out row has any label")


def precision(t: Tally) -> Array:
    return ratio(t.tp, t.tp + t.fp)


def recall(t: Tally) -> Array:
    return ratio(t.tp, t.support)


def f1(t: Tally) -> Array:
    return ratio(2 * t.tp, 2 * t.tp + t.fp + t.fn)


def _macro(rate: Rate, t: Tally) -> Array:
    """To leave out a label that is never predicted would reward ignoring it, so it counts as 0."""
    return mean_of_defined(np.where(t.support > 0, np.nan_to_num(rate(t)), np.nan))


def _micro(rate: Rate, t: Tally) -> Array:
    return rate(t.pooled)[:, 0]


# These need only the counts, so their thresholds can be tuned without going over the rows again.
OF_TALLIES: dict[str, Callable[[Tally], Array]] = {
    **{rate.__name__: partial(_macro, rate) for rate in (precision, recall, f1)},
    **{f"{rate.__name__}_micro": partial(_micro, rate) for rate in (precision, recall, f1)},
    "f1_weighted": lambda t: ratio(np.nansum(f1(t) * t.support, axis=1), t.support.sum(axis=1)),
    "balanced_accuracy": lambda t: mean_of_defined((recall(t) + ratio(t.tn, t.tn + t.fp)) / 2),
    "hamming_loss": lambda t: ratio((t.fp + t.fn).sum(axis=1), np.sum(t, axis=(0, 2))),
}


def _tallied(name: str, s: Sums) -> Array:
    return OF_TALLIES[name](s.tally)


def _subset_accuracy(s: Sums) -> Array:
    return s.mean(1.0 * (s.truth == s.called).all(axis=1))


def _f1_of_rows(s: Sums) -> Array:
    both, either = (s.truth & s.called).sum(axis=1), (s.truth + s.called).sum(axis=1)
    return s.mean(2 * both / np.maximum(either, 1))


def _jaccard_of_rows(s: Sums) -> Array:
    both, either = (s.truth & s.called).sum(axis=1), (s.truth | s.called).sum(axis=1)
    return s.mean(both / np.maximum(either, 1))


def _mean_ranked(name: str, s: Sums) -> Array:
    return mean_of_defined(getattr(s.each_ranked, name))


def _pooled_ranked(name: str, s: Sums) -> Array:
    return getattr(s.all_ranked, name)


def _lrap(s: Sums) -> Array:
    (of_all, of_true), true = s.ranks_in_row, s.truth.sum(axis=1)
    return s.mean(np.nan_to_num(ratio((of_true / np.maximum(of_all, 1)).sum(axis=1), true), nan=1))


def wrongly_ordered(s: Sums) -> Array:
    """For each row, the share of its pairs of a true and a false label. A tie is wrong."""
    (of_all, of_true), true = s.ranks_in_row, s.truth.sum(axis=1)
    return np.nan_to_num(ratio((of_all - of_true).sum(axis=1), true * (s.truth.shape[1] - true)))


def _ranking_loss(s: Sums) -> Array:
    return s.mean(wrongly_ordered(s))


def _coverage_error(s: Sums) -> Array:
    return s.mean(s.ranks_in_row[0].max(axis=1))


def _log_loss(s: Sums) -> Array:
    given = np.where(s.truth, s.scores, 1 - s.scores)
    return s.mean(-np.log(np.clip(given, np.finfo(float).eps, 1)).mean(axis=1))


def _brier(s: Sums) -> Array:
    return s.mean(((s.scores - s.truth) ** 2).mean(axis=1))


def _worth(counts: Array) -> Array:
    """The rows that a mean over labels is worth: rare labels make it noisy."""
    return ratio((counts > 0).sum(axis=1) ** 2, np.nansum(ratio(np.ones(1), counts), axis=1))


def _macro_rows(s: Sums) -> Array:
    return _worth(s.support)


def _two_sided_rows(s: Sums) -> Array:
    return _worth(2 * np.minimum(s.support, s.others))


def _true_cells(s: Sums) -> Array:
    return s.support.sum(axis=1)


def _called_cells(s: Sums) -> Array:
    return (s.tally.tp + s.tally.fp).sum(axis=1)


def _flagged_or_true_cells(s: Sums) -> Array:
    return (s.support + s.tally.fp).sum(axis=1)


def _all_cells(sample: Sample) -> Array:
    return sample.total * sample.truth.shape[1]


def _named(sample: Sample, mask: Array | np.bool_) -> Message | None:
    return quoted(np.array(sample.predictions.target.classes)[mask]) if mask.any() else None


def _left_out(sample: Sample) -> Message | None:
    if (constant := sample.truth.all(axis=0) | ~sample.truth.any(axis=0)).all():
        return say("each label is on every tested row, or on none")
    names = _named(sample, constant)
    return names and say("leaves out {labels}, which no tested row has, or all do", labels=names)


def _left_out_or_zero(s: Sums) -> Message | None:
    if not (had := s.truth.any(axis=0)).any():
        return _NO_LABELS
    absent, ignored = _named(s, ~had), _named(s, had & ~s.called.any(axis=0))
    # Of a model that flags nothing, the 0 says all.
    ignored = ignored if s.called.any() else None
    return (
        clauses(
            absent and say("leaves out {labels}, which no tested row has", labels=absent),
            ignored and say("counts {labels} as 0, which it never predicts", labels=ignored),
        )
        or None
    )


def _in_few_splits(sample: Sample, splits: int) -> Message | None:
    counts = sample.truth.sum(axis=0)
    names = _named(sample, (counts > 0) & (counts < splits))
    return names and say("has {labels} only in the splits that test any", labels=names)


def _reads_high(sample: Sample, splits: int) -> Message | None:
    counts = sample.truth.sum(axis=0)
    few = ((counts > 0) & (counts < 10 * splits)).any()
    high = say("splits with few rows of a label make it read high") if few else None
    return clauses(high, _in_few_splits(sample, splits)) or None


def _of_predicted_labels() -> Iterator[Metric]:
    def tallied(name: str, label: Message, rows: Callable[[Sums], Array]) -> partial[Metric]:
        compute = of_sums(partial(_tallied, name))
        return partial(Metric, name, label, compute, counted_rows=of_sums(rows))

    rates = (
        ("f1", say("F1"), say("a balance of finding the labels and flagging few others")),
        ("precision", say("precision"), say("the share of predicted labels that are true")),
        ("recall", say("recall"), say("the share of true labels that it finds")),
    )
    cells = _flagged_or_true_cells, _called_cells, _true_cells
    for (name, label, meaning), counted in zip(rates, cells, strict=True):
        yield tallied(name, label, _macro_rows)(
            meaning=meaning,
            qualifier=say("macro"),
            undefined=_NO_LABELS,
            caveat=of_sums(_left_out_or_zero),
        )
        undefined = say("no label was predicted") if name == "precision" else _NO_LABELS
        micro = tallied(f"{name}_micro", say("{metric} (micro)", metric=label), counted)
        yield micro(meaning=meaning, undefined=undefined)
    weighted = say("{metric} (weighted)", metric=say("F1"))
    yield tallied("f1_weighted", weighted, _true_cells)(meaning=rates[0][2], undefined=_NO_LABELS)
    yield tallied("balanced_accuracy", say("balanced accuracy"), _two_sided_rows)(
        meaning=say("the share right, with the rows that have a label and the rest counted alike"),
        qualifier=say("macro"),
        undefined=_NO_LABELS,
        caveat=_left_out,
    )
    yield tallied("hamming_loss", say("Hamming loss"), _all_cells)(
        higher_is_better=False, meaning=say("the share of its yes or no answers that are wrong")
    )
    yield Metric(
        "subset_accuracy",
        say("exact matches"),
        of_sums(_subset_accuracy),
        meaning=say("the share of rows on which it gets every label right"),
        binomial=True,
    )
    overlap = partial(
        Metric,
        meaning=say("how far a row's predicted labels overlap with its true ones"),
        counted_rows=_all_cells,
    )
    yield overlap("f1_samples", say("F1 (by row)"), of_sums(_f1_of_rows))
    yield overlap("jaccard_samples", say("Jaccard (by row)"), of_sums(_jaccard_of_rows))


def _of_each_labels_scores() -> Iterator[Metric]:
    ranking = partial(
        Metric,
        needs=(SCORES,),
        shape="rank",
        undefined=say("no split holds out rows with and without a label together; k-fold gives it"),
        undefined_unsplit=say("no label is on some of these rows and absent from others"),
    )
    for name, label, meaning, rows in (
        (
            "roc_auc",
            say("AUC"),
            say("how often it ranks a row with a label above a row without it"),
            _two_sided_rows,
        ),
        (
            "average_precision",
            say("average precision"),
            say("how well it puts the rows with a label first"),
            _macro_rows,
        ),
    ):
        by_share = name != "roc_auc"  # it moves with the share of rows that have the label
        own = partial(ranking, meaning=meaning, steadied_by_strata=by_share)
        yield own(
            name,
            label,
            of_sums(partial(_mean_ranked, name)),
            qualifier=say("macro"),
            counted_rows=of_sums(rows),
            caveat=_left_out,
            caveat_of_splits=_reads_high if by_share else _in_few_splits,
        )
        yield own(
            f"{name}_micro",
            say("{metric} (micro)", metric=label),
            of_sums(partial(_pooled_ranked, name)),
            counted_rows=of_sums(_true_cells),
        )


def _of_each_rows_scores() -> Iterator[Metric]:
    in_row = partial(Metric, needs=(SCORES,), counted_rows=_all_cells)
    yield in_row(
        "lrap",
        say("LRAP"),
        of_sums(_lrap),
        meaning=say("how well it puts a row's true labels ahead of its other labels"),
    )
    yield in_row(
        "ranking_loss",
        say("ranking loss"),
        of_sums(_ranking_loss),
        higher_is_better=False,
        meaning=say("how often it fails to put a row's true label ahead of a false one"),
    )
    loss = partial(Metric, higher_is_better=False, shape="loss", needs=(PROBABILITIES,))
    yield loss(
        "coverage_error",
        say("coverage error"),
        of_sums(_coverage_error),
        needs=(SCORES,),
        bounds=(0.0, math.inf),
        meaning=say("how many of its top labels it takes to cover a row's true ones"),
    )
    yield loss(
        "log_loss",
        say("log loss"),
        of_sums(_log_loss),
        bounds=(0.0, math.inf),
        meaning=say("a penalty for wrong probabilities, so lower is better"),
    )
    yield loss(
        "brier",
        say("Brier score"),
        of_sums(_brier),
        meaning=say("the squared error of its probabilities, so lower is better"),
    )


METRICS = by_name(*_of_each_labels_scores(), *_of_each_rows_scores(), *_of_predicted_labels())
