"""Where a command's words go, translated. Users' text is never read as markup or escape codes."""

from __future__ import annotations

import logging
import os
import sys
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

import click
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from evalcore.core.chinese import has_chinese, unbroken
from evalcore.core.messages import Message, say, translate
from evalcore.core.wording import printable
from evalcore.locale.languages import Language, in_language

if TYPE_CHECKING:
    from evalcore.core.notes import Severity

SEVERITY_STYLES: dict[Severity, str] = {"serious": "bold red", "warning": "yellow", "info": "dim"}


def plain(text: object, style: str = "") -> Text:
    return Text(printable(translate(text) if isinstance(text, str) else text), style)


def speak(language: Language) -> None:
    """Until the command has ended, so that its error is in that language too."""
    click.get_current_context().find_root().with_resource(in_language(language))


def _wrapped(text: Text, width: int) -> Text:
    """Rich breaks a line at spaces alone, which leaves Chinese ragged."""
    if not has_chinese(text.plain):
        return text
    lines = []
    for paragraph in text.plain.split("\n"):
        lines.append("")
        for piece in unbroken(paragraph):
            if lines[-1] and cell_len(lines[-1] + piece.rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    return Text("\n".join(map(str.rstrip, lines)), text.style)


def complain(message: str, prefix: str = say("Error: ")) -> None:
    Console(stderr=True).print(plain(prefix, "bold red") + plain(message), soft_wrap=True)


class Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        told = record.msg if isinstance(record.msg, Message) else record.getMessage()
        complain(told, say("Warning: "))


class Terminal:
    """With `as_json`, standard output is kept for the result, even from child processes."""

    def __init__(self, as_json: bool = False) -> None:
        self._result = None
        if as_json:
            sys.stdout.flush()
            self._result = os.dup(1)
            os.dup2(2, 1)
        self._console = Console(stderr=as_json)
        if not self._console.is_terminal:
            self._console.width = max(self._console.width, 120)

    def result(self, json: str, show: Callable[[], None]) -> None:
        if self._result is None:
            show()
            return
        with os.fdopen(self._result, "w", encoding="utf-8", errors="replace") as output:
            output.write(f"{json}\n")

    def line(self, text: object = "", style: str = "") -> None:
        shown, wraps = plain(text, style), self._console.is_terminal
        self._console.print(
            _wrapped(shown, self._console.width) if wraps else shown, soft_wrap=not wraps
        )

    def labelled(self, label: str, value: object, style: str = "bold") -> None:
        """On one line whatever the width, so that a path or an address can be copied."""
        self._console.print(plain(label, style) + " " + plain(value), soft_wrap=True)

    def aligned(self, label: str, value: object) -> None:
        """The same, in line with the items."""
        shown = translate(label)
        self.labelled(shown + " " * (9 - cell_len(shown)), value)

    def item(self, label: str, text: str, style: str = "bold") -> None:
        if not self._console.is_terminal:
            self.aligned(label, text)
            return
        grid = Table.grid()
        grid.add_column(width=10, no_wrap=True)
        grid.add_column(overflow="fold")
        grid.add_row(plain(label, style), _wrapped(plain(text), self._console.width - 10))
        self._console.print(grid)

    def table(self, rows: list[list[str]], numbers: Collection[int] = (), bold: str = "") -> None:
        """The first row is the header. The row that starts with `bold` stands out."""
        table = Table(box=None, pad_edge=False, header_style="underline")
        for index, title in enumerate(rows[0]):
            justify = "right" if index in numbers else "left"
            table.add_column(plain(title), justify=justify, overflow="fold")  # type: ignore[arg-type]
        for row in rows[1:]:
            table.add_row(*map(plain, row), style="bold" if row[0] == bold else None)
        self._console.print(table)


class ProgressBar:
    """On standard error. Without a terminal, a line for each step and each quarter."""

    def __init__(self) -> None:
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

        console = Console(stderr=True)
        self._bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TextColumn("{task.percentage:>3.0f}%"),
            TimeElapsedColumn(),
            console=console,
            transient=True,
            disable=not console.is_terminal,
            refresh_per_second=4,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("starting", total=1.001)  # so that the clock runs on
        self._shown = ("", 0)

    def hide(self) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def show(self, doing: str, share: float) -> None:
        self._bar.start()
        self._bar.update(self._task, description=printable(translate(doing)), completed=share)
        quarter = (doing, min(int(share * 4), 3))
        if self._bar.disable and quarter != self._shown:
            line = f"{translate(doing)} {share:.0%}" if doing == self._shown[0] else doing
            self._bar.console.print(plain(line), soft_wrap=True)
            self._shown = quarter
