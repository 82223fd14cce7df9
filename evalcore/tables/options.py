"""The spec keys that say how to read a table. Light to import, because --help reads them."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PlainSerializer,
    WrapValidator,
    field_validator,
    model_validator,
)

from evalcore.core.dataset import ColumnType
from evalcore.core.messages import Message, say, say_counted
from evalcore.core.options import ColumnOrNone, Label, Names, OneOrSeveral, Options
from evalcore.core.seam.declaring import declared_keys, joined_by_kinds
from evalcore.core.seam.registry import PROBLEMS

if TYPE_CHECKING:
    KindName = str
else:
    # The schema and the flag list the built-in kinds. One that is registered later is taken too.
    KindName = Annotated[
        Literal[tuple(PROBLEMS)],
        WrapValidator(lambda name, listed: name if name in [*PROBLEMS] else listed(name)),
        PlainSerializer(str, str),
    ]


class FileOptions(Options):
    data: str = Field(description="The table: a file, a URL, or a database URL with `query`.")
    query: str | None = Field(None, description="The SQL query, when `data` is a database URL.")
    encoding: str | None = Field(None, description="The text encoding. Default: detected.")
    separator: str | None = Field(None, description="The column separator. Default: detected.")
    sheet: str | None = Field(None, description="The sheet of a workbook.")
    header: int | None = Field(
        None, ge=0, description="The line of column names, or 0 for none. Default: detected."
    )
    decimal: Literal["point", "comma"] | None = Field(
        None, description="The decimal mark of numbers. Default: detected."
    )
    date_format: str | None = Field(
        None, description="How dates are written, such as %d/%m/%Y. Default: detected."
    )
    na_values: Names = Field([], description="More marks that mean a missing cell.")
    keep_values: Names = Field(
        [], description="Numbers such as -999 that are real values, and no marks for missing."
    )

    def named_columns(self) -> list[str]:
        """As the user wrote them, the one to predict first."""
        return []


class BaselineOptions(Options):
    column: str | None = Field(None, description="A column that holds the baseline's predictions.")
    lag: int | None = Field(None, ge=1, description="Predict the target this many times earlier.")
    within: str | None = Field(
        None,
        description="With `lag`: a column that tells series apart. Default: `series`, or `group`.",
    )

    @model_validator(mode="before")
    @classmethod
    def _is_no_bare_value(cls, written: Any) -> Any:
        return {} if isinstance(written, str | int) else written  # refused below, with the remedy

    @model_validator(mode="after")
    def _is_a_column_or_a_lag(self) -> Self:
        if (self.column is None) == (self.lag is None) or (self.within and not self.lag):
            raise ValueError(say("write {{lag: 7}} or {{column: last_year}}"))
        return self

    @property
    def description(self) -> Message:
        if not self.lag:
            return say("the column '{name}'", name=self.column)
        return say_counted(
            "repeating the target of {n:,} time earlier",
            "repeating the target of {n:,} times earlier",
            self.lag,
        )


def _top(k: Any) -> Any:
    with suppress(TypeError, ValueError):
        if 0 < (amount := float(k)) < 1 or (1 <= amount < 1e12 and not amount % 1):
            return amount if amount < 1 else int(amount)
    if k is not None:
        raise ValueError(say("give a number of rows, such as 50, or a share, such as 0.05"))
    return None


Price = Annotated[float | str, Field(union_mode="left_to_right")]


class Costs(Options):
    fp: Price = Field(description="The cost of a false alarm: a number, or a column.")
    fn: Price = Field(description="The cost of a miss: a number, or a column.")

    @field_validator("fp", "fn")
    @classmethod
    def _is_a_cost(cls, price: float | str) -> float | str:
        if not isinstance(price, str) and price <= 0:
            raise ValueError(say("a cost must be greater than 0"))
        return price

    @property
    def columns(self) -> list[str]:
        return [price for price in (self.fp, self.fn) if isinstance(price, str)]


@joined_by_kinds("keys", "Keys")
class RoleOptions(FileOptions):
    problem: KindName | None = Field(None, description="The kind of problem. Default: inferred.")
    positive: Label | None = Field(
        None, description="The positive class. Default: 1, true, yes ...; else the rarer class."
    )
    id: str | None = Field(None, description="A column that names each row; locks the test set.")
    group: ColumnOrNone | None = Field(
        None, description="A column of subjects, each kept on one side; or none. Default: found."
    )
    fold: str | None = Field(None, description="A column that gives each row's fold.")
    time: ColumnOrNone | None = Field(
        None, description="A column that orders the rows in time; or none. Default: found."
    )
    series: Names = Field(
        [], description="Columns that say what is followed through time, such as store and item."
    )
    weight: str | None = Field(
        None, description="A column of how much each row counts, in fitting and in every metric."
    )
    costs: Costs | None = Field(
        None, description="The costs of errors; adds the metrics `cost` and `saving`."
    )
    coverage: float | None = Field(
        None,
        gt=0,
        lt=1,
        description="Give each predicted number an interval that holds this share of true values, "
        "such as 0.9.",
    )
    k: Annotated[int | float | None, BeforeValidator(_top)] = Field(
        None,
        description="Judge the top k rows of each query; or else of each test set or period, where "
        "a share such as 0.05 will do.",
    )
    segments: Names = Field([], description="Columns, features or not, to score each level of.")
    baseline: BaselineOptions | None = Field(
        None, description="What a model must beat. Default: the best constant."
    )
    reference_data: str | None = Field(None, description="The table that drift is measured from.")
    unanswered: Literal["baseline", "drop"] = Field(
        "baseline",
        description="Give a missing prediction the baseline's answer, or drop its row for every "
        "model.",
    )
    show_rows: bool = Field(False, description="Put cells of single rows in the report.")

    @property
    def roles(self) -> dict[str, str | None]:
        group, time = self.group or None, self.time or None
        return {"id": self.id, "group": group, "fold": self.fold, "time": time}

    @property
    def segment_columns(self) -> list[str]:
        return self.segments

    def named_columns(self) -> list[str]:
        prices = self.costs.columns if self.costs else []
        steering = filter(None, (*self.roles.values(), *self.series, self.weight))
        own = (getattr(self, key) or [] for keys in declared_keys() for key in keys.naming_columns)
        of_kinds = [name for names in own for name in ([names] if type(names) is str else names)]
        return [*steering, *prices, *self.segment_columns, *of_kinds]


class TableOptions(RoleOptions):
    target: OneOrSeveral = Field(
        description="The column to predict: its name, or `last`. Or several, as a,b,c."
    )
    drop: Names = Field([], description="Columns to leave out.")
    features: Names = Field([], description="The only columns to use. Default: all.")
    test_data: str | None = Field(None, description="A separate table of test rows.")
    types: dict[str, ColumnType] = Field(
        {}, description="The type of a column, where inference errs."
    )
    missing: Literal["impute", "drop"] = Field(
        "impute", description="Fill missing feature cells in each fold, or drop their rows."
    )
    duplicates: Literal["together", "keep", "drop"] = Field(
        "together",
        description="Keep the copies of a row on one side of each split; keep them as separate "
        "rows; or drop them.",
    )

    @property
    def targets(self) -> list[str]:
        return [self.target] if isinstance(self.target, str) else self.target

    def named_columns(self) -> list[str]:
        return [*self.targets, *super().named_columns(), *self.drop, *self.features, *self.types]
