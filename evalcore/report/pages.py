"""What every page shares: the templates, their filters, and the way a page is written."""

import base64
import shlex
from datetime import datetime
from functools import cache
from pathlib import PurePath

from jinja2 import Environment, PackageLoader, StrictUndefined

from evalcore.core import wording
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import percent
from evalcore.formats.attempt import Attempt
from evalcore.report.alternatives import beside
from evalcore.report.figures.drawing import Picture
from evalcore.report.figures.scales import DPI, PAGE_DPI
from evalcore.report.plain import failure, focus_score, headline, inputs, recommendation
from evalcore.spec.recording import STORED_SPEC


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


def _without_folder(source: str) -> str:
    """A page is passed around, and a path tells of its writer's machine."""
    is_path = "://" not in source or source.startswith("sqlite:")
    return PurePath(source).name if is_path else source


def _portable(command: str) -> tuple[str, str]:
    """With no absolute path, and where it must then be run."""
    words = shlex.split(command)
    folders = {PurePath(word).parent for word in words if PurePath(word).is_absolute()}
    if len(folders) > 1 or words[2] == STORED_SPEC or words[2].startswith("sqlite:"):
        return shlex.join([*words[:2], STORED_SPEC]), "its folder"
    short = (PurePath(word).name if PurePath(word).is_absolute() else word for word in words)
    return shlex.join(short), "the table's folder" if folders else "any folder"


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
        without_folder=_without_folder,
        portable=_portable,
        headline=headline,
        beside=beside,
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
