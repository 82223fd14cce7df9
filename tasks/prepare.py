"""Reading the table, studying it, and splitting its rows."""

from pathlib import Path

from evalcore.core.dataset import Dataset
from evalcore.core.wording import n_rows
from evalcore.fitting.plan import Plan
from evalcore.pipeline import steps
from evalcore.spec.model import Spec
from foldwise.tasks import log, step


@step("load")
def load(spec: Spec, out: Path) -> Dataset:
    dataset = steps.load(spec, out=out)
    log(f"Read {n_rows(len(dataset))} from {dataset.notes.source}.")
    for line in (*dataset.notes.decisions, *(repair.message for repair in dataset.notes.repairs)):
        log(line)
    return dataset


@step("study")
def study(spec: Spec, dataset: Dataset) -> Dataset:
    studied = steps.study(spec, dataset)
    for line in studied.notes.decisions[len(dataset.notes.decisions) :]:
        log(line)
    return studied


@step("split")
def split(spec: Spec, dataset: Dataset) -> Plan:
    plan = steps.split(spec, dataset)
    log(f"Method: {plan.design.description}. {plan.design.reason or ''}".strip())
    return plan


revise = step("revise")(steps.revise)
vary = step("vary")(steps.vary)
