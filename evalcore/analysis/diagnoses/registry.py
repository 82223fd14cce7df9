"""Every check, and the findings that they raise together."""

from collections.abc import Sequence
from typing import get_args

from evalcore.analysis.diagnoses import (
    balance,
    dependence,
    deployed,
    in_use,
    inputs,
    lately,
    models,
    proof,
    sentinels,
)
from evalcore.analysis.diagnoses.case import Case
from evalcore.errors import InputError, suggest
from evalcore.records import Finding, Severity
from evalcore.structure import study
from evalcore.tables import dataset

CHECKS = (
    *deployed.CHECKS,
    *sentinels.CHECKS,
    *dependence.CHECKS,
    *lately.CHECKS,
    *proof.CHECKS,
    *in_use.CHECKS,
    *balance.CHECKS,
    *inputs.CHECKS,
    *models.CHECKS,
)
CODES = (
    *dataset.FINDING_CODES,
    *study.FINDING_CODES,
    *(code for check in CHECKS for code in check.codes),
)


def check_muted(mute: Sequence[str]) -> None:
    for code in mute:
        if code not in CODES:
            raise InputError(f"`mute` names no finding '{code}'. {suggest(code, CODES)}")


def diagnose(case: Case, mute: Sequence[str]) -> tuple[list[Finding], list[str]]:
    """The findings, the most severe first, and the codes of those that were muted."""
    checks = CHECKS if len(case.dataset) else (*deployed.CHECKS, *inputs.CHECKS_WITHOUT_LABELS)
    raised = [*case.dataset.findings, *(found for check in checks for found in check.run(case))]
    raised.sort(key=lambda finding: get_args(Severity).index(finding.severity))
    muted = sorted({finding.code for finding in raised} & set(mute))
    return [finding for finding in raised if finding.code not in mute], muted
