"""The pipeline is put together, and is kept only if it agrees with the saved model."""

import pickle
import warnings
from contextlib import suppress
from dataclasses import dataclass, field, replace
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd
import sklearn
from scipy import sparse
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from evalcore.core.arrays import evenly
from evalcore.core.dataset import Dataset
from evalcore.core.errors import FoldwiseError
from evalcore.core.functions import Function, chain
from evalcore.core.marked import with_marks_back
from evalcore.core.messages import Message, say
from evalcore.core.predictions import Predictions
from evalcore.core.sparse_rows import MATRIX, unpacked
from evalcore.core.target import in_sorted_order
from evalcore.fitting.predictor import Predictor, own_copy
from evalcore.fitting.results import with_its_type
from evalcore.fitting.saved import SavedModel
from evalcore.fitting.saved_blend import WeightedMean
from evalcore.fitting.seen import row_hashes
from evalcore.formats.result import PIPELINE_FILE, Export
from evalcore.handover.export.cells import has_unchecked_level, plain_reader, readers
from evalcore.handover.export.encoding import encoder, frame_of
from evalcore.handover.export.own_rows import OwnRows, own_rows
from evalcore.handover.export.pickling import loaded, pickled
from evalcore.handover.origin import origin_of
from evalcore.spec.model import Spec
from evalcore.tables.cells.notes import Notes
from evalcore.tables.cells.table import clean_names, match_name
from evalcore.tables.columns.as_given import OwnColumns
from evalcore.tables.columns.conform import Conform, Rule

_ROWS_PREDICTED = 5_000


def hand_over(
    pickled_model: bytes, spec: Spec, dataset: Dataset
) -> tuple[bytes, bytes | None, Export]:
    """The model, which now knows how its table was read; and its pipeline, or why it has none."""
    default = sklearn.config_context(transform_output="default")  # as where it will be loaded
    try:
        with warnings.catch_warnings(action="ignore"), default:
            saved: SavedModel = pickle.loads(pickled_model)
            origin = origin_of(spec, dataset)
            try:
                if why_not := dataset.target.kind.learning.why_not_exported:
                    raise FoldwiseError(why_not)
                pipeline, export = _exported(saved, own_rows(dataset), dataset)
            finally:
                pickled_model = pickle.dumps(replace(saved, _origin=origin))
    except Exception as error:  # noqa: BLE001 - the user's estimator may raise anything
        why = error.message if isinstance(error, FoldwiseError) else with_its_type(error)
        return pickled_model, None, Export(reason=why)
    return pickled_model, pipeline, export


@dataclass
class _Builder:
    """It notes what the user must pass, as it meets the columns."""

    rows: OwnRows
    prepared: dict[Any, pd.Series] = field(default_factory=dict)

    def read(self, reader: Any) -> tuple[Function, pd.DataFrame]:
        """What reads pandas' table; and the rows, as the reader itself gives them."""
        conform, written = getattr(reader, "conform", reader), self.rows.written
        if not isinstance(conform, Conform):
            return chain(), reader(written)
        labels = _labels(conform, written)
        written = written[list(labels.values())].set_axis(list(labels), axis=1)
        self.rows, columns, prepared = _columns(conform, labels, conform(written), self.rows)
        self.prepared |= prepared
        return frame_of(columns), reader(written)

    def steps(self, reader: Any, fitted: Predictor) -> list[tuple[str, Any]]:
        learning, mean = fitted.target.kind.learning, fitted.estimator
        if not isinstance(mean, WeightedMean):
            encode = FunctionTransformer(encoder(reader, fitted.recipe))
            return [("encode", encode), ("model", learning.exported(fitted))]
        pairs = zip(mean.members, mean.readers, strict=True)
        members = [self._member(reader, own or reader, member) for member, own in pairs]
        return [("model", learning.exported_mean(fitted, members, mean.weights))]

    def _member(self, shared: Any, own: Any, member: Predictor) -> Pipeline:
        if not isinstance(shared, Conform):
            read = FunctionTransformer(self.read(own)[0])
            return Pipeline([("read", read), *self.steps(own, member)])
        if isinstance(picked := getattr(own, "conform", own), OwnColumns):
            some = Conform({name: shared.rules[name] for name in picked.labels})
            own = some if own is picked else replace(own, conform=some)
        return Pipeline(self.steps(own, member))


def _exported(saved: SavedModel, rows: OwnRows, dataset: Dataset) -> tuple[bytes, Export]:
    user_frame, builder = dataset.raw.user_frame, _Builder(rows)
    start: list[Function] = [pd.DataFrame, methodcaller("reset_index", drop=True)]
    if is_array := bool(user_frame and user_frame.container in ("array", "vector")):
        start.append(methodcaller("set_axis", list(rows.table.columns), axis=1))
    if user_frame and user_frame.container == "series":  # a list of texts has no name
        start.append(methodcaller("rename", columns={0: rows.table.columns[0]}))
    start = [sparse.csr_matrix] if dataset.is_sparse else start
    read, frame = builder.read(saved._conform)
    if saved._seen and not np.isin(row_hashes(frame), saved._seen.hashes).any():
        raise FoldwiseError(say("pandas reads other rows from the table than the run did"))
    steps = builder.steps(saved._conform, saved._fitted)
    steps = [("read", FunctionTransformer(chain(*start, read))), *steps]
    pipeline, packages = loaded(content := pickled(Pipeline(steps)))

    some = evenly(len(frame), _ROWS_PREDICTED)
    expected = saved._fitted.predict_frame(frame.take(some))

    def agrees(rows: OwnRows) -> bool:
        table = rows.table.copy(deep=False)
        for label, values in builder.prepared.items():
            table[label] = values
        table = table.take(some)
        if dataset.is_sparse:
            return _agrees(pipeline, unpacked(table[MATRIX]), expected)
        return _agrees(pipeline, table.to_numpy() if is_array else table, expected)

    # pandas' quick parser may miss a number's last bit, and a tree may split just there.
    exact = {"float_precision": "round_trip"}
    if not (
        agrees(rows := builder.rows) or (rows.source and agrees(rows := rows.read_with(**exact)))
    ):
        raise FoldwiseError(say("its predictions for the run's own rows differ from model.pkl's"))
    return content, Export(
        file=PIPELINE_FILE,
        read_csv=rows.read_csv,
        prepare=[_preparation(label, values) for label, values in builder.prepared.items()],
        packages=packages,
    )


def _labels(conform: Conform, table: pd.DataFrame) -> dict[str, Any]:
    """What pandas calls each column."""
    own = [f"column_{c + 1}" if isinstance(c, int) and not conform.has_header else c for c in table]
    labels = dict(zip(clean_names(own, Notes()), table, strict=True))
    found = {name: match_name(name, labels) for name in conform.rules}
    for name in (name for name, twin in found.items() if twin is None):
        raise FoldwiseError(say("pandas finds no column '{column}' in the table", column=name))
    return {name: labels[twin] for name, twin in found.items() if twin}


def _columns(
    conform: Conform, labels: dict[str, Any], read: pd.DataFrame, rows: OwnRows
) -> tuple[OwnRows, dict[str, Function], dict[Any, pd.Series]]:
    """How pandas is to read the file, what then reads each column, and those that nothing does."""
    wanted = {
        name: pd.Series(with_marks_back(own.to_numpy())) if own.dtype == float else own
        for name, own in read.items()
    }

    def found(name: str, table: pd.DataFrame) -> Function | None:
        return _reader(conform.rules[name], table[labels[name]], wanted[name])

    functions = {name: found(name, rows.table) for name in labels}
    lost = [name for name in labels if not functions[name] and found(name, rows.written)]
    lost += [name for name in labels if has_unchecked_level(conform.rules[name], wanted[name])]
    if lost and rows.source:  # such as the codes 07 and 7, or NA for North America
        as_written = {labels[name]: "str" for name in lost}
        rows = rows.read_with(dtype=as_written, keep_default_na=False)
        functions = {name: found(name, rows.table) for name in labels}
    columns, prepared = {}, dict[Any, pd.Series]()
    for name, label in labels.items():
        if not (function := functions[name] or plain_reader(conform.rules[name])):
            raise FoldwiseError(say("pandas cannot read '{column}' as the run did", column=name))
        columns[name] = chain(itemgetter(label), function)
        prepared |= {} if functions[name] else {label: wanted[name]}
    return rows, columns, prepared


def _reader(rule: Rule, column: pd.Series, wanted: pd.Series) -> Function | None:
    for function in readers(rule, column, wanted):
        with suppress(ValueError, TypeError):
            if _same_cells(function(column), wanted):
                return function
    return None


def _same_cells(given: pd.Series, wanted: pd.Series) -> bool:
    if wanted.dtype == float:
        return bool(np.allclose(given, wanted, rtol=1e-11, atol=0, equal_nan=True))
    wanted = wanted if wanted.dtype.kind == "M" else wanted.astype("str")
    return bool(((given == wanted) | (given.isna() & wanted.isna())).all())


def _agrees(pipeline: Pipeline, table: Any, expected: Predictions) -> bool:
    target, inputs = expected.target, pipeline[:-1].transform(table)
    assert expected.prediction is not None
    pairs: list[tuple[str, Any]] = [
        ("predict", target.kind.learning.as_written(target, expected.prediction))
    ]
    if expected.probabilistic and expected.scores is not None:
        pairs.append(("predict_proba", in_sorted_order(target, expected.scores)))
    for name, wanted in pairs:
        given = np.reshape(getattr(pipeline[-1], name)(own_copy(inputs)), wanted.shape)
        if wanted.dtype.kind != "f":
            if not np.array_equal(given, wanted):
                return False
        elif not np.allclose(given, wanted, rtol=1e-7, atol=1e-9 * np.abs(wanted).max()):
            return False
    return True


def _preparation(label: Any, values: pd.Series) -> Message:
    if values.dtype.kind == "M":
        return say("Pass '{column}' as dates, or as text like 2024-01-31.", column=label)
    return say(
        "Pass '{column}' as plain numbers, as the run read it: 1.2K is 1200, 12% is 0.12, 1:30 is "
        "90, and a cell that holds no number is NaN.",
        column=label,
    )
