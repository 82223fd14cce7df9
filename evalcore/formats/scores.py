"""What `result.json` holds of each model, and of each pair."""

from typing import Any, Literal

from evalcore.core.messages import Message, verbatim
from evalcore.core.seam.declaring import joined_by_kinds
from evalcore.formats.base import Interval, Stored


class Score(Stored):
    value: float | None
    low: float | None = None
    high: float | None = None
    train: float | None = None
    reason: Message | None = None  # why the value or the interval is missing, or a caveat on them
    se: float | None = None
    exact: bool = False  # any rows would give it, so it has no interval
    validation: float | None = None  # with a final test: the score that models were chosen on
    oob: float | None = None  # bootstrap only, as is the next
    e632: float | None = None
    best_split: float | None = None  # exhaustive only; optimistic
    next_low: float | None = None  # time series only: where the next period's score should lie
    next_high: float | None = None


class ClassScores(Stored):
    support: int
    tp: int
    fp: int
    fn: int
    tn: int
    precision: float | None
    recall: float | None
    f1: float | None
    fpr: float | None
    roc_auc: float | None


class SplitChoice(Stored):
    """What tuning chose inside one split."""

    split: int
    params: dict[str, Any]
    threshold: float | dict[str, float] | None
    rounds: int | None = None  # at which early stopping ended


class Calibration(Stored):
    """Of the positive class's probability; with more classes, of the likeliest one's."""

    slope: Interval  # these two are of one logistic fit on the log-odds
    intercept: Interval
    in_the_large: Interval  # the intercept, with the slope held at 1
    observed_over_expected: Interval


@joined_by_kinds("stored", "ModelResult")
class ModelResult(Stored):
    status: Literal["ok", "failed"]
    error: Message | None = None  # with the status ok, it is of the refit for `save_model`
    estimator: Message = verbatim("")
    preprocess: Literal["scaled", "unscaled", "none", "raw"] | None = None
    given: Message | None = None  # the same in words, with any columns that differ from the run's
    features: list[str] | None = None  # its columns, where they are not `data.features`
    fit: Literal["underfit", "good", "overfit"] | None = None  # None without training scores
    fit_evidence: Message | None = None  # with what to change
    confusion: list[list[int]] | None = None  # summed over every held-out prediction
    per_class: dict[str, ClassScores] = {}
    metrics: dict[str, Score] = {}
    answered: float = 1.0  # the share of tested rows with a prediction of its own
    attempted: float | None = None  # that share, where leaving out some rows is itself an answer
    where_answered: dict[str, Interval] = {}  # its scores on those rows, where it skipped some
    threshold: float | None = None  # the one to deploy
    thresholds: dict[str, float] = {}  # in its place, where each column of scores has its own
    calibration: Calibration | None = None
    tuning: list[SplitChoice] = []
    members: dict[str, float] = {}  # of a blend, with the weights that it is saved with
    seconds: float = 0.0  # of fitting and predicting, over the splits


class Comparison(Stored):
    """`a` minus `b` on the ranking metric, where `a` stands higher on the leaderboard."""

    a: str
    b: str
    difference: float | None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    p_adjusted: float | None = None
    test: str
    se: float | None = None
    freedom: float | None = None  # of the t distribution; None for the normal one
    margin: float | None = None
    p_negligible: float | None = None  # that the difference is within the margin
    reason: Message | None = None
