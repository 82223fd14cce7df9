"""The rows of a SQL query."""

import pickle
import re
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from evalcore.core.addresses import expand, hide_password, safe_cause
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.tables.cells.arrays import from_values
from evalcore.tables.cells.limits import check_bytes, check_shape
from evalcore.tables.cells.table import Table, clean_names

_BLOCK_BYTES = 1 << 23


def read_query(location: str, query: str) -> Table:
    import sqlalchemy as sql

    name = hide_password(location)
    address = expand(location)
    try:
        url = sql.make_url(address if "://" in address else f"sqlite:///{address}")
        is_sqlite = url.get_backend_name() == "sqlite"
        if is_sqlite and "uri" not in url.query and not Path(url.database or "").is_file():
            raise InputError(say("There is no database file at {name}. Check the path.", name=name))
        # The transaction is never committed.
        with sql.create_engine(url, poolclass=sql.NullPool).connect() as connection:
            if is_sqlite:
                connection.exec_driver_sql("PRAGMA query_only = ON")
            # Or the driver would fetch it all at once. Only a lone query can be a cursor.
            streams = bool(re.match(r"(?is)\s*(select|with)\b[^;]*;?\s*$", query))
            connection.execution_options(no_parameters=True, stream_results=streams)
            result = connection.exec_driver_sql(query)
            written, rows = list(result.keys()), _fetched(result, name)
    except InputError:
        raise
    except ImportError as error:
        raise InputError(
            say("{name} needs the driver '{cause}'. Install it.", name=name, cause=error.name)
        ) from None
    except (sql.exc.SQLAlchemyError, ValueError) as error:
        cause = safe_cause(getattr(error, "orig", None) or error, location)
        raise InputError(
            say(
                "The query on {name} failed: {cause}. Check the URL and query.",
                name=name,
                cause=cause,
            )
        ) from None
    table = Table(
        say("the result of the query on {name}", name=name), {}, np.arange(1, len(rows) + 1)
    )
    for position, column in enumerate(clean_names(written, table.notes)):
        table.columns[column] = from_values([row[position] for row in rows])
    return table


def _fetched(result: Any, name: str) -> list[tuple[Any, ...]]:
    """By way of the disk, so that a result past the limits is refused before it fills memory."""
    with TemporaryFile() as spool:
        rows, blocks, width = 0, 0, len(result.keys())
        while block := result.fetchmany(
            min(2 * rows + 1, 1 + _BLOCK_BYTES * rows // (spool.tell() + 1))
        ):
            plain = [tuple(bytes(v) if type(v) is memoryview else v for v in row) for row in block]
            pickle.dump(plain, spool)
            rows, blocks = rows + len(block), blocks + 1
            check_shape(rows, width, name)
            check_bytes(spool.tell(), name)
        spool.seek(0)
        return [row for _ in range(blocks) for row in pickle.load(spool)]
