"""The result of a new run, as it is stored and shown."""

from evalcore.analysis.experiment import Experiment
from evalcore.formats.result import Result
from evalcore.results.withheld.quotes import without_quoted_cells
from evalcore.results.withheld.scores import without_small_sets


def as_shown(result: Result, experiment: Experiment) -> Result:
    if experiment.spec.show_rows:
        return result
    return without_quoted_cells(without_small_sets(result), experiment.dataset)
