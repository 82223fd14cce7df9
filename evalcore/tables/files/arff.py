"""Weka's ARFF, dense or sparse. SciPy's reader refuses strings, and text that is not ASCII."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.wording import n_cells
from evalcore.tables.cells.arrays import Cells, as_text, from_text
from evalcore.tables.cells.dates import read_dates
from evalcore.tables.cells.limits import check_bytes, check_shape
from evalcore.tables.cells.notes import excerpt
from evalcore.tables.cells.table import Table, clean_names
from evalcore.tables.files.decoding import TextFile

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_BEFORE_COMMENT = re.compile(rf"(?:(?<![^\s,{{])(?:{_QUOTED})|[^%])*+")
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)")
_CELL = re.compile(rf"(?:^|,)\s*+((?:\d++\s++)?(?:{_QUOTED})|[^,]*+)")
_JAVA_DATE = {"yyyy": "%Y", "yy": "%y", "MMM": "%b", "MM": "%m", "dd": "%d", "HH": "%H"}
_JAVA_DATE |= {"mm": "%M", "ss": "%S", "'": ""}


@dataclass
class _Attribute:
    name: str
    kind: str
    rows: list[int] = field(default_factory=list)  # of the cells that are written
    cells: list[str] = field(default_factory=list)

    @property
    def levels(self) -> list[str]:
        return [*map(_unquote, _CELL.findall(self.kind[1:-1]))] if self.kind[:1] == "{" else []


def read_arff(file: TextFile) -> Table:
    attributes, places = [], list[int]()
    with file.open() as text:
        lines = ((n, s) for n, s in enumerate(map(_without_comment, text), 1) if s)
        for _, line in lines:
            if declared := _ATTRIBUTE.match(line):
                attributes.append(_Attribute(_unquote(declared[1]), declared[2]))
            elif line.lower().startswith("@data"):
                break
        check_shape(file.lines, len(attributes), file.name)
        if any(attribute.kind.lower() == "relational" for attribute in attributes):
            raise InputError(
                say("{file} has relational attributes. Flatten it to one table.", file=file.name)
            )
        for number, line in lines:
            for at, cell in _cells(line, len(attributes), number, file.name):
                attributes[at].rows.append(len(places))
                attributes[at].cells.append(cell)
            places.append(number)
    firsts = (level for attribute in attributes for level in attribute.levels[:1])
    check_bytes(len(places) * sum(map(len, firsts)), file.name)
    table = Table(file.name, {}, np.array(places, int), "line")
    names = clean_names([attribute.name for attribute in attributes], table.notes)
    for name, attribute in zip(names, attributes, strict=True):
        table.columns[name] = _column(attribute, table)
        table.categorical |= {name} if attribute.levels else set()
    return table


def _without_comment(line: str) -> str:
    before = _BEFORE_COMMENT.match(line) if "%" in line else None
    return (before[0] if before else line).strip()


def _cells(line: str, width: int, number: int, file: str) -> Iterator[tuple[int, str]]:
    if re.search(r",\s*+\{[\d.\s]++\}$", line):
        raise InputError(
            say(
                "Line {number} of {file} has a weight. Make that an attribute, and name it in "
                "--weight.",
                number=number,
                file=file,
            )
        )
    if not line.startswith("{"):
        if len(cells := _CELL.findall(line if "," in line else line.replace("\t", ","))) != width:
            raise InputError(
                say(
                    "Line {number} of {file} has {cells} where the table has {width}. Complete or "
                    "remove that line.",
                    number=number,
                    file=file,
                    cells=n_cells(len(cells)),
                    width=width,
                )
            )
        yield from enumerate(map(_unquote, cells))
        return
    for pair in filter(None, _CELL.findall(line[1:].removesuffix("}"))):
        parts = re.fullmatch(r"([0-9]{1,9})\s++(.+)", pair)
        if not (parts and int(parts[1]) < width and line.endswith("}")):
            raise InputError(
                say(
                    "Line {number} of {file} has '{text}'. Write each as {{position value, ...}}.",
                    number=number,
                    file=file,
                    text=excerpt(pair),
                )
            )
        yield int(parts[1]), _unquote(parts[2])


def _column(attribute: _Attribute, table: Table) -> Cells:
    """What a sparse row leaves out is 0, or the first level."""
    if levels := attribute.levels:
        known = {*levels, "?"}
        for row, cell in zip(attribute.rows, attribute.cells, strict=True):
            if cell not in known:
                raise InputError(
                    say(
                        "'{text}' at {place} of {file} is not among the declared values of "
                        "'{name}'. Correct it, or declare it.",
                        text=excerpt(cell),
                        place=table.where(np.array([row])),
                        file=table.name,
                        name=attribute.name,
                    )
                )
    positions = np.zeros(len(table), int)
    positions[attribute.rows] = np.arange(1, len(attribute.rows) + 1)
    cells = from_text([levels[0] if levels else "0", *attribute.cells]).take(positions)
    if re.match(r"(?i)(real|numeric|integer)\b", attribute.kind):
        return _as_declared_numbers(cells)
    if not (dated := re.fullmatch(r"(?i)date\s+(.+)", attribute.kind)):
        return cells
    form = re.sub("|".join(_JAVA_DATE), lambda part: _JAVA_DATE[part[0]], _unquote(dated[1]))
    dates = read_dates(cells, form, frozenset())
    return cells if dates.dirty.any() else pa.chunked_array([pa.array(dates.values)])


def _as_declared_numbers(cells: Cells) -> Cells:
    """So that 06 is no code. A column with other cells stays text, whose reader names them."""
    text = as_text(cells)
    for kind in (pa.int64(), pa.float64()):
        with suppress(pa.ArrowInvalid):
            return text.cast(kind)
    return cells


def _unquote(cell: str) -> str:
    if len(cell := cell.strip()) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"""\\(['"\\%])""", r"\1", cell[1:-1])
    return cell
