"""`details.json`: the table behind each figure. Its size does not grow with the rows.

With `result.json`, this is all that a report is drawn from. Scores are on the ranking metric.
"""

from typing import Any, Literal

from evalcore.core.messages import Message
from evalcore.core.seam.declaring import joined_by_kinds
from evalcore.formats.base import Curve, Document, Scatter, Stored
from evalcore.formats.effects import Effect


class ThresholdTable(Stored):
    threshold: list[float]
    precision: list[float | None]
    recall: list[float]
    f1: list[float]
    fpr: list[float]
    cost: list[float] = []  # per row, with `costs`
    cost_of_nothing: float | None = None  # when no row is flagged


class LearningCurve(Stored):
    """x is the number of training rows."""

    train: Curve
    held_out: Curve
    splits: int  # how many of the splits it was measured on
    more_data: Literal["likely", "unlikely", "unknown"]
    text: Message


class ValidationCurve(Stored):
    parameter: str
    values: list[Message]  # in order; drawn evenly spaced
    train: list[float | None]
    held_out: list[float | None]
    spread: list[float | None]  # standard deviation of the held-out score across splits
    inner: bool  # scored on the inner folds of tuning


class BiasVariance(Stored):
    """Noise is counted in the bias. Under 0/1 loss the parts need not add up to the total."""

    loss: Literal["squared", "zero_one"]
    total: float
    bias: float
    variance: float


class Importance(Stored):
    """How much worse the held-out score gets when a column is shuffled."""

    column: str
    value: float
    low: float | None
    high: float | None


class RacedSetting(Stored):
    params: dict[str, Any]
    dropped: dict[int, int]  # after this many inner folds -> in this many splits
    finished: int
    chosen: int


class Race(Stored):
    tried: int
    settings: list[RacedSetting]  # those that went furthest first; at most 60


@joined_by_kinds("stored", "ModelDetails")
class ModelDetails(Stored):
    by_split: list[float] = []  # at most 200; empty where single splits mean nothing
    roc: dict[str, Curve] = {}  # class -> curve: the positive class, or each against the rest
    precision_recall: dict[str, Curve] = {}  # x is recall; keyed like `roc`
    calibration: Curve | None = None  # of the positive class, or of the top class's confidence
    thresholds: ThresholdTable | None = None
    gains: Curve | None = None  # the share of positives caught, by the share of rows flagged
    net_benefit: Curve | None = None  # by threshold, from 0
    confusion: list[list[float]] = []  # with weights: the shares of each true class
    predicted: Scatter | None = None  # x is the truth; at most 1,500 rows
    learning: LearningCurve | None = None
    validation: list[ValidationCurve] = []
    race: Race | None = None
    fitted: Curve | None = None  # over the one feature, fitted on all rows
    bias_variance: BiasVariance | None = None
    importance: list[Importance] = []  # the largest first; at most 25
    effects: list[Effect] = []  # in the same order; of at most 10 columns


class WorstRow(Stored):
    """Without `show_rows`, all but `row` is blank."""

    row: int  # position among the table's data rows, from 0
    id: str | None
    truth: str
    prediction: str
    miss: float | None  # the absolute error, or the probability given to the true class
    cells: dict[str, str]  # a few of the row's features
    score: float | None = None  # for the positive class, where scores are not probabilities


class Slice(Stored):
    column: str
    level: Message  # a category, or a band such as "18 to 25"
    rows: int
    value: float
    low: float | None
    high: float | None


class Slices(Stored):
    metric: str  # a key of Result.metric_info
    overall: float
    weakest: list[Slice]
    looked_at: int | None = None  # None where luck was not ruled out


class SplitShares(Stored):
    split: int
    part: Literal["validation", "test"]
    train_rows: int
    test_rows: int
    train: list[float]  # class shares in class order; for regression, the target's mean alone
    test: list[float]


class ColumnProfile(Stored):
    """Enough of a column's distribution to tell later whether it has shifted."""

    missing: float
    cuts: list[float] = []  # numeric: `shares` has the share of values at or below each cut
    levels: list[str] = []  # categorical: `shares` has the share of each common level
    shares: list[float] = []


class OverTime(Stored):
    """Means over consecutive stretches of the held-out rows; for two classes, positive shares."""

    times: list[str]
    actual: list[float]
    predicted: dict[str, list[float]]
    breaks: list[int] = []  # the points that follow a long time with no rows


@joined_by_kinds("stored", "Details")
class Details(Document):
    models: dict[str, ModelDetails] = {}
    focus: str | None = None  # the model that `worst` and `slices` describe
    feature: str | None = None  # regression on one numeric feature: its name and its points
    points: Scatter | None = None
    worst: list[WorstRow] = []
    slices: Slices | None = None
    shares: list[SplitShares] = []  # the first 30 splits, and the final test
    tested: list[int] = []  # the rows of each class that were held out at least once
    profile: dict[str, ColumnProfile] = {}
    over_time: OverTime | None = None
    show_rows: bool | None = None  # None where it was not asked, and such cells are held
