"""A run that ends without a report still shows in the listings."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import datetime
from pathlib import Path
from typing import Any

from evalcore.core.addresses import safe_cause
from evalcore.core.errors import FoldwiseError, InputError, Terminated
from evalcore.core.messages import say, verbatim
from evalcore.execution.executor import Stopped
from evalcore.formats.attempt import Attempt
from evalcore.formats.result import Result
from evalcore.pipeline.events import Event, listening
from evalcore.spec.loading import is_spec_file, language_of, name_of, trial_of
from evalcore.store.attempts import under_way, write_attempt
from evalcore.store.files import check_writable
from evalcore.store.runs import new_run_id, stored_entries
from evalcore.usercode.trials import current_checkout

_KILLED = say("Its process was killed, perhaps for lack of memory, or the machine went down.")
_TERMINATED = say("It was stopped by SIGTERM, as a time limit or a shutdown sends.")
_inside = ContextVar("inside an attempt", default=False)


@contextmanager
def attempting(
    source: str, keys: Mapping[str, Any], out: Path, unattended: bool = False
) -> Iterator[None]:
    """A slip in a first, typed command is not listed: it would stay on the index for ever."""
    if _inside.get():  # the command has begun it, before the flow
        yield
        return
    check_writable(out)
    name, reported = name_of(source, keys), list[Result]()
    repeatable = unattended or (is_spec_file(source) and Path(source).exists())
    attempt = Attempt(
        name=name,
        run_id=new_run_id(),
        created=datetime.now().astimezone().isoformat(timespec="seconds"),
        outcome="crashed",
        error=_KILLED,
        language=language_of(source, keys),
        trial=current_checkout(trial_of(source, keys)).trial,
    )

    def note_report(event: Event) -> None:
        if isinstance(event, Result):
            reported.append(event)
            if note:
                note.unlink(missing_ok=True)

    with under_way(out, attempt) as note, listening(note_report):
        token = _inside.set(True)
        try:
            yield
        except (Exception, Terminated) as error:
            with suppress(FoldwiseError):  # the error at hand is the one to show
                worth_it = not reported and not isinstance(error, Stopped)
                if worth_it and (repeatable or stored_entries(out, name)):
                    _record(attempt, error, source, out)
            raise
        finally:
            _inside.reset(token)


def _record(attempt: Attempt, error: BaseException, source: str, out: Path) -> None:
    from evalcore.report.listings import write_listings  # late, as it imports SciPy

    text = verbatim(f"{type(error).__name__}: {safe_cause(error, source)}")
    text = error.mailed if isinstance(error, FoldwiseError) else text
    text = _TERMINATED if isinstance(error, Terminated) else text
    outcome = "refused" if isinstance(error, InputError) else "failed"
    write_attempt(out, attempt.model_copy(update={"outcome": outcome, "error": text}))
    write_listings(out, attempt.name)
