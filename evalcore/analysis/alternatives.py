"""The same models' scores under another setting, to stand beside the run's own."""

from collections.abc import Sequence

from evalcore.analysis.evidence import from_fits
from evalcore.documents.result import Alternative, Interval
from evalcore.fitting.plan import Plan
from evalcore.fitting.results import Fit
from evalcore.inference.intervals import intervals_of


def score_alternative(plan: Plan, fits: Sequence[Fit]) -> Alternative:
    evidence, metrics = from_fits(plan, fits), plan.measures.metrics
    stage = evidence.reported
    models = {name: intervals_of(stage, name, metrics) for name in stage.models}
    for name, error in evidence.errors.items():
        models[name] = {m.name: Interval(value=None, reason=f"it failed: {error}") for m in metrics}
    return Alternative(setting=dict(plan.setting), method=plan.design.description, models=models)
