"""One plot with its title, axes and legend. Users' text reaches matplotlib only through here.

Margins come from the measured widths of the labels, so a figure is rendered once: matplotlib's
layout engines would render it twice.
"""

import io
import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator, NullLocator
from matplotlib.transforms import offset_copy
from PIL import Image

from evalcore.core.messages import Message, say, translate, verbatim
from evalcore.formats.details import Curve
from evalcore.report.figures import fonts
from evalcore.report.figures.palette import GREY, GRID, INK, MUTED, Look
from evalcore.report.figures.scales import DPI, tick_labels

SIZE = 9.0  # points
TITLE_SIZE = 10.0
LINE = 0.165  # inches, as are the lengths below
EDGE = 0.08
GAP = 0.06


class Canvas:
    def __init__(self, width: float) -> None:
        self.width = width
        self.plot_height = min(0.62 * width, 2.6)
        self.figure = Figure(dpi=DPI, facecolor="white")
        self.figure.set_layout_engine("none")
        self._agg = FigureCanvasAgg(self.figure)
        self.axes = self.figure.add_axes((0, 0, 1, 1), facecolor="white", axisbelow=True)
        self.axes.spines[:].set_visible(False)
        self.axes.tick_params(length=0, pad=GAP * 72, labelsize=SIZE, labelcolor=MUTED)
        self.axes.tick_params(axis="x", pad=6)  # clear of the lowest label of the y axis
        self.axes.grid(False)
        self.title = verbatim("")
        self.note: Message | None = None  # for the page, under the panel
        self.missing: set[str] = set()  # characters that no installed font has
        self._left, self._right, self._bottom = EDGE, 0.25, EDGE
        self._x_label = self._y_label = ""
        self._legend: list[tuple[str, Line2D]] = []

    @property
    def plot_width(self) -> float:
        return self.width - self._left - self._right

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
        shown, font = self._literal(translate(text), size)
        if shift:
            style["transform"] = offset_copy(self.axes.transData, self.figure, shift, 0, "points")
        self.axes.text(x, y, shown, color=colour, va="center", **font, **style)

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
            (translate(label), Line2D([], [], solid_capstyle="butt", **_stroke(look, **style)))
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
            widest = max((fonts.width(text, SIZE) for text in labels), default=0)
            step = (ticks[1] - ticks[0]) / (high - low) if len(ticks) > 1 else 1
            self._right = max(self._right, widest / 2 + EDGE)
            if widest + 0.15 < step * self.plot_width:
                break
        self._left = max(self._left, widest / 2 + EDGE)
        self._ticks(self.axes.xaxis, ticks, labels, grid=True)
        self._bottom += LINE + GAP
        self._x_label = translate(label)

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
        self._name_y(ticks, labels, translate(label), grid=True)

    def rows(
        self,
        names: Sequence[str],
        label: Message | None = None,
        height: float = 0.29,
        size: float = SIZE,
    ) -> None:
        """A named row at y = 0, 1, 2 ..., from the top down. Long names may take two lines."""
        names = [*map(translate, names)]
        room = min(0.36 * self.width, 1.9)
        shown = [fonts.fitted(name, room, size, 2 if height > 0.25 else 1) for name in names]
        if "\n" in "".join(shown):
            height = max(height, 0.38)
        self.plot_height = max(height * len(names), 0.9)
        self.axes.set_ylim(len(names) - 0.5, -0.5)
        self._name_y(range(len(names)), shown, translate(label or ""), size=size, color=INK)

    def columns(self, names: Sequence[str], label: Message, size: float = SIZE) -> None:
        """A named column at x = 0, 1, 2 ...; names that do not fit side by side are stood up."""
        self.axes.set_xlim(-0.5, len(names) - 0.5)
        named = {
            at: translate(name) for at, name in enumerate(names) if name
        }  # the rest are not labelled
        apart = min((b - a for a, b in pairwise(named)), default=len(names))
        room = self.plot_width * apart / len(names) - GAP
        names = list(named.values())
        shown = [fonts.fitted(name, room, size, 2) for name in names]
        upright = all(fonts.width(name, size) <= room for name in names) or room > 0.8
        if upright:
            self._bottom += LINE * (2 if "\n" in "".join(shown) else 1) + GAP
        else:
            shown = [fonts.fitted(name, 1.4, size) for name in names]
            self._bottom += max(fonts.width(text, size) for text in shown) + GAP
        turn = 0 if upright else 90
        self._ticks(self.axes.xaxis, list(named), shown, size=size, color=INK, rotation=turn)
        self._x_label = translate(label)

    def row_values(self, values: Sequence[str]) -> None:
        """A column of text to the right of the rows."""
        values = [*map(translate, values)]
        self._right = max(fonts.width(value, SIZE) for value in values) + 0.22 + EDGE
        place = self.figure.dpi_scale_trans
        for row, value in enumerate(values):
            shown, font = self._literal(value, SIZE)
            self.axes.annotate(
                shown,
                (self.width - EDGE, row),
                xycoords=(place, "data"),
                annotation_clip=False,
                ha="right",
                va="center",
                color=INK,
                **font,
            )

    def finish(self) -> Figure:
        """Size the figure around the plot, and set the words that surround it."""
        inner = self.width - 2 * EDGE
        title = fonts.fitted(translate(self.title), inner, TITLE_SIZE, 2)
        top = EDGE + 0.19 * (title.count("\n") + 1) + 0.12
        under = self._place_legend(inner)
        if self._x_label:
            middle = self._left + self.plot_width / 2
            label = fonts.fitted(self._x_label, inner, SIZE)
            middle = min(middle, self.width - EDGE - fonts.width(label, SIZE) / 2)
            middle = max(middle, EDGE + fonts.width(label, SIZE) / 2)
            self._place(middle, under + EDGE, label, ha="center", va="bottom")
            under += LINE + GAP
        bottom = under + self._bottom
        height = bottom + self.plot_height + top
        if self._y_label:
            label = fonts.fitted(self._y_label, self.plot_height + 0.2, SIZE)
            self._place(EDGE, bottom + self.plot_height / 2, label, rotation=90, va="center")
        self._place(EDGE, height - EDGE, title, TITLE_SIZE, va="top", color=INK)
        self.figure.set_size_inches(self.width, height)
        across, up = 1 / self.width, 1 / height
        self.axes.set_position(
            (self._left * across, bottom * up, self.plot_width * across, self.plot_height * up)
        )
        # Left to itself, matplotlib measures every tick again to place its own, empty labels.
        self.axes.set_title("", y=1)
        for axis in (self.axes.xaxis, self.axes.yaxis):
            axis.set_label_coords(0, 0)
        return self.figure

    def texts(self) -> list[str]:
        """Every text that the finished figure holds, as it is drawn."""
        held = self.figure.findobj(Text)
        return [text.get_text() for text in held if text.get_visible() and text.get_text()]

    def png(self) -> bytes:
        """With a palette, for a third of the size. Tints lighter than #f0f0f0 turn white."""
        self.finish()
        self._agg.draw()
        size = self._agg.get_width_height()
        pixels = Image.frombuffer("RGBA", size, bytes(self._agg.buffer_rgba())).convert("RGB")
        image = pixels.quantize(method=Image.Quantize.FASTOCTREE)
        palette, paper = image.getpalette() or [], 3 * image.tobytes()[0]
        palette[paper : paper + 3] = [255, 255, 255]  # averaging leaves the paper off-white
        image.putpalette(palette)
        stream = io.BytesIO()
        image.save(stream, "png", compress_level=4, dpi=(DPI, DPI))
        return stream.getvalue()

    def _place_legend(self, room: float) -> float:
        """Under the plot, in as many columns as fit. Returns the height it takes."""
        if not self._legend:
            return 0
        handle = 0.55
        labels = [fonts.fitted(label, room - handle, SIZE) for label, _ in self._legend]
        widest = max(fonts.width(label, SIZE) for label in labels) + handle
        across = max(1, min(len(labels), int(room / widest)))
        down = math.ceil(len(labels) / across)
        start = min(self._left, EDGE + room - across * widest)
        for at, (label, (_, line)) in enumerate(zip(labels, self._legend, strict=True)):
            x = start + widest * (at % across)
            y = EDGE + (down - at // across - 0.5) * 0.2
            line.set(data=([x, x + 0.14, x + 0.28], [y] * 3), markevery=[1])
            line.set_transform(self.figure.dpi_scale_trans)
            self.figure.add_artist(line)
            self._place(x + 0.36, y, label, va="center", color=INK)
        return down * 0.2 + GAP

    def _place(self, x: float, y: float, text: str, size: float = SIZE, **style: Any) -> None:
        shown, font = self._literal(text, size)
        inches = self.figure.dpi_scale_trans
        style.setdefault("color", MUTED)
        self.figure.text(x, y, shown, transform=inches, **font, **style)

    def _name_y(self, at: Sequence[float], names: list[str], label: str, **style: Any) -> None:
        self._ticks(self.axes.yaxis, at, names, **style)
        widest = max((fonts.width(name, style.get("size", SIZE)) for name in names), default=0)
        self._left = EDGE + widest + GAP + (LINE + GAP if label else 0)
        self._y_label = label

    def _ticks(
        self,
        axis: Axis,
        at: Sequence[float],
        names: list[str],
        grid: bool = False,
        size: float = SIZE,
        **style: Any,
    ) -> None:
        shown, font = self._literal("\t".join(names), size)
        axis.set_ticks(at, shown.split("\t") if names else [], **(font | style))
        if grid:
            axis.grid(True, color=GRID, linewidth=0.8, linestyle="-")

    def _literal(self, text: str, size: float) -> tuple[str, dict[str, Any]]:
        """The text, and the properties under which matplotlib draws it as it is written."""
        families = {fonts.BUNDLED: None}
        for character in sorted(set(text) - {"\n", "\t"}):
            if family := fonts.family_of(character):
                families[family] = None
            elif character.isprintable():
                self.missing.add(character)
                text = text.replace(character, "□")
            else:
                text = text.replace(character, " ")
        font = {"family": list(families), "size": size, "weight": "normal", "style": "normal"}
        return text, font | {"parse_math": False, "usetex": False}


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
