"""A progress bar of plain text, which needs no widget in a notebook."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from evalcore.pipeline.events import Event, Progress, listening

_WIDTH = 24
_QUIET_SECONDS = 1  # unasked, a short run shows nothing


@contextmanager
def progress_line(wanted: bool | None) -> Iterator[None]:
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    due, shown = time.monotonic() + (0 if wanted else _QUIET_SECONDS), ""

    def show(event: Event) -> None:
        nonlocal shown
        if isinstance(event, Progress) and time.monotonic() >= due:
            line = f"[{'#' * round(_WIDTH * event.trained):.<{_WIDTH}}] {event.trained:4.0%} "
            if (line := f"{line}{event.doing:<8}") != shown:
                print(f"\r{(shown := line)}", end="", file=sys.stderr, flush=True)

    with listening(show if wanted or (wanted is None and watched) else lambda event: None):
        try:
            yield
        finally:
            if shown:
                print(f"\r{' ' * len(shown)}\r", end="", file=sys.stderr, flush=True)
