"""What git knows of the working folder. It only reads, and never fails."""

import os
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

_BRANCH = re.compile(r"refs/(?:heads|remotes/[^/]+)/(.+)")
_PLACES = ("refs/heads", "refs/remotes")
_SECONDS = 10


@dataclass(frozen=True)
class Repository:
    commit: str | None = None
    branch: str | None = None  # None where HEAD is detached
    tips: dict[str, str] = field(default_factory=dict)  # a ref -> its commit, or the ref it names

    @property
    def branches(self) -> dict[str, str]:
        """By their refs, local and remote."""
        named = {ref: _BRANCH.fullmatch(ref) for ref in self.tips}
        return {ref: found[1] for ref, found in named.items() if found and found[1] != "HEAD"}

    @property
    def declared_default(self) -> str | None:
        """As the remote had it when it was cloned."""
        heads = (self.tips.get(f"refs/remotes/{name}/HEAD", "") for name in ("origin", "upstream"))
        return next(filter(None, map(self.branches.get, heads)), None)


def git(*words: str) -> str | None:
    """None if there is no such program, or it says no."""
    with suppress(OSError, subprocess.SubprocessError):
        return subprocess.run(
            ["git", "--no-optional-locks", *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=_SECONDS,
            encoding="utf-8",
            errors="replace",
        ).stdout.strip()
    return None


def repository() -> Repository | None:
    listed = git("for-each-ref", "--format=%(refname) %(objectname) %(symref)", *_PLACES)
    if listed is None:
        # A slim image has no git, and git refuses a folder that another user owns.
        with suppress(OSError, ValueError):
            return _from_files()
        return None
    tips = {words[0]: words[-1] for words in map(str.split, listed.splitlines())}
    head = git("symbolic-ref", "--quiet", "HEAD")
    commit = git("rev-parse", "--quiet", "--verify", "HEAD")
    return Repository(commit, head and head.removeprefix("refs/heads/"), tips)


def _from_files() -> Repository | None:
    here, named = Path.cwd(), os.environ.get("GIT_DIR")
    places = [Path(named)] if named else [folder / ".git" for folder in (here, *here.parents)]
    if not (own := next((place for place in places if place.exists()), None)):
        return None
    shared = own
    if own.is_file():  # a worktree, or a submodule
        shared = own = own.parent / _text(own).removeprefix("gitdir: ")
        if (own / "commondir").exists():
            shared = own / _text(own / "commondir")
    packed = _text(file).splitlines() if (file := shared / "packed-refs").exists() else []
    tips = {words[1]: words[0] for words in map(str.split, packed) if len(words) == 2}
    for file in (file for place in _PLACES for file in (shared / place).rglob("*")):
        if file.is_file():
            tips[file.relative_to(shared).as_posix()] = _text(file).removeprefix("ref: ")
    head = _text(own / "HEAD")
    if not head.startswith("ref: "):
        return Repository(head, None, tips)
    ref = head.removeprefix("ref: ")
    is_readable = ref != "refs/heads/.invalid"  # which stands in for refs in git's binary format
    return Repository(tips.get(ref), ref.removeprefix("refs/heads/") if is_readable else None, tips)


def _text(file: Path) -> str:
    return file.read_text("utf-8", "replace").strip()
