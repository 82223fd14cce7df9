"""What surrounds a plot: its title, the labels of its axes and its legend. And the PNG of it all.

Matplotlib's constrained layout sets the margins. It shortens no text, and it takes the figure's
size as given, so those two are decided here.
"""

import io
import math
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import offset_copy
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from evalcore.core.messages import Message, translate, verbatim
from evalcore.report.figures import fonts
from evalcore.report.figures.palette import INK, MUTED
from evalcore.report.figures.scales import DPI
from evalcore.report.figures.stand_ins import StandIns

SIZE = 9.0  # points
TITLE_SIZE = 10.0
LINE = 0.17  # inches, as are the lengths below
EDGE = 0.08
GAP = 0.06
KEY = 0.55  # a legend's sample of a line, with the space on both sides


class Frame:
    def __init__(self, width: float) -> None:
        self.width = width
        self.plot_height = min(0.62 * width, 2.6)  # about: the layout has the last word
        self.figure = Figure(dpi=DPI, facecolor="white")
        self.figure.set_layout_engine("none")
        self._agg = FigureCanvasAgg(self.figure)
        self.axes = self.figure.add_subplot(facecolor="white", axisbelow=True, frameon=False)
        self.title = verbatim("")
        self.title_heads = True  # whether it says what the chart is, and not only of what
        self.note: Message | None = None  # for the page, under the panel
        self.stand_ins = StandIns()
        self._x_label = self._y_label = ""
        # How far the labels of the ticks reach from the plot: below it, and to its left.
        self._below = self._left = 0.0
        self._legend: list[tuple[str, Line2D]] = []

    def finish(self) -> None:
        """Lays the figure out, once. An engine that is left on it would run at every drawing."""
        inner = self.width - 2 * EDGE
        title = fonts.fitted(self._said(self.title), inner, TITLE_SIZE, 2)
        x_label = fonts.fitted(self._x_label, inner, SIZE)
        y_label = fonts.fitted(self._y_label, self.plot_height + 0.2, SIZE)
        lines = title.count("\n") + 1 + bool(x_label) + self._add_legend(inner)
        height = self.plot_height + self._below + LINE * lines + 4 * EDGE
        self.figure.set_size_inches(self.width, height + EDGE * bool(self._legend))
        self._write(
            self.figure.suptitle("", x=EDGE / self.width, ha="left"), title, TITLE_SIZE, INK
        )
        self._write(self.axes.xaxis.label, x_label)
        self._write(self.axes.yaxis.label, y_label)
        self.axes.yaxis.label.set_visible(bool(y_label))
        self._pin_labels()
        ConstrainedLayoutEngine(h_pad=EDGE, w_pad=EDGE).execute(self.figure)
        self._keep_x_label_inside(fonts.width(x_label, SIZE))

    def title_pixels(self) -> int:
        """Of the finished figure."""
        return math.ceil(self.figure.bbox.height - self.figure.texts[0].get_window_extent().y0) + 1

    def texts(self) -> list[str]:
        """Every text that the finished figure holds, as it is drawn."""
        held = self.figure.findobj(Text)
        return [text.get_text() for text in held if text.get_visible() and text.get_text()]

    def png(self) -> bytes:
        """With a palette, for a third of the size. Tints lighter than #f0f0f0 turn white."""
        self.finish()
        self._agg.draw()
        size = self._agg.get_width_height()
        pixels = Image.frombuffer("RGBX", size, self._agg.buffer_rgba(), "raw", "RGBX", 0, 1)
        image = pixels.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
        palette, paper = image.getpalette() or [], 3 * image.crop((0, 0, 1, 1)).tobytes()[0]
        palette[paper : paper + 3] = [255, 255, 255]  # averaging leaves the paper off-white
        image.putpalette(palette)
        stream, about = io.BytesIO(), PngInfo()
        if key := self.stand_ins.key():  # for where the file is shown without its page
            about.add_itxt("Comment", translate(key))
        image.save(stream, "png", compress_level=4, dpi=(DPI, DPI), pnginfo=about)
        return stream.getvalue()

    def _add_legend(self, room: float) -> int:
        """Under the plot, in as many columns as fit. Returns how many lines it takes."""
        if not self._legend:
            return 0
        labels = [fonts.fitted(label, room - KEY, SIZE) for label, _ in self._legend]
        widest = max(fonts.width(label, SIZE) for label in labels) + KEY
        down = math.ceil(len(labels) / max(1, int(room / widest)))
        legend = self.figure.legend(
            [line for _, line in self._legend],
            [""] * len(labels),
            loc="outside lower center",
            ncols=math.ceil(len(labels) / down),
            fontsize=SIZE,
            frameon=False,
            borderpad=0,
            labelspacing=0.4,
            columnspacing=1.5,
        )
        for text, label in zip(legend.get_texts(), labels, strict=True):
            self._write(text, label, colour=INK)
        return down

    def _pin_labels(self) -> None:
        """Or matplotlib would measure the ticks again, three times over, to place them."""
        corner = self.axes.transAxes
        below = offset_copy(corner, self.figure, y=-self._below - GAP)
        left = offset_copy(corner, self.figure, x=-self._left - GAP)
        self.axes.xaxis.set_label_coords(0.5, 0, below)
        self.axes.yaxis.set_label_coords(0, 0.5, left)
        self.axes.set_title("", y=1)

    def _keep_x_label_inside(self, width: float) -> None:
        """The layout centres it under the plot, even if it then leaves the figure."""
        start, end = self.axes.get_position().intervalx * self.width
        middle = min(max((start + end) / 2, EDGE + width / 2), self.width - EDGE - width / 2)
        self.axes.xaxis.label.set_x((middle - start) / (end - start))

    def _write(self, place: Text, text: str, size: float = SIZE, colour: str = MUTED) -> None:
        shown, font = self._literal(text, size)
        place.set(text=shown, color=colour, **font)

    def _said(self, text: str) -> str:
        """Comes before the text is fitted, which would cut a name in two."""
        return self.stand_ins.drawable(translate(text))

    def _literal(self, text: str, size: float) -> tuple[str, dict[str, Any]]:
        """The text, and the properties under which matplotlib draws it as it is written."""
        text, families = self.stand_ins.drawable(text), {fonts.BUNDLED: None}
        for character in sorted(set(text) - {"\n", "\t"}):
            if family := fonts.family_of(character):
                families[family] = None
            else:  # it is not printable
                text = text.replace(character, " ")
        font = {"family": list(families), "size": size, "weight": "normal", "style": "normal"}
        return text, font | {"parse_math": False, "usetex": False}
