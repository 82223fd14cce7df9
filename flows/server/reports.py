"""Serves the reports folder over HTTP, behind a password."""

import os
import socket
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import compare_digest
from threading import Thread

import uvicorn
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope


class Reports(StaticFiles):
    """StaticFiles itself refuses paths and links that lead out of the folder."""

    def __init__(self, out: Path, password: str) -> None:
        super().__init__(directory=out, html=True)
        self._out = out.resolve()
        self._expected = b"Basic " + b64encode(password.encode())

    async def get_response(self, path: str, scope: Scope) -> Response:
        given = Headers(scope=scope).get("authorization", "").encode("latin-1")
        if not compare_digest(given, self._expected):
            challenge = {"WWW-Authenticate": 'Basic realm="foldwise reports", charset="UTF-8"'}
            return PlainTextResponse("Log in as `foldwise serve` says.", 401, challenge)
        if path == "." and not (self._out / "index.html").exists():
            return PlainTextResponse("No reports yet. Start a run from the Prefect UI.")
        try:
            response = await super().get_response(path, scope)
        except HTTPException as error:
            return PlainTextResponse(error.detail, error.status_code)
        response.headers["Cache-Control"] = "no-cache"  # the index changes with every run
        return response

    def lookup_path(self, path: str) -> tuple[str, os.stat_result | None]:
        real, stat = super().lookup_path(path)
        if stat and any(part.startswith(".") for part in Path(real).relative_to(self._out).parts):
            return "", None
        return real, stat


@contextmanager
def serving_reports(out: Path, password: str, listener: socket.socket) -> Iterator[None]:
    config = uvicorn.Config(
        Reports(out, password), lifespan="off", ws="none", log_config=None, access_log=False
    )
    server = uvicorn.Server(config)
    Thread(target=server.run, args=([listener],), daemon=True).start()
    try:
        yield
    finally:
        server.should_exit = True
