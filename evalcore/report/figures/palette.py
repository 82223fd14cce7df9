"""Colours. A model's look depends on the names alone, so it holds when the ranking changes."""

from collections.abc import Iterable
from dataclasses import dataclass

from evalcore.core.predictions import BASELINE

INK = "#1f2933"
MUTED = "#5b6673"
GRID = "#e6e9ed"
GREY = "#8c939b"

# Okabe and Ito's colour-blind-safe set, with two of Tol's in place of its yellow and black.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#332288", "#882255")
DASHES: tuple[tuple[float, ...], ...] = ((), (4, 1.5), (1, 1.5), (5, 1.5, 1, 1.5))
MARKERS = ("o", "s", "^", "D")
HOLLOW = {"markerfacecolor": "none", "markeredgewidth": 1.2}


@dataclass(frozen=True)
class Look:
    colour: str
    dashes: tuple[float, ...] = ()
    marker: str = "o"


def nth_look(position: int) -> Look:
    lap, colour = divmod(position, len(COLOURS))
    return Look(COLOURS[colour], DASHES[lap % len(DASHES)], MARKERS[lap % len(MARKERS)])


def model_looks(names: Iterable[str], retired: Iterable[str] = ()) -> dict[str, Look]:
    """`retired` models, which only older runs have, take the colours that are left."""
    order = dict.fromkeys([*sorted(names), *sorted(retired)])
    order.pop(BASELINE, None)
    return {BASELINE: Look(GREY)} | {name: nth_look(at) for at, name in enumerate(order)}
