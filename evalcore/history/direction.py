"""The class that scores were for in earlier runs. One that goes bad is never turned round."""

from pathlib import Path

from evalcore.analysis.experiment import Experiment
from evalcore.core.errors import InputError
from evalcore.core.target import Target
from evalcore.formats.result import Result
from evalcore.store.runs import survey


def earlier_positive(out: Path, name: str, target: Target) -> str | None:
    """That of the latest run in which logged scores ran the right way."""
    runs, unreadable = survey(out, name)
    for run in reversed(runs):
        alike = run.data.target == target.name and set(run.data.classes) == set(target.classes)
        if alike and _logged_scores_worked(run):
            return run.data.positive
    if unreadable:
        raise InputError(
            f"The run {unreadable[-1].name} cannot be read, so it is not known which class the "
            "scores were for. Name that class in `positive`."
        )
    return None


def check_direction(experiment: Experiment, out: Path) -> None:
    """For an evaluation that was made before its folder was known."""
    dataset, target = experiment.dataset, experiment.dataset.target
    if target.positive is None or not dataset.notes.scores_chose_positive:
        return
    earlier, now = (
        earlier_positive(out, experiment.spec.name, target),
        target.classes[target.positive],
    )
    if earlier not in (None, now):
        raise InputError(
            f"These scores were taken to be for '{now}', but those of earlier runs named "
            f"'{experiment.spec.name}' were for '{earlier}', so a model may have gone bad. "
            "Evaluate again, with the class that they are meant for in `positive`."
        )


def _logged_scores_worked(run: Result) -> bool:
    logged = (model for model in run.models.values() if not model.estimator)
    aucs = (model.metrics.get("roc_auc") for model in logged)
    return any(auc and (auc.low or 0) > 0.5 for auc in aucs)
