"""Values as a page writes them."""

import re
import shlex
from datetime import datetime
from pathlib import PurePath

from markupsafe import Markup, escape

from evalcore.core.chinese import HAN
from evalcore.core.messages import Message, say, translate
from evalcore.spec.recording import STORED_SPEC

_KEY_OR_FLAG = re.compile(r"`([^`]+)`|(?<![\w-])(--[a-z][a-z-]*)", re.ASCII)
_USERS_BACKTICK = "\ufdd0"  # no character, so no text should hold it


def as_html(message: Message) -> Markup:
    """Translated and escaped, with the keys and flags that it names set as code."""
    text = translate(message.with_texts(lambda value: value.replace("`", _USERS_BACKTICK)))
    html = _KEY_OR_FLAG.sub(r'<code class="key">\1\2</code>', str(escape(text)))
    return Markup(html.replace(_USERS_BACKTICK, "`"))


def shortened(text: str, most: int) -> str:
    """Cut at a space, in the language being spoken. A Message that fits is still one."""
    shown = translate(text)
    if len(shown) <= most + 5:
        return text
    return re.sub(f" [^ {HAN}]*$", "", shown[: most - 3]) + "..."


def probability(value: float | None) -> str:
    return say("n/a") if value is None else "< 0.001" if value < 0.001 else f"{value:.3f}"


def moment(created: str) -> str:
    return datetime.fromisoformat(created).strftime("%Y-%m-%d %H:%M %Z").strip()


def without_folder(source: str) -> str:
    """A page is passed around, and a path tells of its writer's machine."""
    is_path = "://" not in source or source.startswith("sqlite:")
    return PurePath(source).name if is_path and PurePath(source).name != source else source


def portable(command: str) -> tuple[Message, str]:
    """Where to run it, and the command with no absolute path."""
    words = shlex.split(command)
    folders = {PurePath(word).parent for word in words if PurePath(word).is_absolute()}
    if len(folders) > 1 or words[2] == STORED_SPEC or words[2].startswith("sqlite:"):
        return say("To repeat this run, from its folder:"), shlex.join([*words[:2], STORED_SPEC])
    short = shlex.join(PurePath(w).name if PurePath(w).is_absolute() else w for w in words)
    if folders:
        return say("To repeat this run, from the table's folder:"), short
    return say("To repeat this run, from any folder:"), short
