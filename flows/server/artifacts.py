"""What a run shows in the Prefect UI, and the event that a failed gate sends."""

import logging
import re
import time
from base64 import b64encode
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import cast
from uuid import UUID

import httpx
from PIL import Image
from prefect.artifacts import (
    create_link_artifact,
    create_markdown_artifact,
    create_progress_artifact,
    update_progress_artifact,
)
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.actions import ArtifactUpdate
from prefect.client.schemas.filters import ArtifactFilter
from prefect.events import emit_event

from evalcore.core.arrays import digest
from evalcore.core.messages import Message, say, say_counted, translate
from evalcore.core.wording import sentences
from evalcore.formats.batch import BatchSummary
from evalcore.formats.result import Result
from evalcore.pipeline.events import Event, Progress
from evalcore.report.markdown import findings_and_scores, table, written
from evalcore.report.plain import batch_rows, failed_gates, failure, headline
from evalcore.report.run import main_figures
from evalcore.store.remote import ReadError, place, reaching
from evalcore.store.runs import web_address
from foldwise.flows.server.logs import in_its_terms
from foldwise.tasks import log

GATE_EVENT = "foldwise.gate.failed"
PROGRESS_SECONDS = 3
_OPEN = say("Open the report")


class ProgressArtifact:
    """A listener."""

    def __init__(self, name: str) -> None:
        self._id, self._due = None, time.monotonic() + PROGRESS_SECONDS
        with suppress(httpx.HTTPStatusError):
            self._id = cast(
                UUID, create_progress_artifact(0, f"{_key(name)}-progress", _trained(0))
            )

    def __call__(self, event: Event) -> None:
        if not (self._id and isinstance(event, Progress)):
            return
        if event.trained > 0.9999 or time.monotonic() > self._due:
            share = event.trained
            with suppress(httpx.HTTPError):  # the fits need no server, and it may come back
                update_progress_artifact(self._id, round(100 * share, 1), _trained(share))
            self._due = time.monotonic() + PROGRESS_SECONDS


def show_result(result: Result) -> None:
    page = place(result.report_page)
    link = web_address(page)
    if gates := sentences(*failed_gates(result)):
        emit_event(
            GATE_EVENT,
            resource={
                "prefect.resource.id": f"foldwise.evaluation.{result.name}",
                "prefect.resource.name": result.name,
            },
            payload={
                "message": translate(gates),
                "report": link or str(page),
                "run_id": result.run_id,
            },
        )
    parts = [f"**{written(result.verdict.text)}**", _opener(page, link)]
    if link:
        parts[-1] += f" · [{written(say('Its history'))}]({link.rsplit('/', 2)[0]}/history.html)"
    parts += findings_and_scores(result)
    parts = [*map(in_its_terms, parts)]
    try:
        with reaching(page.parent):
            parts += [*map(_picture, main_figures(page.parent, result.data.problem))]
    except ReadError as error:  # the report is written, and the outcome stands
        log(f"The figures are not shown here. {error}", logging.WARNING)
    _publish(result.name, headline(result), parts, page, link)


def show_batch(summary: BatchSummary) -> None:
    page = place(str(summary.index))
    link = web_address(page)
    title = failure(summary) or say_counted(
        "{n:,} spec done.", "{n:,} specs done.", len(summary.entries)
    )
    _publish("batch", title, [_opener(page, link), table(batch_rows(summary))], page, link)


def mark_as_retried(client: SyncPrefectClient, run: UUID) -> None:
    """An earlier attempt's artifacts stay under the same keys, and may give another verdict."""
    of_run = ArtifactFilter.model_validate({"flow_run_id": {"any_": [run]}})
    mark = f"**{written(say('Out of date: the run was retried.'))}**"
    with suppress(httpx.HTTPStatusError):
        for old in client.read_artifacts(artifact_filter=of_run):
            if not (title := old.description or "").startswith(mark):
                data = f"{mark}\n\n{old.data}" if old.type == "markdown" else old.data
                marked = ArtifactUpdate(data=data, description=f"{mark} {title}")
                client.update_artifact(old.id, marked)


def _trained(share: float) -> str:
    return translate(say("{share:.0%} trained", share=share))


def _picture(figure: Path) -> str:
    png = figure.read_bytes()
    shown = f"![{written(figure.stem)}](data:image/png;base64,{b64encode(png).decode()})"
    key = Image.open(BytesIO(png), formats=["PNG"]).info.get("Comment")  # to names without a font
    return f"{shown}\n\n{written(key)}" if key else shown


def _opener(page: Path, link: str | None) -> str:
    return f"[{written(_OPEN)}]({link})" if link else written(say("Report: {page}", page=page))


def _publish(name: str, title: Message, parts: list[str], page: Path, link: str | None) -> None:
    """The report is written by now, so nothing that the server does may change the outcome."""
    try:
        if link:
            create_link_artifact(
                link, translate(_OPEN), f"{_key(name)}-report", _opener(page, link)
            )
        create_markdown_artifact("\n\n".join(parts), f"{_key(name)}-summary", written(title))
    except httpx.HTTPStatusError as error:
        refusal = f"The Prefect server refused the summary ({error.response.status_code})."
        log(refusal, logging.WARNING)
        logging.getLogger("evalcore").warning("%s The report is not affected.", refusal)
    except httpx.TransportError:
        pass  # a server that is gone is reported as the flow run ends
    log(f"Open the report: {link or page}")


def _key(name: str) -> str:
    """Keys allow only these characters; a fingerprint keeps other names apart."""
    slug = re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")
    return slug if slug == name.replace("_", "-") else f"{slug}-{digest(name)[:6]}".strip("-")
