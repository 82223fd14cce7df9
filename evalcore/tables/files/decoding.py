"""A file's bytes become text."""

import codecs
import re
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np

from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.tables.cells.limits import MAX_LINE

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252"]
_BYTES_JUDGED = 1_000_000
_CONTROL = re.compile("[\x01-\x08\x0e-\x19]|\0.\0")


@dataclass(frozen=True)
class TextFile:
    path: Path
    name: str
    encoding: str
    lines: int
    head: list[str]
    last_line: str

    def open(self) -> TextIO:
        return self.path.open(encoding=self.encoding)


def encoding_of(content: bytes) -> str:
    """Of a table or a spec."""
    if content.isascii() and b"\0" not in content:
        return "utf-8"
    import chardet

    found = chardet.detect(content, include_encodings=_ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"  # None says that it is not text, as decoding will


def decode(path: Path, name: str, encoding: str | None) -> TextFile:
    chosen = encoding or encoding_of(_telling_cells(path))
    try:
        is_utf8 = codecs.lookup(chosen).name == "utf-8"
        return _scan(path, name, "utf-8-sig" if is_utf8 else chosen)
    except LookupError:
        raise InputError(
            say("'{chosen}' is not an encoding. Try utf-8, gb18030 or cp1252.", chosen=chosen)
        ) from None
    except UnicodeError:
        raise _undecodable(path, name, chosen) from None


def _telling_cells(path: Path) -> bytes:
    """ASCII and repeats would drown the few words that tell, which may also lie far down."""
    found: dict[bytes, None] = {}
    with path.open("rb") as file:
        while block := file.read(60_000) + file.readline(MAX_LINE):
            if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and not found:
                return block
            cells = () if block.isascii() else re.split(rb"[,;\t\r\n]", block)
            found |= dict.fromkeys(cell for cell in cells if not cell.isascii())
            if found and file.tell() > _BYTES_JUDGED:
                break
    return b" ".join(found)


def _scan(path: Path, name: str, encoding: str) -> TextFile:
    with path.open(encoding=encoding) as file:
        start = file.read(4096)
        if len(_CONTROL.findall(start)) > len(start) / 100:
            raise _binary(name)
        file.seek(0)
        head: list[str] = []
        size = 0
        while len(head) < (300 if size < 500_000 else 12) and (line := file.readline(MAX_LINE)):
            if len(line) == MAX_LINE:
                raise _too_long(len(head) + 1, name)
            head.append(line)
            size += len(line)
        lines, last = sum(line.endswith("\n") for line in head), deque(head[-1:], maxlen=2)
        length = 0  # of the line that the last block ended in
        while block := file.read(60_000):  # larger blocks are mapped afresh each time, and slower
            if (length := length + len(block.partition("\n")[0])) >= MAX_LINE:
                raise _too_long(lines + 1, name)
            length = len(block) - end - 1 if (end := block.rfind("\n")) >= 0 else length
            lines += int(np.count_nonzero(np.frombuffer(block.encode(), np.uint8) == ord("\n")))
            last.append(block)
    tail = "".join(last)
    lines += bool(tail) and not tail.endswith("\n")
    return TextFile(path, name, encoding, lines, head, tail.rstrip().rpartition("\n")[2])


def _too_long(line: int, name: str) -> InputError:
    return InputError(
        say(
            "Line {line} of {name} is longer than the limit of {limit:,} characters. Save it with "
            "one row on each line.",
            line=line,
            name=name,
            limit=MAX_LINE,
        )
    )


def _binary(name: str) -> InputError:
    return InputError(
        say(
            "{name} is a binary file, not a table. Give CSV or like text, a workbook, Parquet, "
            "JSON Lines, ARFF, Stata, SPSS or SAS. If it is UTF-16 with no byte order mark, set "
            "--encoding utf-16-le.",
            name=name,
        )
    )


def _undecodable(path: Path, name: str, encoding: str) -> InputError:
    with path.open("rb") as file:
        if "16" not in encoding and b"\0" in file.read(4096):
            return _binary(name)
    with suppress(UnicodeError), path.open(encoding=encoding, errors="replace") as text:
        line = next((n for n, line in enumerate(text, 1) if "\ufffd" in line), 1)
        return InputError(
            say(
                "Line {line} of {name} is not {encoding} text. Set --encoding, or save it as "
                "UTF-8.",
                line=line,
                name=name,
                encoding=encoding,
            )
        )
    return InputError(
        say(
            "{name} is not {encoding} text. Set --encoding, or save it as UTF-8.",
            name=name,
            encoding=encoding,
        )
    )
