"""A model of MLflow. It travels to a worker as its files, since it may bring its own code."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from evalcore.core.addresses import hide_password, safe_cause
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.target import Target
from evalcore.models.anatomy import LIBRARIES, library_of
from evalcore.tables.cells.arrays import spell
from evalcore.usercode.imports import importing_from


@dataclass(frozen=True, eq=False)
class MlflowModel:
    files: Mapping[str, bytes] = field(repr=False)
    target: Target | None = None  # what it predicts, as far as it tells

    @staticmethod
    def fetch(address: str) -> "MlflowModel":
        if not find_spec("mlflow"):
            raise InputError(
                say(
                    "{address} needs MLflow. Install foldwise[mlflow].",
                    address=hide_password(address),
                )
            )
        os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
        from mlflow.artifacts import download_artifacts

        with TemporaryDirectory() as scratch, refusing_failure(address):
            folder = Path(download_artifacts(address, dst_path=scratch))
            files = (file for file in folder.rglob("*") if file.is_file())
            return MlflowModel({f.relative_to(folder).as_posix(): f.read_bytes() for f in files})

    @contextmanager
    def loaded(self) -> Iterator[Any]:
        """Its files and its modules last as long as the block."""
        os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
        from mlflow import pyfunc

        with TemporaryDirectory() as folder, importing_from([folder]):
            for name, content in self.files.items():
                (file := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
            yield pyfunc.load_model(folder)


@contextmanager
def refusing_failure(address: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001 - its stores have errors of their own
        cause = safe_cause(error, address)
        raise InputError(
            say(
                "MLflow cannot load {address}: {cause}.",
                address=hide_password(address),
                cause=cause,
            )
        ) from None


def is_pyfunc(model: Any) -> bool:
    return hasattr(model, "metadata") and "mlflow" in library_of(model)


def unwrapped(pyfunc: Any) -> Any:
    """The wrapper gives no probabilities, and the model inside may."""
    with suppress(NotImplementedError):
        model = pyfunc.get_raw_model()
        if library_of(model) & LIBRARIES or hasattr(model, "predict_proba"):
            return model
    return pyfunc


def signed_columns(pyfunc: Any) -> list[Any]:
    """MLflow's ColSpecs, in the order in which it hands the columns to the model."""
    schema = pyfunc.metadata.get_input_schema()
    return schema.inputs if schema and schema.has_input_names() else []


def as_signed(column: pd.Series, written: pd.Series, spec: Any) -> pd.Series:
    """In the signature's type. What does not fit that is left for the model to refuse."""
    signed, is_number = getattr(spec.type, "name", None), column.dtype.kind in "iuf"
    if signed == "string" and is_number and column.notna().any():
        return written.astype(object).map(spell).where(column.notna()).astype("str")
    if signed == "string":
        return column.astype("str")
    if column.dtype == "category" and pd.api.types.is_numeric_dtype(column.cat.categories):
        column, is_number = pd.to_numeric(column.astype(object)), True
    if signed in ("float", "double") and is_number:
        return column.astype(spec.type.to_numpy())
    if signed in ("integer", "long") and is_number and column.notna().all():
        whole = column.astype(spec.type.to_numpy())
        return whole if (whole == column).all() else column
    return column


def predict_signed(pyfunc: Any, inputs: Any) -> Any:
    from mlflow.exceptions import MlflowException

    try:
        return pyfunc.predict(inputs)
    except MlflowException as error:
        if not error.message.startswith("Failed to enforce"):
            raise
        # Its own message quotes the rows.
        raise ValueError(
            say("the table does not fit its signature: {error}", error=error.__context__)
        ) from None
