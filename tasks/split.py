"""Reading the table, and splitting its rows."""

from evalcore.fitting.plan import Plan
from evalcore.pipeline import steps
from evalcore.records import Dataset
from evalcore.spec.model import ScoreSpec, Spec
from evalcore.wording import count
from foldwise.tasks import log, step


@step("load")
def load(spec: Spec | ScoreSpec) -> Dataset:
    dataset = steps.load(spec)
    log(f"Read {count(len(dataset), 'row')} from {dataset.source}.")
    for line in (*dataset.decisions, *(repair.message for repair in dataset.repairs)):
        log(line)
    return dataset


@step("split")
def split(spec: Spec, dataset: Dataset) -> Plan:
    plan = steps.split(spec, dataset)
    log(f"Method: {plan.design.description}. {plan.design.reason or ''}".strip())
    return plan


revise = step("revise")(steps.revise)
