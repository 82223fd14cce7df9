"""What every page shares: the templates, their filters, and the way a page is written."""

import base64
from datetime import datetime
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from evalcore import wording
from evalcore.documents.attempt import Attempt
from evalcore.records import BASELINE
from evalcore.report.figures.drawing import Picture
from evalcore.report.figures.scales import DPI, PAGE_DPI, percent
from evalcore.report.plain import failure, focus_score, headline, inputs, recommendation


def render(template: str, **context: object) -> str:
    return _environment().get_template(template).render(context)


def font_notice(pictures: list[Picture]) -> str | None:
    missing = sorted({character for picture in pictures for character in picture.missing})
    if not missing:
        return None
    return (
        f"No installed font can draw {wording.quoted(missing, most=3)}, so the figures show boxes. "
        "Install a font that has them (for Chinese, Noto Sans CJK: apt install fonts-noto-cjk), "
        "then run foldwise report on the run's folder."
    )


def _data_address(picture: Picture) -> str:
    return "data:image/png;base64," + base64.b64encode(picture.png).decode()


def _shown_size(picture: Picture) -> list[int]:
    return [round(pixels * PAGE_DPI / DPI) for pixels in picture.pixels]


def _moment(created: str) -> str:
    return datetime.fromisoformat(created).strftime("%Y-%m-%d %H:%M %Z").strip()


def _probability(value: float | None) -> str:
    return "n/a" if value is None else "< 0.001" if value < 0.001 else f"{value:.3f}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("evalcore.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        number=wording.number,
        counted=wording.count,
        listing=wording.listing,
        whole="{:,}".format,
        percent=percent,
        probability=_probability,
        moment=_moment,
        headline=headline,
        failure=failure,
        inputs=inputs,
        recommendation=recommendation,
        focus_score=focus_score,
        data_address=_data_address,
        shown_size=_shown_size,
    )
    environment.tests["attempt"] = lambda run: isinstance(run, Attempt)
    environment.globals.update(span=wording.span, BASELINE=BASELINE)
    return environment
