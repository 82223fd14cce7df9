"""A new run, as it is stored and shown."""

from collections.abc import Iterable, Iterator

from evalcore.analysis.bands import cell_text
from evalcore.analysis.experiment import Experiment
from evalcore.formats.details import ColumnProfile, Details
from evalcore.formats.effects import Effect
from evalcore.formats.result import Result
from evalcore.results.withheld.figures import without_cells
from evalcore.results.withheld.people import People
from evalcore.results.withheld.quotes import without_quoted_cells
from evalcore.results.withheld.rewording import reworded, without_levels
from evalcore.results.withheld.scores import without_small_sets


def as_shown(result: Result, experiment: Experiment) -> Result:
    if experiment.spec.show_rows:
        return result
    dataset = experiment.dataset
    people = People.of(dataset)
    private = {column: people.too_few_in(column) for column in dataset.roles.segments}
    result = without_quoted_cells(without_small_sets(result, private), dataset)
    levels = set[str]().union(*private.values(), *map(people.names_in, people.codes)) - result.names
    return reworded(result, lambda message: without_levels(message, levels)) if levels else result


def details_as_shown(details: Details, experiment: Experiment) -> Details:
    if experiment.spec.show_rows:
        return details
    people, slices = People.of(experiment.dataset), details.slices
    if slices:
        weakest = [own for own in slices.weakest if own.level not in people.too_few_in(own.column)]
        slices = slices.model_copy(update={"weakest": weakest})
    profile = {
        name: ColumnProfile(missing=own.missing) if name in people.codes and own.levels else own
        for name, own in details.profile.items()
    }
    models = {
        name: own.model_copy(update={"effects": [*_of_many_people(own.effects, people)]})
        for name, own in details.models.items()
    }
    shown = {"slices": slices, "profile": profile, "models": models}
    return without_cells(details.model_copy(update=shown))


def _of_many_people(effects: Iterable[Effect], people: People) -> Iterator[Effect]:
    for own in (own for own in effects if own.column not in people.codes):
        few = people.too_few_in(own.column)
        points = [point for point in own.points if not {point.value, cell_text(point.value)} & few]
        if len(points) > 1:
            yield own.model_copy(update={"points": points})
