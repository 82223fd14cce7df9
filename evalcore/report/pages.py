"""What every page shares: the templates, their filters, and the way a page is written.

A template's own words are in `{% trans %}`, or in `_()` where a value is due. A Message is
translated as it is printed, so nothing may flatten it first: use `commas` and not `join` or `~`.
"""

import base64
import re
from functools import cache
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from evalcore.core import codes, wording
from evalcore.core.chinese import has_chinese, set_together
from evalcore.core.messages import Message, catalogue, say, translate
from evalcore.core.predictions import BASELINE
from evalcore.formats.attempt import Attempt
from evalcore.report import alerts, cells, plain
from evalcore.report.alternatives import beside
from evalcore.report.compiled import CompiledTemplates
from evalcore.report.figures.drawing import Picture
from evalcore.report.figures.scales import DPI, PAGE_DPI
from evalcore.report.watch_lines import deciding_test, trial_note

_ENDED = "\ufdd1"  # no character. It marks our own Chinese full stop, which no space may follow


def render(template: str, **context: object) -> str:
    return re.sub(rf"{_ENDED}\s*", "", _environment().get_template(template).render(context))


def font_notice(pictures: list[Picture]) -> Message | None:
    missing = sorted({character for picture in pictures for character in picture.missing})
    numbered = say("Names that cannot be drawn are numbered, with a key under each figure.")
    if any(picture.in_english for picture in pictures):
        notice = say(
            "No installed font can draw Chinese, so the figures are in English. Install Noto Sans "
            "CJK (apt install fonts-noto-cjk), then run foldwise report on the run's folder."
        )
    elif missing:
        notice = say(
            "No installed font can draw {characters}. "
            "Install a font that has them (for Chinese, Noto Sans CJK: apt install fonts-noto-cjk)"
            ", then run foldwise report on the run's folder.",
            characters=wording.quoted(missing, most=3),
        )
    else:
        return None
    return wording.sentences(notice, numbered) if missing else notice


def _source(name: str) -> tuple[str, str, None]:
    package, _, file = name.rpartition(":")
    path = files(package or __package__) / "templates" / file
    return path.read_text("utf-8"), str(path), None


def _printed(value: object) -> object:
    return _ended(cells.as_html(value)) if isinstance(value, Message) else value


def _ended(html: Markup) -> Markup:
    return html + _ENDED if html.endswith("。") and catalogue().info() else html


def _filled(words: str, values: dict[str, object]) -> Markup:
    """The words are ours and may hold markup. The values are escaped."""
    printed = {name: _printed(value) for name, value in values.items()}
    pieces = [str(Markup(piece) % printed) for piece in re.split(r"(%\(\w+\)s)", words)]
    return _ended(Markup(set_together(pieces) if has_chinese(words) else "".join(pieces)))


def _gettext(words: str, /, **values: object) -> Markup:
    return _filled(catalogue().gettext(words), values)


def _ngettext(one: str, many: str, n: int, /, **values: object) -> Markup:
    return _filled(catalogue().ngettext(one, many, n), values | {"num": f"{n:,}"})


def _data_address(picture: Picture) -> str:
    return "data:image/png;base64," + base64.b64encode(picture.png).decode()


def _shown_size(picture: Picture) -> list[int]:
    return [round(pixels * PAGE_DPI / DPI) for pixels in picture.pixels]


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FunctionLoader(_source),
        extensions=["jinja2.ext.i18n"],
        finalize=_printed,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=CompiledTemplates(__file__),
    )
    environment.policies["ext.i18n.trimmed"] = True
    environment.newstyle_gettext = True  # type: ignore[attr-defined]
    environment.filters.update(
        text=translate,  # for an attribute, which can hold no markup
        truncate=cells.shortened,
        number=wording.number,
        listing=wording.listing,
        commas=wording.commas,
        n_rows=wording.n_rows,
        n_splits=wording.n_splits,
        whole="{:,}".format,
        percent=wording.percent,
        probability=cells.probability,
        moment=cells.moment,
        without_folder=cells.without_folder,
        portable=cells.portable,
        beside=beside,
        trial_note=trial_note,
        deciding_test=deciding_test,
        interval=plain.interval,
        finding_alerts=alerts.of_findings,
        gate_alerts=alerts.of_gates,
        headline=plain.headline,
        failure=plain.failure,
        inputs=plain.inputs,
        pipeline_notes=plain.pipeline_notes,
        recommendation=plain.recommendation,
        focus_score=plain.focus_score,
        score_heading=plain.score_heading,
        data_address=_data_address,
        shown_size=_shown_size,
    )
    environment.tests["attempt"] = lambda run: isinstance(run, Attempt)
    environment.globals.update(
        gettext=_gettext,
        ngettext=_ngettext,
        language=lambda: catalogue().info().get("language", "en").replace("_", "-"),
        codes=codes,
        comma=wording.commas(["", ""]),  # between items that hold markup
        span=wording.span,
        BASELINE=BASELINE,
    )
    return environment
