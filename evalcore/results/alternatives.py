"""The same models' scores under another setting, to stand beside the run's own."""

from collections.abc import Sequence

from evalcore.analysis.experiment import from_fits
from evalcore.core.messages import say
from evalcore.core.wording import quoted
from evalcore.fitting.plan import Plan
from evalcore.fitting.results import FinishedJob
from evalcore.formats.base import Interval
from evalcore.formats.result import Alternative
from evalcore.statistics.intervals import intervals_of


def score_alternative(plan: Plan, fits: Sequence[FinishedJob]) -> Alternative:
    experiment, metrics = from_fits(plan, fits), plan.measures.metrics
    held_out = experiment.reported
    models = {name: intervals_of(held_out, name, metrics) for name in held_out.models}
    unscored = {n: say("it failed: {error}", error=error) for n, error in experiment.errors.items()}
    for name, taken in plan.dataset.notes.taken.items():
        if needed := [column for column in plan.setting.get("drop", ()) if column in taken]:
            unscored[name] = say("it was fitted on {columns}", columns=quoted(needed))
    for name, reason in unscored.items():
        models[name] = {metric.name: Interval(value=None, reason=reason) for metric in metrics}
    return Alternative(
        setting=dict(plan.setting),
        method=plan.design.description,
        models=models,
        copies_together=plan.dataset.roles.copies is not None,
    )
