"""Two faults of Prefect's server, mended in foldwise's own."""

from contextvars import ContextVar
from typing import Any

from prefect.server.database.configurations import AioSqliteConfiguration
from prefect.server.database.dependencies import set_database_config
from prefect.settings import get_current_settings
from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_WRITTEN_BY_THE_UI = ("/api/deployments/", "/api/flow_runs/")
_PRINTED_LINKS = ("/runs/", "/deployments/")
_may_write = ContextVar("in a request that may write", default=False)


class _WaitingWriters(AioSqliteConfiguration):
    """SQLite refuses a transaction that reads and then writes, if another has written meanwhile.

    That is a 503, which a browser does not retry. One that takes the lock first waits its turn.
    """

    def begin_transaction(self, session: Any, with_for_update: bool = False) -> Any:
        return super().begin_transaction(session, with_for_update or _may_write.get())


def let_writers_wait() -> None:
    """Call this before the database is first used."""
    url = get_current_settings().server.database.connection_url
    assert url
    set_database_config(_WaitingWriters(connection_url=url.get_secret_value()))


def mended(app: ASGIApp) -> ASGIApp:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        method, path = scope.get("method"), scope.get("path", "")
        _may_write.set(method not in (None, "GET") and path.startswith(_WRITTEN_BY_THE_UI))
        # Prefect's links lead to its old UI, which has no login for whoever follows them.
        if method == "GET" and path.startswith(_PRINTED_LINKS):
            query = Request(scope).url.query
            await RedirectResponse(f"/v2{path}?{query}".rstrip("?"))(scope, receive, send)
        else:
            await app(scope, receive, send)

    return answer
