"""The result of a new run, as it is stored and shown."""

from functools import partial

from evalcore.analysis.evidence import Evidence
from evalcore.analysis.withheld.quotes import rare_cells, without_quoted_cells
from evalcore.analysis.withheld.scores import without_small_sets
from evalcore.documents.result import Result


def as_shown(result: Result, evidence: Evidence) -> Result:
    if evidence.spec.show_rows:
        return result
    return without_quoted_cells(without_small_sets(result), partial(rare_cells, evidence.dataset))
