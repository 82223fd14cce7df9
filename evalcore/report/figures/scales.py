"""Ranges and tick labels, shared by the figures and by the pages' own small charts."""

import math
from collections.abc import Iterable, Sequence
from typing import Protocol

DPI = 176
PAGE_DPI = 110  # the size at which a page shows a figure
# A score this many times further off than the leaders spread would squash them into one dot.
# The farthest, which is usually the baseline, is let go sooner.
FAR, FARTHEST = 4, 1.5


class Interval(Protocol):
    @property
    def value(self) -> float | None: ...
    @property
    def low(self) -> float | None: ...
    @property
    def high(self) -> float | None: ...


def padded(values: Iterable[float | None], share: float = 0.06) -> tuple[float, float]:
    known = [value for value in values if value is not None] or [0.0]
    low, high = min(known), max(known)
    size = max(abs(low), abs(high))
    margin = (high - low) * share if high - low > size * 1e-9 else size * share or share
    return low - margin, high + margin


def window(scores: Sequence[Interval], *, including: float | None = None) -> tuple[float, float]:
    """The range that shows the first score and those near it. Far ones are left off the scale."""
    known = [(score.value, score) for score in scores if score.value is not None]
    shown = [] if including is None else [including]
    for position, (value, score) in enumerate(sorted(known, key=lambda s: abs(s[0] - known[0][0]))):
        # A score alone compares with nothing, so its nearest rival is always shown.
        spread = max(shown) - min(shown) if position > (including is None) else 0
        reach = spread * (FARTHEST if 1 < position == len(known) - 1 else FAR)
        if spread and not min(shown) - reach <= value <= max(shown) + reach:
            break
        # With no interval to set the scale, a tiny gap would be stretched over the whole axis.
        ends = (0.95 * value, 1.05 * value) if score.low is None else (score.low, score.high)
        shown += [end for end in (value, *ends) if end is not None]
    return padded(shown)


def tick_labels(ticks: Sequence[float]) -> list[str]:
    """Evenly spaced values, each with just the digits that tell it from the next."""
    size = max(map(abs, ticks), default=0) or 1
    step = abs(ticks[1] - ticks[0]) if len(ticks) > 1 else size
    last_digit = math.floor(math.log10(step) + 1e-6)
    if size >= 1e7 or size < 1e-4:
        digits = math.floor(math.log10(size) + 1e-6) - last_digit + 1
        labels = [f"{tick:.{digits}g}" if abs(tick) > step / 1e3 else "0" for tick in ticks]
    else:
        labels = [f"{tick:z,.{max(0, -last_digit)}f}" for tick in ticks]
    return [label.replace("-", "−") for label in labels]
