"""Serves the reports folder over HTTP, behind a password."""

import hmac
import mimetypes
import os
import re
import socket
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from urllib.parse import parse_qs

import uvicorn
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from evalcore.core.errors import FoldwiseError
from evalcore.report.pages import render
from evalcore.store.remote import is_remote, reaching

_SIGNED_IN_SECONDS = 90 * 24 * 3600
_LONGEST_FORM = 4096
_PATIENCE_SECONDS = 5
_NO_REPORTS = "No reports yet. Start a run from the Prefect UI."


class _LocalFiles(StaticFiles):
    """StaticFiles itself refuses paths and links that lead out of the folder."""

    def lookup_path(self, path: str) -> tuple[str, os.stat_result | None]:
        real, stat = super().lookup_path(path)
        inside = Path(real).relative_to(Path(str(self.directory)).resolve()).parts if stat else ()
        return ("", None) if any(part.startswith(".") for part in inside) else (real, stat)


class Reports:
    """A program sends the password with each request. A browser signs in once, as at Prefect's."""

    def __init__(self, out: Path, password: str) -> None:
        self._out, self._password = out, password.encode()
        self._local = None if is_remote(out) else _LocalFiles(directory=out, html=True)
        self._token = hmac.new(self._password, b"reports", "sha256").hexdigest()
        # Cookies go by host and not by port, so each workspace needs a name of its own.
        self._cookie = f"foldwise-{hmac.new(self._password, b'name', 'sha256').hexdigest()[:6]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        if request.method == "POST":
            response = await self._sign_in(request)
        elif self._is_known(request):
            response = await self._file(request)
        elif "text/html" in request.headers.get("accept", ""):
            response = HTMLResponse(render("sign_in.html", wrong=False), 401)
        else:
            challenge = {"WWW-Authenticate": 'Basic realm="foldwise reports", charset="UTF-8"'}
            response = PlainTextResponse("Log in as `foldwise serve` says.", 401, challenge)
        response.headers["Cache-Control"] = "no-cache"  # the index changes with every run
        await response(scope, receive, send)

    def _is_known(self, request: Request) -> bool:
        sent = request.headers.get("authorization", ""), request.cookies.get(self._cookie, "")
        right = b"Basic " + b64encode(self._password), self._token.encode()
        return any(map(hmac.compare_digest, (text.encode() for text in sent), right))

    async def _sign_in(self, request: Request) -> Response:
        short = int(request.headers.get("content-length", _LONGEST_FORM)) < _LONGEST_FORM
        form = parse_qs((await request.body()).decode("latin-1")) if short else {}
        if not hmac.compare_digest(form.get("password", [""])[0].strip().encode(), self._password):
            return HTMLResponse(render("sign_in.html", wrong=True), 401)
        response = RedirectResponse("?", 303)  # the same page
        response.set_cookie(self._cookie, self._token, _SIGNED_IN_SECONDS, httponly=True)
        return response

    async def _file(self, request: Request) -> Response:
        path = request.scope["path"]
        try:
            if self._local:
                return await self._local.get_response(
                    self._local.get_path(request.scope), request.scope
                )
            return await run_in_threadpool(self._remote_file, path)
        except HTTPException as error:
            return PlainTextResponse(
                *(_NO_REPORTS,) if path == "/" else (error.detail, error.status_code)
            )
        except FoldwiseError as error:
            return PlainTextResponse(str(error), 502)

    def _remote_file(self, path: str) -> Response:
        parts = (f"{path}index.html" if path.endswith("/") else path).strip("/").split("/")
        with reaching(self._out), suppress(FileNotFoundError, IsADirectoryError):
            plain = all(re.fullmatch(r"[^.:\\][^:\\]*", part) for part in parts)
            if plain and (content := self._out.joinpath(*parts).read_bytes()):  # or a folder
                return Response(content, media_type=mimetypes.guess_type(parts[-1])[0])
        raise HTTPException(404)


@contextmanager
def serving_reports(out: Path, password: str, listener: socket.socket) -> Iterator[None]:
    config = uvicorn.Config(
        Reports(out, password), lifespan="off", ws="none", log_config=None, access_log=False
    )
    server = uvicorn.Server(config)
    (thread := Thread(target=server.run, args=([listener],), daemon=True)).start()
    try:
        yield
    finally:
        server.should_exit = server.force_exit = True
        thread.join(_PATIENCE_SECONDS)  # the listener is closed next
