"""foldwise's own Prefect server turns away any request that would store a secret as a parameter.

A deployment's schema is not checked for a schedule, an automation or an edited run, and the form
has a switch that turns it off.
"""

import json
from contextlib import suppress
from typing import Any

from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from foldwise.flows.server.secrets import WAYS, without_secrets

_REFUSAL = (
    f"A parameter holds a password or a token, which this server would store. Instead, {WAYS}."
)
_WITH_PARAMETERS = ("/flow_runs", "/deployments", "/automations")


def guard(app: Any) -> None:
    """Innermost, so that the server's own password is asked for first."""
    app.api_app.user_middleware.append(Middleware(_Guard))


class _Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        writes = scope.get("method") in ("POST", "PUT", "PATCH")
        is_checked = writes and any(part in scope["path"] for part in _WITH_PARAMETERS)
        unsent = [await Request(scope, receive).body()] if is_checked else []

        async def replay() -> Message:
            return {"type": "http.request", "body": unsent.pop()} if unsent else await receive()

        answer = self._app
        with suppress(ValueError, RecursionError):  # which Prefect refuses in its own words
            if unsent and _holds_secret(json.loads(unsent[0])):
                answer = JSONResponse({"detail": _REFUSAL}, 422)
        await answer(scope, replay, send)


def _holds_secret(body: Any) -> bool:
    if not isinstance(body, dict):
        return isinstance(body, list) and any(map(_holds_secret, body))
    given = body.get("parameters")
    if isinstance(given, dict) and without_secrets(given) != given:
        return True
    return any(map(_holds_secret, body.values()))
