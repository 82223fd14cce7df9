"""`result.json`. Stored runs must open for ever: add keys with defaults, and never change one."""

from typing import Any, Literal

from evalcore.core.choice import choice_of, focus_of
from evalcore.core.dataset import FeatureType
from evalcore.core.messages import Message, say
from evalcore.core.notes import Finding, Repair, Unsettled
from evalcore.core.predictions import BASELINE
from evalcore.core.seam.declaring import joined_by_kinds
from evalcore.core.seam.registry import problem_named
from evalcore.formats.base import Document, Intervals, Stored
from evalcore.formats.breakdowns import Coverage, Gap, Period, Segment
from evalcore.formats.changes import Changes, ColumnShift, GateResult
from evalcore.formats.effects import Effect
from evalcore.formats.scores import (
    Comparison,
    ModelResult,
    Score,
)
from evalcore.locale.languages import Language

FORMAT = 1
PIPELINE_FILE = "pipeline.pkl"
Decision = Literal["ship", "ship_with_doubts", "unproven", "ship_none", "no_score"]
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

    def asks_unlike(self, other: "DataSummary") -> list[str]:
        """The keys in which two questions about one target differ."""
        if self.problem != other.problem:  # the rest follow from that
            return ["problem"]
        ours, theirs = (
            {"positive": d.positive, "weight": d.weight, **d.asked} for d in (self, other)
        )
        return [key for key in ours | theirs if ours.get(key) != theirs.get(key)]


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
    test_sets: int | None = None  # in a repeat, where it takes a number of rows from each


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
