"""The rows of a SQL query."""

from pathlib import Path

import numpy as np

from evalcore.addresses import expand, hide_password, safe_cause
from evalcore.errors import InputError
from evalcore.tables.cells import from_values
from evalcore.tables.limits import check_shape
from evalcore.tables.table import Table, clean_names


def read_query(location: str, query: str) -> Table:
    import sqlalchemy as sql

    name = hide_password(location)
    address = expand(location)
    rows: list[sql.Row] = []
    try:
        url = sql.make_url(address if "://" in address else f"sqlite:///{address}")
        is_sqlite = url.get_backend_name() == "sqlite"
        if is_sqlite and "uri" not in url.query and not Path(url.database or "").is_file():
            raise InputError(f"There is no database file at {name}. Check the path.")
        # The transaction is never committed.
        with sql.create_engine(url, poolclass=sql.NullPool).connect() as connection:
            if is_sqlite:
                connection.exec_driver_sql("PRAGMA query_only = ON")
            result = connection.execution_options(no_parameters=True).exec_driver_sql(query)
            written = list(result.keys())
            for block in result.partitions(50_000):
                rows += block
                check_shape(len(rows), len(written), name)
    except InputError:
        raise
    except ImportError as error:
        raise InputError(f"{name} needs the driver '{error.name}'. Install it.") from None
    except (sql.exc.SQLAlchemyError, ValueError) as error:
        cause = safe_cause(getattr(error, "orig", None) or error, location)
        raise InputError(f"The query on {name} failed: {cause}. Check the URL and query.") from None
    table = Table(f"the result of the query on {name}", {}, np.arange(1, len(rows) + 1))
    for position, column in enumerate(clean_names(written, table.notes)):
        table.columns[column] = from_values([row[position] for row in rows])
    return table
