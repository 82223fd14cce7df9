"""Values as a page writes them."""

import shlex
from datetime import datetime
from pathlib import PurePath

from evalcore.core.messages import Message, say, translate
from evalcore.spec.recording import STORED_SPEC


def shortened(text: str, most: int) -> str:
    """Cut at a space, in the language being spoken. A Message that fits is still one."""
    shown = translate(text)
    return text if len(shown) <= most + 5 else shown[: most - 3].rsplit(" ", 1)[0] + "..."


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
