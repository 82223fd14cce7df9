"""One entry under a spec's `models`."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PlainSerializer,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from evalcore.core.messages import say
from evalcore.core.options import Names, Options
from evalcore.core.seam.declaring import joined_by_kinds

_MODEL_FILES = (".pkl", ".pickle", ".joblib")
Preprocess = Literal["scaled", "unscaled", "none", "raw"]
Values = Annotated[
    list[Any],
    BeforeValidator(lambda value: [value] if isinstance(value, str | int | float) else value),
    Field(min_length=1),
]


class Range(Options):
    low: int | float = Field(description="With two whole numbers, only whole ones are drawn.")
    high: int | float = Field(description="The upper end, which may be drawn too.")
    log: bool = Field(False, description="Draw evenly on a log scale.")

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.low >= self.high:
            raise ValueError(say("`low` must be below `high`"))
        if self.log and self.low <= 0:
            raise ValueError(say("on a log scale, `low` must be above 0"))
        return self


def _list_or_range(value: Any, as_list: ValidatorFunctionWrapHandler) -> Any:
    """Told apart here, so that a mistake gets one message and not one for each form."""
    if isinstance(value, dict | Range):
        return Range.model_validate(value)
    return value if hasattr(value, "rvs") else as_list(value)


# A list, a Range or a SciPy distribution.
Tried = Annotated[
    Values,
    WrapValidator(_list_or_range, json_schema_input_type=list[Any] | Range),
    PlainSerializer(lambda value: value, Any),
]


class StepOptions(Options):
    transformer: Any = Field(
        description="An import path, or file.py:name. It may be a sampler of imbalanced-learn."
    )
    params: dict[str, Any] = Field({}, description="Its parameters.")


@joined_by_kinds("keys", "Entry")
class ModelOptions(Options):
    estimator: Any = Field(
        None,
        description="A short name, an import path, or file.py:name. Default: the model's name.",
    )
    params: dict[str, Any] = Field({}, description="The estimator's parameters.")
    steps: list[StepOptions] = Field([], description="Transformers, fitted in each training fold.")
    grid: dict[str, Tried] = Field(
        {}, description="Values to try inside each training fold: a list, or {low, high, log}."
    )
    budget: int | None = Field(
        None,
        ge=1,
        description="Try only this many settings, drawn at random. Default: all, or 30 of ranges.",
    )
    search: Literal["all", "race"] | None = Field(
        None,
        description="race drops the worse settings as inner folds come in. Default: race for "
        "ranges, and all for lists.",
    )
    validation_curve: dict[str, Values] = Field(
        {}, description="Values to draw a validation curve over, without tuning."
    )
    preprocess: Preprocess | None = Field(
        None,
        description="scaled: impute, encode and standardise. unscaled: leave numbers at their "
        "size. none: pass the typed DataFrame. raw: pass the table as given. Default: raw for a "
        "pipeline, and for a model whose settings count columns; none if they name columns; "
        "unscaled if it needs counts; and else scaled.",
    )
    features: Names = Field([], description="The only columns that this model gets.")
    drop: Names = Field([], description="Columns that this model does not get.")
    early_stopping: int | None = Field(
        None,
        ge=1,
        description="Stop boosting after this many rounds without gain, on rows held out inside "
        "the training fold.",
    )
    fitted: Any = Field(
        None,
        description="A model that is scored as it is: a pickle or joblib file, a run's folder, or "
        "an MLflow address. Loading it runs its code, so name only what you trust.",
    )
    column: str | list[str] | None = Field(
        None,
        description="A column of logged predictions; or for probabilities, one for each class, or "
        "their prefix.",
    )
    # The keys from here on, and those that the kinds declare, go with `column`.
    holds: Literal["scores", "predictions", "probabilities"] | None = Field(
        None, description="What `column` holds. Default: told from its cells."
    )
    low: str | None = Field(None, description="With `coverage`: the column of its lower bounds.")
    high: str | None = Field(None, description="The column of its upper bounds.")
    file: str | None = Field(
        None, description="A table of its own that has these columns. It is joined on `id`."
    )

    @model_validator(mode="after")
    def _is_trained_or_not(self) -> Self:
        given = [key for key, value in self if value is not None and not _is_empty(value)]
        keys = [*type(self).model_fields]
        for key in set(given).intersection(keys[keys.index("column") + 1 :]):
            if not self.column:
                raise ValueError(say("`{key}` goes with `column`", key=key))
            given.remove(key)
        if bool(self.low) != bool(self.high):
            raise ValueError(say("an interval needs both `low` and `high`"))
        for own in {"fitted", "column"}.intersection(given) if given[1:] else ():
            other = next(key for key in given if key != own)
            raise ValueError(
                say(
                    "a model with `{own}` is never trained, so it takes no `{other}`",
                    own=own,
                    other=other,
                )
            )
        return self

    @property
    def untrained(self) -> bool:
        return self.fitted is not None or self.column is not None


def _is_empty(value: Any) -> bool:
    return isinstance(value, list | dict) and not value


def is_model_file(value: Any) -> bool:
    return isinstance(value, str | Path) and str(value).endswith(_MODEL_FILES)
