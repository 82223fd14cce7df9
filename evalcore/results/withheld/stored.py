"""A stored run, as its report is drawn again."""

from evalcore.formats.details import Details
from evalcore.formats.older.cells import without_older_cells
from evalcore.formats.result import Result
from evalcore.results.withheld.figures import without_cells
from evalcore.results.withheld.scores import without_small_sets


def as_mailed(result: Result, details: Details) -> tuple[Result, Details]:
    """A run that was asked about `show_rows` holds only what it may show."""
    if details.show_rows is not None:
        return result, details
    return without_older_cells(without_small_sets(result, {}), without_cells(details))
