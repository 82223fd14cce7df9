"""The spec keys that say how to read a table. Light to import, because --help reads them."""

from typing import Literal

from pydantic import Field

from evalcore.options import Label, Names, Options
from evalcore.records import Kind, Problem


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

    def named_columns(self) -> list[str]:
        """As the user wrote them, the one to predict first."""
        return []


class OutcomeOptions(FileOptions):
    problem: Problem | None = Field(None, description="The kind of problem. Default: inferred.")
    positive: Label | None = Field(
        None, description="The positive class. Default: 1, true, yes ...; else the rarer class."
    )
    id: str | None = Field(None, description="A column that names each row; locks the test set.")
    group: str | None = Field(None, description="A column of subjects, each kept on one side.")
    fold: str | None = Field(None, description="A column that gives each row's fold.")


class TableOptions(OutcomeOptions):
    target: str = Field(description="The column to predict: its name, or `last`.")
    drop: Names = Field([], description="Columns to leave out.")
    features: Names = Field([], description="The only columns to use. Default: all.")
    time: str | None = Field(None, description="A column that orders the rows in time.")
    test_data: str | None = Field(None, description="A separate table of test rows.")
    types: dict[str, Kind] = Field({}, description="The kind of a column, where inference errs.")
    missing: Literal["impute", "drop"] = Field(
        "impute", description="Fill missing feature cells in each fold, or drop their rows."
    )
    duplicates: Literal["keep", "drop"] = Field(
        "keep", description="Keep rows that repeat an earlier row, or drop them."
    )

    def named_columns(self) -> list[str]:
        roles = filter(None, (self.id, self.group, self.fold, self.time))
        return [self.target, *roles, *self.drop, *self.features, *self.types]


class PredictionOptions(OutcomeOptions):
    truth: str = Field(description="The column of true labels or numbers.")
    scores: Names = Field([], description="Columns of scores for the positive class, one a model.")
    predictions: Names = Field([], description="Columns of predicted labels or numbers.")
    probabilities: Names = Field(
        [],
        description="Class probabilities: one column for each class, or one prefix for each "
        "model whose columns are named PREFIX + LABEL.",
    )

    def named_columns(self) -> list[str]:
        roles = filter(None, (self.id, self.group, self.fold))
        return [self.truth, *roles, *self.scores, *self.predictions]
