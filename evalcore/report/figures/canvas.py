"""One plot: its marks and its axes. Every text is translated here, and drawn as it is written."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, NullLocator
from matplotlib.transforms import offset_copy

from evalcore.core.messages import Message, say
from evalcore.formats.base import Curve
from evalcore.report.figures import fonts
from evalcore.report.figures.frame import GAP, LINE, SIZE, Frame
from evalcore.report.figures.palette import GREY, GRID, INK, MUTED, Look
from evalcore.report.figures.scales import tick_labels

X_GAP = 0.085  # inches from the plot to the labels of x, which clears the lowest label of y


class Canvas(Frame):
    def __init__(self, width: float) -> None:
        super().__init__(width)
        self._beside = 0.3  # about the width that words and margins take from the plot

    def text(
        self,
        x: float,
        y: float,
        text: Message,
        size: float = SIZE,
        colour: str = INK,
        shift: float = 0,  # in points, to the right
        **style: Any,
    ) -> None:
        shown, font = self._literal(self._said(text), size)
        if shift:
            style["transform"] = offset_copy(self.axes.transData, self.figure, shift, 0, "points")
        self.axes.text(x, y, shown, color=colour, va="center", in_layout=False, **font, **style)

    def line(self, x: Sequence[Any], y: Sequence[Any], look: Look, **style: Any) -> None:
        self.axes.plot(x, y, **_stroke(look, **style))

    def curve(self, curve: Curve, look: Look, *, band: bool = True, **style: Any) -> None:
        if band and curve.low and curve.high:
            shade: dict[str, Any] = {"color": look.colour, "alpha": 0.15, "linewidth": 0}
            self.axes.fill_between(curve.x, curve.low, curve.high, **shade)
        self.line(curve.x, curve.y, look, **style)

    def dots(self, x: Sequence[Any], y: Sequence[Any], look: Look, **style: Any) -> None:
        self.line(x, y, look, **({"marker": look.marker, "linestyle": "none"} | style))

    def cloud(
        self, x: Sequence[float], y: Sequence[float], weights: Sequence[float], look: Look
    ) -> None:
        """Many rows. A dot's area follows its weight, if it has one."""
        size, alpha = (4.5, 0.7) if len(x) <= 200 else (3, 0.4)
        if not weights:
            self.dots(x, y, look, markersize=size, alpha=alpha)
            return
        areas = [size**2 * min(max(weight, 0.1), 12) for weight in weights]
        self.axes.scatter(x, y, areas, look.colour, alpha=alpha, linewidths=0, zorder=2)
        self.note = say("A larger dot has more weight.")

    def guide(self, x: Sequence[float], y: Sequence[float]) -> None:
        """A reference line, such as chance."""
        self.line(x, y, Look(GREY, (3, 3)), linewidth=1, zorder=1.5)

    def key(self, label: Message, look: Look, **style: Any) -> None:
        self._legend.append(
            (self._said(label), Line2D([], [], solid_capstyle="butt", **_stroke(look, **style)))
        )

    def shades(self, shares: Sequence[Sequence[float]], colour: str) -> None:
        """A grid of cells, from white at 0 to the colour at 1."""
        ramp = LinearSegmentedColormap.from_list("", ["#ebeef2", colour])
        x, y = ([at - 0.5 for at in range(n + 1)] for n in (len(shares[0]), len(shares)))
        self.axes.pcolormesh(x, y, shares, cmap=ramp, vmin=0, vmax=1, edgecolor="white", lw=0.6)

    def x_axis(
        self, label: Message, limits: tuple[float, float] | None = None, *, whole: bool = False
    ) -> None:
        """Call after the y axis, which decides how much room is left."""
        low, high = limits or self.axes.get_xlim()
        self.axes.set_xlim(low, high)
        for bins in range(6, 0, -1):
            ticks = _round_values(low, high, bins, whole)
            labels = tick_labels(ticks)
            widest = fonts.width(_widest(labels), SIZE)
            step = (ticks[1] - ticks[0]) / (high - low) if len(ticks) > 1 else 1
            if widest + 0.15 < step * (self.width - self._beside - widest / 2):
                break
        self._ticks(self.axes.xaxis, ticks, labels, grid=True)
        self._below = X_GAP + 0.8 * LINE
        self._x_label = self._said(label)

    def y_axis(
        self,
        label: Message,
        limits: tuple[float, float] | None = None,
        *,
        log_beyond: float | None = None,
    ) -> None:
        low, high = limits or self.axes.get_ylim()
        if log_beyond is None:
            ticks = _round_values(low, high, 6, whole=False)
            labels = tick_labels(ticks)
        else:
            self.axes.set_yscale("symlog", linthresh=log_beyond)
            self.axes.yaxis.set_minor_locator(NullLocator())
            ticks = _powers_of_ten(low, high, log_beyond)
            labels = [tick_labels([tick])[0] for tick in ticks]
            label = say("{label}, log scale", label=label)
        self.axes.set_ylim(low, high)
        self._name_y(ticks, labels, self._said(label), grid=True)

    def rows(
        self,
        names: Sequence[str],
        label: Message | None = None,
        height: float = 0.29,
        size: float = SIZE,
    ) -> None:
        """A named row at y = 0, 1, 2 ..., from the top down. Long names may take two lines."""
        names = [*map(self._said, names)]
        room = min(0.36 * self.width, 1.9)
        shown = [fonts.fitted(name, room, size, 2 if height > 0.25 else 1) for name in names]
        if "\n" in "".join(shown):
            height = max(height, 0.38)
        self.plot_height = max(height * len(names), 0.9)
        self.axes.set_ylim(len(names) - 0.5, -0.5)
        self._name_y(range(len(names)), shown, self._said(label or ""), size=size, color=INK)

    def columns(self, names: Sequence[str], label: Message, size: float = SIZE) -> None:
        """A column at x = 0, 1, 2 ..., named unless blank. Names too wide for that are stood up."""
        self.axes.set_xlim(-0.5, len(names) - 0.5)
        named = {at: self._said(name) for at, name in enumerate(names) if name}
        apart = min((b - a for a, b in pairwise(named)), default=len(names))
        room = (self.width - self._beside) * apart / len(names) - GAP
        names = list(named.values())
        shown = [fonts.fitted(name, room, size, 2) for name in names]
        upright = all(fonts.width(name, size) <= room for name in names) or room > 0.8
        if upright:
            self._below = X_GAP + LINE * (1.8 if "\n" in "".join(shown) else 0.8)
        else:
            shown = [fonts.fitted(name, 1.4, size) for name in names]
            self._below = X_GAP + fonts.width(_widest(shown), size)
        turn = 0 if upright else 90
        self._ticks(self.axes.xaxis, list(named), shown, size=size, color=INK, rotation=turn)
        self._x_label = self._said(label)

    def row_values(self, values: Sequence[str]) -> None:
        """A column of text to the right of the rows."""
        values = [*map(self._said, values)]
        widest = _widest(values)
        column = fonts.width(widest, SIZE) + 0.22
        self._beside += column
        place = offset_copy(self.axes.get_yaxis_transform(), self.figure, column)
        for row, value in enumerate(values):
            text = self.axes.text(1, row, "", ha="right", va="center", transform=place)
            text.set_in_layout(value == widest)  # they all end at one edge
            self._write(text, value, colour=INK)

    def _name_y(self, at: Sequence[float], names: list[str], label: str, **style: Any) -> None:
        self._y_label = label
        self._ticks(self.axes.yaxis, at, names, **style)
        widest = fonts.width(_widest(names), style.get("size", SIZE))
        self._left = GAP + widest
        self._beside += widest + (LINE + GAP if label else 0)

    def _ticks(
        self,
        axis: Axis,
        at: Sequence[float],
        names: list[str],
        grid: bool = False,
        size: float = SIZE,
        **style: Any,
    ) -> None:
        pad = 72 * (X_GAP if axis is self.axes.xaxis else GAP)
        lines: dict[str, Any] = {"grid_color": GRID, "grid_linewidth": 0.8, "grid_linestyle": "-"}
        axis.set_tick_params(length=0, pad=pad, gridOn=grid, **lines)
        shown, font = self._literal("\t".join(names), size)
        labels = shown.split("\t") if names else []
        style.setdefault("color", MUTED)
        ticks = axis.set_ticks(at, labels, **(font | style))
        # The layout is slow to measure labels, so it is given only those that stick out.
        outermost = [*labels[:1], *labels[-1:]]
        if axis is self.axes.yaxis:
            outermost = [] if self._y_label else [_widest(labels)]
        for tick, label in zip(ticks, labels, strict=False):
            tick.label1.set_in_layout(label in outermost)


def _widest(texts: Sequence[str]) -> str:
    return max(texts, key=lambda text: fonts.width(text, SIZE), default="")


def _stroke(look: Look, **style: Any) -> dict[str, Any]:
    pattern = (0, look.dashes) if look.dashes else "-"
    plain = {"linewidth": 1.7, "markersize": 5.5, "markeredgewidth": 0, "marker": "none"}
    return plain | {"color": look.colour, "linestyle": pattern} | style


def _round_values(low: float, high: float, bins: int, whole: bool) -> list[float]:
    locator = MaxNLocator(bins, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=2)
    slack = (high - low) * 1e-9
    return [float(t) for t in locator.tick_values(low, high) if low - slack <= t <= high + slack]


def _powers_of_ten(low: float, high: float, smallest: float) -> list[float]:
    first, last = round(math.log10(smallest)), math.ceil(math.log10(max(-low, high)))
    powers = [10.0**power for power in range(first, last + 1, (last - first) // 5 + 1)]
    # Over many decades, the linear stretch around zero is too short to hold its own labels.
    ticks = [0.0, *powers, *(-power for power in powers)]
    if last - first > 8:
        ticks = [tick for tick in ticks if abs(tick) != powers[0]]
    return sorted(tick for tick in ticks if low <= tick <= high)
