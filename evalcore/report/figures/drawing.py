"""From a run to its PNGs, in this process or in workers."""

import math
import re
import struct
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from gettext import NullTranslations
from typing import TYPE_CHECKING, Any

from evalcore.core.arrays import digest
from evalcore.core.messages import Message, catalogue, say, speaking, translate
from evalcore.core.wording import sentences
from evalcore.report.figures.charts import charts_of
from evalcore.report.figures.definition import Chart, Run, Subject

if TYPE_CHECKING:
    from evalcore.report.figures.canvas import Canvas

Map = Callable[[Callable[[Any], Any], list[Any]], Iterable[Any]]

HALF, THIRD = 4.65, 3.3  # inches: two or three panels across a page, and one across a phone
# A worker pays for importing matplotlib and for its copy of the run, so it gets several panels.
PANELS_A_JOB, MOST_JOBS = 7, 8


@dataclass(frozen=True)
class Panel:
    """One PNG of a chart."""

    chart: str
    subject: Subject
    width: float

    @property
    def file_name(self) -> str:
        """ASCII, and distinct even where the file system ignores case."""
        words = [re.sub("[^a-z0-9_]+", "", part.lower())[:40] for part in self.subject]
        if tuple(words) != self.subject:
            words.append(digest(self.subject)[:6])
        return "-".join(filter(None, [self.chart, *words])) + ".png"


@dataclass(frozen=True)
class Picture:
    file_name: str
    png: bytes
    alt: Message
    note: Message | None
    missing: frozenset[str]  # characters that no installed font could draw
    in_english: bool = False  # for want of a font for the language
    heading: Message | None = None  # its title, where that can stand for the chart's
    title_pixels: int = 0  # from the top of the picture to the foot of its title

    @property
    def pixels(self) -> tuple[int, int]:
        return struct.unpack(">II", self.png[16:24])


def plan_panels(run: Run) -> list[Panel]:
    panels: list[Panel] = []
    for name, chart in charts_of(run.result.data.problem).items():
        subjects = chart.subjects(run)
        width = HALF if len(subjects) in (1, 2, 4) else THIRD
        panels += [Panel(name, subject, width) for subject in subjects]
    return panels


def draw_run(run: Run, map_: Map | None = None) -> dict[Chart, list[Picture]]:
    """The pictures of each chart that applies, in the language that is being spoken."""
    charts, panels = charts_of(run.result.data.problem), plan_panels(run)
    count = min(MOST_JOBS, math.ceil(len(panels) / PANELS_A_JOB))
    jobs = [panels[start::count] for start in range(count)]
    drawn = (map_ or map)(partial(_draw_panels, run, catalogue()), jobs)
    by_file = {picture.file_name: picture for pictures in drawn for picture in pictures}
    by_chart: dict[Chart, list[Picture]] = {}
    for panel in panels:
        by_chart.setdefault(charts[panel.chart], []).append(by_file[panel.file_name])
    return by_chart


def take_picture(
    file_name: str, width: float, draw: Callable[["Canvas"], Message], names: str = ""
) -> Picture:
    """Pictures that share `names` have the same stand-ins for those that no font can draw."""
    # Imported late, so that a process that hands the drawing to workers never pays for it.
    from evalcore.report.figures import fonts
    from evalcore.report.figures.canvas import Canvas
    from evalcore.report.figures.stand_ins import StandIns

    in_english = not all(map(fonts.family_of, translate(say("Model"))))
    with speaking(None if in_english else catalogue()):
        canvas = Canvas(width)
        canvas.stand_ins = StandIns(names)
        description = draw(canvas)
        png = canvas.png()
    alt = say("{title}. {description}.", title=canvas.title, description=description)
    heading, missing = canvas.title if canvas.title_heads else None, canvas.stand_ins.missing
    foot, key = canvas.title_pixels(), canvas.stand_ins.key()
    note = sentences(key, canvas.note) if key else canvas.note
    return Picture(file_name, png, alt, note, missing, in_english, heading, foot)


def _draw_panels(run: Run, language: NullTranslations, panels: list[Panel]) -> list[Picture]:
    charts = charts_of(run.result.data.problem)
    names = " ".join([*run.looks, run.result.model_dump_json()])

    def picture(panel: Panel) -> Picture:
        draw, file = charts[panel.chart].draw, panel.file_name
        return take_picture(file, panel.width, lambda c: draw(c, run, *panel.subject), names)

    with speaking(language):
        return [picture(panel) for panel in panels]
