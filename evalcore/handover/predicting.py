"""`foldwise predict`: a saved model answers for each row of a new table."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import ValidationError

from evalcore.core.errors import FoldwiseError, InputError
from evalcore.core.messages import say
from evalcore.core.wording import n_rows, quoted
from evalcore.fitting.results import with_its_type
from evalcore.fitting.saved import SavedModel
from evalcore.fitting.unfamiliar import Unfamiliar, counted, oddities, summed
from evalcore.handover.as_trained import as_trained
from evalcore.handover.finding import Speak, model_file, open_saved
from evalcore.handover.origin import LAYOUT_KEYS
from evalcore.handover.settling import sample_of, settled
from evalcore.handover.writing import check_destination, csv_file
from evalcore.tables.cells.arrays import NO_VALUE, Cells, as_text, filled, is_text
from evalcore.tables.cells.table import match_name
from evalcore.tables.columns.as_given import MatrixRows, PlainlyTyped
from evalcore.tables.columns.conform import Conform
from evalcore.tables.files.blocks import Block, Blocks, in_blocks
from evalcore.tables.files.sources import short_name
from evalcore.tables.files.trimming import names_a_total
from evalcore.tables.options import FileOptions

log = logging.getLogger(__name__)
_LEFT_OUT = ("empty_rows", "total_row", "note_rows", "units_row")


@dataclass(frozen=True)
class Predicted:
    model: Path
    rows: int


def predict_table(
    given: str,
    data: str,
    to: Path,
    out: Path,
    keys: Mapping[str, Any],
    speak: Speak = lambda _: None,
) -> Predicted:
    """`keys` say how the table is written, where that is neither plain nor as the run's was."""
    try:
        table = FileOptions(data=data, **{k: v for k, v in keys.items() if v is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            say("--{key}: {fault}.", key=fault["loc"][0], fault=fault["msg"])
        ) from None
    model = open_saved(file := model_file(given, out, speak), speak)
    check_destination(to, table.data, file)
    if isinstance(model._conform, MatrixRows):
        raise InputError(
            say("This model takes a sparse matrix, and no table. Load {file} in Python.", file=file)
        )
    learning = model._fitted.target.kind.learning
    if columns := learning.predicted_table(model, table.model_copy(update=_told(model, table))):
        with csv_file(to) as write:
            write(columns)
        return Predicted(file, len(next(iter(columns.values()))))
    return Predicted(file, _write_each_row(model, table, to))


def _write_each_row(model: SavedModel, table: FileOptions, to: Path) -> int:
    with _opened(model, table) as blocks:
        places = _places(model, blocks.names)
        named = (model._origin or {}).get("id")
        if not (id_column := named and match_name(str(named), blocks.names)) and named:
            log.warning(say("The table has no '{id}', so `row` alone names its rows.", id=named))

        def read() -> Iterator[tuple[Block, Any]]:
            for block in blocks.read([*{*places.values(), *([id_column] if id_column else ())}]):
                yield {name: block[own] for name, own in places.items()}, block.get(id_column or "")

        numeric = [n for n, rule in _rules(model).items() if rule.kind == "numeric"]
        if not (some := sample_of((block for block, _ in read()), numeric)):
            name = short_name(table.data)
            raise InputError(
                say("There are no rows in {file}. Check the export that made it.", file=name)
            )
        model, as_rows = _settled(model, some, table)
        odd = oddities(model._usual or {}, model._conform(as_rows(some)))
        rows, empty, unfamiliar = 0, 0, list[Unfamiliar]()
        with csv_file(to) as write:
            for block, ids in read():
                frame = model._conform(written := as_rows(block))
                found = [*model._lost(written, frame), *counted(odd, frame)]
                found += _unread(block, written) if not _rules(model) else ()
                answers = _answers(model, frame, rows)
                names: dict[str, Any] = {"row": np.arange(rows, rows + len(frame))}
                if id_column:
                    title = f"id:{named}" if named in {*names, *answers} else str(named)
                    names[title] = (ids if is_text(ids) else as_text(ids, ())).to_pandas()
                write(names | answers)
                empty += int(frame.isna().all(axis=1).sum())
                unfamiliar = summed([*unfamiliar, *found], rows := rows + len(frame))
    _warn_of_odd_rows(rows, empty, [*([ids] if id_column else ()), *block.values()])
    for repair in blocks.notes.repairs:
        if repair.code in _LEFT_OUT:
            log.warning(repair.message)
    lost = {cells.column for cells in unfamiliar if cells.cause == "unreadable" and cells.notable}
    for cells in sorted(unfamiliar, key=lambda cells: (cells.column, cells.cause)):
        if not (cells.cause == "emptied" and cells.column in lost):
            log.warning(cells.sentence())
    return rows


def _warn_of_odd_rows(rows: int, empty: int, last_block: list[Cells]) -> None:
    """They are predicted too, so that the lines match the table's."""
    if empty:
        log.warning(
            say(
                "In {empty:,} of {rows}, every column of the model is missing, so the prediction "
                "says nothing about the row.",
                empty=empty,
                rows=n_rows(rows),
            )
        )
    for *above, last in (cells[-100:].to_pylist() for cells in last_block if is_text(cells)):
        if last and last not in above and names_a_total(last):
            log.warning(say("The last row seems to hold totals. If so, ignore its prediction."))
            break


def _rules(model: SavedModel) -> Mapping[str, Any]:
    return getattr(getattr(model._conform, "conform", model._conform), "rules", {})


def _places(model: SavedModel, names: list[str]) -> dict[Any, str]:
    """The table's name for each column that the model needs, if it has one."""
    known = dict.fromkeys(names)
    return {
        label: own for label in model.feature_names_in_ if (own := match_name(str(label), known))
    }


def _told(model: SavedModel, given: FileOptions) -> dict[str, Any]:
    """How the run's table was laid out, where no flag says otherwise."""
    origin = model._origin or {}
    known = (key for key in LAYOUT_KEYS if origin.get(key) is not None)
    return {key: origin[key] for key in known if getattr(given, key) is None}


@contextmanager
def _opened(model: SavedModel, given: FileOptions) -> Iterator[Blocks]:
    """As the run's table was; and where that finds no columns, as the file itself shows."""
    origin, path = model._origin or {}, Path(given.data)
    ways = [given.model_copy(update=told)] if (told := _told(model, given)) else []
    open_as = partial(
        in_blocks, expected=str(model.feature_names_in_[0]), usual=origin.get("encoding")
    )
    faults: list[InputError] = []
    for options in [*ways, given][: 1 if path.is_fifo() else None]:
        with ExitStack() as stack:
            try:
                top = None  # if that alone cannot be read, the whole file will tell
                if path.is_file() and not given.query:
                    with suppress(InputError), open_as(options, head_only=True) as top:
                        pass
                if top:
                    _check_columns(model, top, given)
                _check_columns(model, blocks := stack.enter_context(open_as(options)), given)
            except InputError as fault:
                faults.append(fault)
                continue
            yield blocks
            return
    raise faults[-1]


def _check_columns(model: SavedModel, blocks: Blocks, options: FileOptions) -> None:
    places = _places(model, blocks.names)
    if lacking := [label for label in model.feature_names_in_ if label not in places]:
        raise InputError(
            say(
                "{file} lacks {columns}, which the model needs. It has {names}. Add or rename "
                "columns, or set --separator or --header if they were misread.",
                file=short_name(options.data),
                columns=quoted(lacking),
                names=quoted(blocks.names),
            )
        )


def _settled(
    model: SavedModel, some: Block, options: FileOptions
) -> tuple[SavedModel, Callable[[Block], pd.DataFrame]]:
    """The model, and what makes rows for it of a block."""
    reader = model._conform
    if isinstance(reader, PlainlyTyped):
        reader = replace(reader, conform=settled(reader.conform, some, options))
    elif isinstance(reader, Conform):
        reader = settled(reader, some, options)
    else:
        return model, as_trained(some, (model._origin or {}).get("forms", {}), options)
    as_frame = lambda block: pa.table(block).to_pandas(types_mapper=pd.ArrowDtype)  # noqa: E731
    return replace(model, _conform=reader), as_frame


def _unread(block: Block, typed: pd.DataFrame) -> Iterator[Unfamiliar]:
    for label, cells in block.items():
        gaps = typed[label].isna().to_numpy()
        if is_text(cells) and (lost := int((filled(as_text(cells, NO_VALUE)) & gaps).sum())):
            yield Unfamiliar(str(label), "unreadable", lost, len(typed))


def _answers(model: SavedModel, frame: pd.DataFrame, first: int) -> dict[str, Any]:
    try:
        predictions = model._fitted.predict_frame(frame)
    except Exception as error:
        raise FoldwiseError(
            say(
                "The model failed on rows {first:,} to {last:,}, so nothing was written. Look "
                "there for gaps or levels that it cannot take. {error}",
                first=first,
                last=first + len(frame) - 1,
                error=with_its_type(error),
            )
        ) from error
    columns = predictions.target.kind.examining.to_columns(predictions)
    return {name: values for name, values in columns.items() if name != "truth"}
