"""`result.json`. Stored runs must open for ever: add keys with defaults, and never change one."""

from typing import Any, Literal

from evalcore.core.choice import choice_of, focus_of
from evalcore.core.dataset import FeatureType
from evalcore.core.messages import Message, say, verbatim
from evalcore.core.notes import Finding, Repair, Unsettled
from evalcore.core.predictions import BASELINE
from evalcore.core.seam.declaring import joined_by_kinds
from evalcore.core.seam.registry import problem_named
from evalcore.formats.base import Document, Interval, Intervals, Stored
from evalcore.formats.effects import Effect
from evalcore.locale.languages import Language

FORMAT = 1
PIPELINE_FILE = "pipeline.pkl"
Decision = Literal["ship", "ship_with_doubts", "unproven", "ship_none", "no_score"]
Ingredient = Literal["data", "spec", "libraries", "model", "code", "split"]
# These findings qualify a choice. Any other serious one puts the scores themselves in doubt.
_QUALIFYING = (
    "few_groups",
    "no_better_than_baseline",
    "not_confirmed",
    "refit_failed",
    "failing_lately",
    "worse_lately",
)


@joined_by_kinds("stored", "DataSummary")
class DataSummary(Stored):
    source: str
    rows: int
    target: str
    problem: str
    classes: dict[str, int] = {}  # these three: filled by the kinds of problem that have them
    positive: str | None = None
    mean: float | None = None  # of a numeric target
    features: dict[str, FeatureType]
    dropped: dict[str, Message]
    decisions: list[Message]
    repairs: list[Repair]
    fingerprint: str
    weight: str | None = None
    group: str | None = None  # these two: the column that the splits respect, given or found
    time: str | None = None
    series: list[str] = []
    unsettled: list[Unsettled] = []
    asked: dict[str, str] = {}  # a kind's keys that are part of the question, such as a horizon

    @property
    def question(self) -> tuple[object, ...]:
        """Runs are comparable when they ask the same."""
        return self.target, self.problem, self.positive, self.weight, *sorted(self.asked.items())


class Inspection(Document):
    """What `inspect --json` prints."""

    data: DataSummary
    findings: list[Finding]


class MethodSummary(Stored):
    name: str  # never "auto"; "given" for predictions made elsewhere
    splits: int
    description: Message  # "stratified 10-fold cross-validation, repeated 5 times"
    reason: Message | None = None  # why `auto` chose it, and keys that it did not use
    skipped: int = 0  # splits that could not be trained; not counted in `splits`
    repeats: int = 1
    interval: Message  # how the intervals were made, in words
    final_test: bool = False  # models were chosen on validation rows; values are of the test rows
    fingerprint: str  # of the held-out rows, split by split, with their truth
    oob_share: float | None = None
    baseline: Message | None = None  # in words, where it is not a constant
    copies_together: bool = False  # the table has copies of rows, which were kept on one side


class MetricInfo(Stored):
    label: Message
    higher_is_better: bool
    prices: str | None = None  # of a false alarm and of a miss, for `cost` and `saving`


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


class Verdict(Stored):
    decision: Decision
    best: str | None  # None when no model has a score
    clear: bool
    recommended: str | None
    text: Message
    cited: list[int] = []  # places in `findings` of those whose first sentence is in the text
    beats_baseline: bool = False
    second_test: Message | None = None  # what showed that, where their paired test did not
    max_regret: float | None = None  # the most by which another model may beat `recommended`
    corrected: float | None = None  # the best score, allowing for its having been picked
    champion: str | None = None
    action: Literal["keep", "replace"] | None = None  # None where no model is shown to work


class GateResult(Stored):
    metric: str
    passed: bool
    message: Message
    model: str | None = None
    keys: str | None = None  # as the spec has them: "metric: recall, min: 0.8"
    unchecked: bool = False  # it passed only as there was no earlier run to compare with

    @property
    def outcome(self) -> Literal["failed", "unchecked", "passed"]:
        return "failed" if not self.passed else "unchecked" if self.unchecked else "passed"


class FitCounts(Stored):
    computed: int = 0
    reused: int = 0


class Provenance(Stored):
    created: str  # ISO 8601, with the offset
    seed: int
    versions: dict[str, str]
    spec_fingerprint: str
    command: str | None  # repeats the run; None for a frame, or for estimators given as objects
    fitted: dict[str, str] = {}  # a fingerprint of each fitted model's file
    logged: str | None = None  # a fingerprint of the predictions that the table holds
    code: str | None = None  # a fingerprint of the user's own model code
    cells: str | None = None  # a fingerprint of the table, whatever the spec makes of it
    commit: str | None = None  # these three: of the working folder, and None outside git
    branch: str | None = None
    edited: bool | None = None  # whether tracked files differed from the commit


class ColumnShift(Stored):
    column: Message  # its name, or "predictions of linear"
    distance: float  # 0 (alike) to 1 (disjoint)
    message: Message
    chance: float | None = None  # what sampling alone all but never passes, in any column
    p_value: float | None = None  # of this column alone
    rows: Message | None = None  # the rows that were compared with the reference, in words
    model: str | None = None  # whose predictions moved, where it is not a column

    @property
    def beyond_chance(self) -> bool:
        """Sure enough to fail a gate."""
        return self.distance > (self.chance or 0)

    @property
    def may_be_luck(self) -> bool:
        """With no p-value, there is only the gate's far stricter bound."""
        return not self.beyond_chance if self.p_value is None else self.p_value >= 0.05


class Period(Stored):
    period: Message
    rows: int
    labelled: int  # of those, the rows that `models` were scored on
    models: Intervals = {}
    estimated: Intervals = {}  # of the rows with no label: never a measurement


class Segment(Stored):
    column: str
    level: Message
    rows: int
    models: Intervals
    too_few: dict[str, list[str]] = {}  # model -> metrics that rest on too few rows to be ranked


class Third(Stored):
    """Of the held-out rows, by the size of a model's prediction."""

    name: Message
    rows: int
    coverage: Interval
    width: Interval


class Coverage(Stored):
    aim: float
    by_size: dict[str, list[Third]]  # for each model that has intervals, but the baseline


class Gap(Stored):
    """Between the lowest and the highest level of a column, as `max_gap` reads it."""

    column: str
    model: str
    metric: str
    lower: Message
    higher: Message
    gap: float
    beyond_noise: bool  # whether any two levels differ, allowing for how many were looked at
    sure: list[Message] = []  # then two that do, the lower first: these two, if they do


class ScoreChange(Stored):
    model: str
    before: float
    now: float
    low: float | None  # of now minus before
    high: float | None


class Changes(Stored):
    """What differs from the last comparable run that passed its gates, on the ranking metric."""

    run_id: str
    text: Message
    paired: bool  # on the rows that both runs tested
    changed: list[Ingredient]
    keys: list[str] = []  # the spec's keys that differ
    scores: list[ScoreChange]
    columns: list[ColumnShift]


class Alternative(Stored):
    """The same models, as they score if the spec has this setting too."""

    setting: dict[str, Any]
    method: Message  # in words
    models: Intervals
    copies_together: bool = False  # as in the run's own `method`


class Export(Stored):
    """The saved model as a pipeline that needs no foldwise."""

    file: str | None = None  # in the run's folder
    reason: Message | None = None  # why there is none
    read_csv: dict[str, Any] = {}  # the keywords that pandas needs for the run's file
    prepare: list[Message] = []  # a sentence for each column that it cannot take as written
    packages: list[str] = []  # that it needs, beyond scikit-learn and pandas


@joined_by_kinds("stored", "Result")
class Result(Document):
    format: int = FORMAT
    name: str
    run_id: str  # starts with the time in UTC, so ids sort in order
    run_dir: str | None = None
    trial: bool = False  # judged against the history, and never a reference for it
    trial_reason: Message | None = None  # why it is one, or why that could not be told
    language: Language = "en"  # of its pages; the sentences here are always English
    verdict: Verdict
    data: DataSummary
    method: MethodSummary
    metric: str
    metric_info: dict[str, MetricInfo]  # the ranking metric first
    models: dict[str, ModelResult]  # in leaderboard order; failed ones last
    comparisons: list[Comparison]
    findings: list[Finding]  # the most severe first
    muted: list[str] = []  # codes of findings that were raised, but muted
    not_applicable: list[str] = []  # codes of findings that this kind of problem is not checked for
    alternatives: list[Alternative] = []
    gates: list[GateResult] = []
    changes: Changes | None = None
    segments: list[Segment] = []
    gaps: list[Gap] = []  # the surest first
    coverage: Coverage | None = None
    periods: list[Period] = []
    drift: list[ColumnShift] = []  # from `reference_data`; the largest first
    effects: list[Effect] = []  # of one model; details.json has each model's
    fits: FitCounts = FitCounts()
    saved_model: str | None = None  # a file in the run's folder
    saved_name: str | None = None  # the model that `save_model` names
    pipeline: Export | None = None
    provenance: Provenance

    @property
    def choice(self) -> str | None:
        return choice_of(self.verdict.recommended)

    @property
    def to_save(self) -> str | None:
        return self.saved_name or self.choice

    @property
    def focus(self) -> str | None:
        finished = [name for name, model in self.models.items() if model.status == "ok"]
        return focus_of(self.verdict.recommended, self.verdict.champion, finished)

    @property
    def watched(self) -> str | None:
        """The model in use, or else the focus."""
        return self.verdict.champion or self.focus

    @property
    def distrust(self) -> Finding | None:
        """The first reason to doubt the scores themselves."""
        serious = (finding for finding in self.findings if finding.severity == "serious")
        return next((finding for finding in serious if finding.code not in _QUALIFYING), None)

    @property
    def names(self) -> set[str]:
        """Of its columns, classes and models, which any report shows."""
        data = self.data
        return {data.target, *data.classes, *data.features, *data.dropped, *self.models}

    @property
    def gates_passed(self) -> bool:
        return all(gate.passed for gate in self.gates)

    @property
    def only_rivals_failed(self) -> bool:
        """Whether gates failed, but only on challengers that are not chosen."""
        failed = {gate.model for gate in self.gates if not gate.passed}
        ours = {None, BASELINE, self.choice, self.verdict.champion}
        return bool(failed and self.choice and self.verdict.champion) and failed.isdisjoint(ours)

    @property
    def gates_raise_doubt(self) -> bool:
        return not (self.gates_passed or self.only_rivals_failed)

    @property
    def exit_status(self) -> int:
        failed = any(m.status == "failed" or m.error for m in self.models.values())
        return int(failed) if self.gates_passed else 3

    def label(self, metric: str) -> Message:
        """For a table or an axis, which must say how the metric was averaged."""
        label = self.metric_info[metric].label
        built_in = problem_named(self.data.problem).scoring.metrics.get(metric)
        if built_in and built_in.qualifier:
            return say("{metric} ({how})", metric=label, how=built_in.qualifier)
        return label

    def shown_score(self, model: str, metric: str) -> Score:
        """Where 0 is chance and 1 is perfect, as for R², digits past the third mean nothing."""
        score = self.models[model].metrics.get(metric, Score(value=None))
        built_in = problem_named(self.data.problem).scoring.metrics.get(metric)
        if not (built_in and built_in.perfect == 1 and built_in.bounds[0] < 0):
            return score
        small = {key: v for key, v in score if isinstance(v, float) and abs(v) < 0.01}
        return score.model_copy(update={key: round(v, 3) for key, v in small.items()})

    def file(self, name: str) -> str:
        """The path or address of one of its files."""
        return f"{self.run_dir}/{name}" if self.run_dir else name

    @property
    def report_page(self) -> str:
        return self.file("report.html")
