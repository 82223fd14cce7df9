"""The spec. Its fields are the YAML keys, the flags, the help text and the JSON Schema."""

import itertools
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from evalcore.core.errors import suggest
from evalcore.core.messages import say
from evalcore.core.options import Names, Options, split_commas
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import commas, sentences
from evalcore.locale.languages import Language
from evalcore.metrics.intervals import COVERAGE, SCORE, WIDTH
from evalcore.metrics.metric import Needs
from evalcore.metrics.registry import built_in_metrics, ranking_names
from evalcore.models.catalog import all_short_names, default_models
from evalcore.models.options import ModelOptions, is_model_file
from evalcore.resampling.methods import METHODS
from evalcore.resampling.options import SplitOptions
from evalcore.spec.gates import Gate
from evalcore.spec.scorers import as_custom_metric, is_scorer
from evalcore.tables.options import RoleOptions, TableOptions

if TYPE_CHECKING:
    MethodName = str
    MetricName = str
    ModelName = str
else:
    MethodName = Literal[("auto", *METHODS)]
    MetricName = Literal[tuple(ranking_names())]
    ModelName = Literal[tuple(name for name in all_short_names() if name != BASELINE)]

MAX_MODELS = 50  # logged ones aside
Period = Literal["day", "week", "month", "quarter", "year"]


class CustomMetric(Options):
    function: Any = Field(description="file.py:name or an import path; takes (truth, prediction).")
    higher_is_better: bool = Field(description="Its direction.")
    needs: Needs = Field("predictions", description="What its second argument is.")


def _period(by: Any) -> Any:
    if by is None or by in get_args(Period) or (str(by).isdecimal() and int(by)):
        return by
    periods = commas(get_args(Period))
    raise ValueError(
        say("'{by}' is no period. Give {periods} or a number of rows", by=by, periods=periods)
    )


class JudgingOptions(RoleOptions):
    """The keys that apply whether or not anything is trained."""

    name: str = Field("", max_length=200, description="The run's name. Default: the file's stem.")
    metric: str | None = Field(
        None,
        description="The metric that ranks models: a built-in or a custom one. Default: by the "
        "kind of problem, whose topic of --help lists its metrics.",
    )
    custom_metrics: dict[str, CustomMetric] = Field({}, description="Your own metrics, by name.")
    beta: float = Field(2.0, gt=0, le=1000, description="How much more recall counts, in f_beta.")
    power: float | None = Field(None, ge=1, le=3, description="Of tweedie_deviance. Default: 1.5.")
    quantile: float | None = Field(None, gt=0, lt=1, description="Of pinball. Default: 0.5.")
    threshold: Annotated[float | str, Field(union_mode="left_to_right")] | None = Field(
        None,
        description="The score from which a row is called positive; or a metric (such as f1, or "
        "cost) to tune it for, inside each training fold.",
    )
    margin: float | None = Field(
        None, gt=0, description="A difference in the ranking metric that you call negligible."
    )
    champion: str | None = Field(
        None, description="The model in use. The verdict says whether to keep or replace it."
    )
    by: Annotated[Period | Annotated[int, Field(ge=1)] | None, BeforeValidator(_period)] = Field(
        None, description="Score each period of `time` too; or each block of this many rows."
    )
    language: Language = Field("en", description="The language of the report and the terminal.")
    mute: Names = Field([], description="Codes of findings to leave out.")
    gates: list[Gate] = Field([], description="Checks that fail the run, with exit status 3.")
    trial: bool | None = Field(
        None,
        description="Judge this run against the history, but never make it a reference. "
        "Default: true on a git branch that is not the main one.",
    )

    @property
    def segment_columns(self) -> list[str]:
        return [*self.segments, *(gate.segment for gate in self.gates if gate.segment)]

    @property
    def named_metrics(self) -> list[str]:
        named = self.metric, self.threshold, *(gate.metric for gate in self.gates)
        return [name for name in named if isinstance(name, str)]

    @model_validator(mode="before")
    @classmethod
    def _takes_a_scorer(cls, keys: Any) -> Any:
        if not (isinstance(keys, dict) and callable(scorer := keys.get("metric"))):
            return keys
        if not is_scorer(scorer):
            raise ValueError(
                say("A function as `metric` needs its direction. Wrap it in make_scorer.")
            )
        name, entry = as_custom_metric(scorer)
        name += "_scorer" if name in built_in_metrics() else ""
        customs = {**keys.get("custom_metrics", {}), name: entry}
        return keys | {"metric": name, "custom_metrics": customs}

    @model_validator(mode="after")
    def _names_known_metrics(self) -> Self:
        built_in = built_in_metrics()
        if taken := self.custom_metrics.keys() & built_in.keys():
            raise ValueError(
                say("'{name}' is a built-in metric. Give yours another name.", name=min(taken))
            )
        known = [
            name
            for name, metric in built_in.items()
            if self.costs or not metric.prices
            if not (metric.neutral and name in (self.metric, self.threshold))
        ] + [*self.custom_metrics]
        for name in (name for name in self.named_metrics if name not in known):
            if name in built_in and built_in[name].prices:
                raise ValueError(
                    say(
                        "The metric {name} needs prices, such as costs: {{fp: 1, fn: 5}}.",
                        name=name,
                    )
                )
            if name in built_in:
                raise ValueError(
                    say("{name} only describes, so it cannot rank or tune models.", name=name)
                )
            unknown = say("Unknown metric '{name}'.", name=name)
            raise ValueError(sentences(unknown, suggest(name, known)))
        return self

    @model_validator(mode="after")
    def _gates_know_what_is_worse(self) -> Self:
        """A signed error that falls may be better or worse, so a drop of it would pass."""
        for gate in (gate for gate in self.gates if gate.metric and gate.compares_models):
            metric = built_in_metrics().get(str(gate.metric))
            if metric and metric.neutral and metric.bounds[0] < 0:
                raise ValueError(
                    say(
                        "{name} can be too high or too low, so a gate cannot tell what is worse. "
                        "Give that gate only `min` and `max`.",
                        name=gate.metric,
                    )
                )
        return self

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> Self:
        if self.series and not (self.time or self.baseline):
            raise ValueError(say("`series` needs a column of times. Name it in `time`."))
        for name in () if self.coverage else {COVERAGE, WIDTH, SCORE} & {*self.named_metrics}:
            raise ValueError(say("The metric {name} needs `coverage`, such as 0.9.", name=name))
        if self.group in self.series:
            raise ValueError(
                say(
                    "'{name}' is both `group` and `series`. Keep `group` to test on new ones, "
                    "or `series` to follow the known ones.",
                    name=self.group,
                )
            )
        if not self.reference_data and any(gate.max_shift is not None for gate in self.gates):
            raise ValueError(
                say("max_shift needs a table to measure from. Name it in `reference_data`.")
            )
        return self


def _models_by_name(value: Any) -> Any:
    """Accept one model or a list, and an estimator in place of a whole entry."""
    value = split_commas(value) if isinstance(value, str | dict | list | tuple) else [value]
    pairs = list(value.items()) if isinstance(value, dict) else []
    for item in value if isinstance(value, list | tuple) else []:
        if isinstance(item, dict):
            pairs += item.items()
        elif is_model_file(item):
            pairs.append((PurePath(item).stem, item))
        elif isinstance(item, str):
            pairs.append((item.replace(":", ".").split(".")[-1], item))
        elif isinstance(item, tuple) and len(item) == 2:
            pairs.append(item)
        else:
            name = getattr(item, "__name__", type(item).__name__)
            names = (f"{name}_{n}" if n > 1 else name for n in itertools.count(1))
            pairs.append((next(n for n in names if n not in dict(pairs)), item))
    if len({str(name) for name, _ in pairs}) < len(pairs):
        raise ValueError(
            say("two models have the same name. Give each its own, as name: {{estimator: ...}}")
        )
    return {
        str(name): entry
        if isinstance(entry, dict | ModelOptions)
        else {}
        if entry is None or (isinstance(entry, str) and entry == name)
        else {"fitted" if is_model_file(entry) else "estimator": entry}
        for name, entry in pairs
    }


Models = Annotated[
    dict[str, ModelOptions],
    BeforeValidator(
        _models_by_name, json_schema_input_type=list[str] | dict[str, ModelOptions | str | None]
    ),
]


class Spec(JudgingOptions, SplitOptions, TableOptions):
    method: MethodName = Field("auto", description="How to split. auto picks by size.")
    models: Models = Field(
        {name: ModelOptions() for name in default_models()},
        description=f"Models to compare. Default: {', '.join(default_models())}. Short names: "
        f"{', '.join(name for name in all_short_names() if name != BASELINE)}; an import path; "
        "or a fitted model's .pkl file.",
    )
    tune: bool = Field(False, description="Give each short name a search for its best settings.")
    inner_folds: int = Field(5, ge=2, le=100, description="Folds for tuning, in a training fold.")
    curves: bool = Field(True, description="Measure learning curves.")
    importance: bool = Field(False, description="Measure importance, and which way columns act.")
    bias_variance: bool = Field(False, description="Split the error into bias and variance.")
    save_model: bool | str = Field(
        False,
        union_mode="left_to_right",
        description="Refit the model to ship, if any, and save it. A model's name saves that one, "
        "whatever the verdict.",
    )
    timeout: float | None = Field(None, gt=0, description="Seconds that one fit may take.")
    dask: str | None = Field(None, description="A Dask scheduler's address, or `local`.")

    @field_validator("models")
    @classmethod
    def _some_models(cls, models: dict[str, ModelOptions]) -> dict[str, ModelOptions]:
        if not models or sum(not entry.column for entry in models.values()) > MAX_MODELS:
            raise ValueError(
                say("name 1 to {most} models, such as [linear, forest]", most=MAX_MODELS)
            )
        if models.get(BASELINE, ModelOptions()) != ModelOptions():
            raise ValueError(say("'baseline' is the built-in baseline. Give yours another name"))
        return models

    @model_validator(mode="after")
    def _can_read_its_columns(self) -> Self:
        for name, entry in self.models.items():
            if entry.file and not self.id:
                raise ValueError(
                    say(
                        "'{name}' is in a file of its own. Name the column to join on in `id`.",
                        name=name,
                    )
                )
            if entry.low and not self.coverage:
                raise ValueError(
                    say(
                        "'{name}' has `low` and `high`. Set `coverage` to the share of true "
                        "values that they should hold, such as 0.9.",
                        name=name,
                    )
                )
        return self

    @field_validator("save_model", mode="wrap")
    @classmethod
    def _a_name_first(cls, given: Any, read: Any, info: ValidationInfo) -> Any:
        """A model may be called 1 or y, which would else be read as true."""
        is_name = not isinstance(given, bool) and str(given) in info.data.get("models", ())
        return str(given) if is_name else read(given)

    @property
    def trains(self) -> bool:
        """False if every model is logged, or fitted already."""
        untrained = [entry.untrained for name, entry in self.models.items() if name != BASELINE]
        return not (untrained and all(untrained))

    def named_columns(self) -> list[str]:
        here = (entry for entry in self.models.values() if not entry.file)
        whole = (entry.column for entry in here if entry.holds not in (None, "probabilities"))
        return [*super().named_columns(), *(name for name in whole if isinstance(name, str))]
