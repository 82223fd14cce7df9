"""Reading the table, and splitting its rows."""

from collections.abc import Mapping

from evalcore.fitting.planning import Plan
from evalcore.pipeline import steps
from evalcore.records import Dataset, Predictions
from evalcore.spec.model import ScoreSpec, Spec
from evalcore.wording import count
from foldwise.tasks import log, step


@step("load")
def load(spec: Spec) -> Dataset:
    dataset = steps.load(spec)
    _log_reading(dataset)
    return dataset


@step("load")
def load_predictions(spec: ScoreSpec) -> tuple[Dataset, Mapping[str, Predictions]]:
    dataset, given = steps.load_predictions(spec)
    _log_reading(dataset)
    return dataset, given


@step("split")
def split(spec: Spec, dataset: Dataset) -> Plan:
    plan = steps.split(spec, dataset)
    log(f"Method: {plan.design.description}. {plan.design.reason or ''}".strip())
    return plan


revise = step("revise")(steps.revise)


def _log_reading(dataset: Dataset) -> None:
    log(f"Read {count(len(dataset), 'row')} from {dataset.source}.")
    for line in (*dataset.decisions, *(repair.message for repair in dataset.repairs)):
        log(line)
