"""The same models' scores under another setting, to stand beside the run's own."""

from collections.abc import Sequence

from evalcore.analysis.experiment import from_fits
from evalcore.core.messages import say
from evalcore.fitting.plan import Plan
from evalcore.fitting.results import Fit
from evalcore.formats.result import Alternative, Interval
from evalcore.statistics.intervals import intervals_of


def score_alternative(plan: Plan, fits: Sequence[Fit]) -> Alternative:
    experiment, metrics = from_fits(plan, fits), plan.measures.metrics
    held_out = experiment.reported
    models = {name: intervals_of(held_out, name, metrics) for name in held_out.models}
    for name, error in experiment.errors.items():
        failed = Interval(value=None, reason=say("it failed: {error}", error=error))
        models[name] = {metric.name: failed for metric in metrics}
    return Alternative(setting=dict(plan.setting), method=plan.design.description, models=models)
