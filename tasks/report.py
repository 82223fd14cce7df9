"""Checking the gates against earlier runs, and writing the report."""

import logging
from pathlib import Path

from evalcore.core.wording import sentences
from evalcore.execution.executor import Executor
from evalcore.formats.result import Result
from evalcore.pipeline import steps
from evalcore.pipeline.evaluation import Evaluation
from evalcore.report.plain import failed_gates
from foldwise.tasks import failing, log, step

_LEVELS = {"failed": logging.ERROR, "unchecked": logging.WARNING}


@step("gate")
def gate(evaluation: Evaluation, out: Path) -> Evaluation:
    judged = steps.gate(evaluation, out)
    for checked in judged.result.gates:
        log(checked.message, _LEVELS.get(checked.outcome, logging.INFO))
    failed = failed_gates(judged.result)
    return failing(judged, sentences(*failed)) if failed else judged


@step("report")
def report(evaluation: Evaluation, out: Path, executor: Executor | None = None) -> Result:
    result = steps.report(evaluation, out, executor)
    log(result.verdict.text)
    return result
