"""Every check, and the findings that they raise together."""

from collections.abc import Sequence
from typing import get_args

from evalcore.checks import (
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
from evalcore.checks.facts import RunFacts
from evalcore.core.errors import InputError, suggest
from evalcore.core.notes import Finding, Severity
from evalcore.structure import study
from evalcore.tables.assembly import loading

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
    *loading.FINDING_CODES,
    *study.FINDING_CODES,
    *(code for check in CHECKS for code in check.codes),
)


def check_muted(mute: Sequence[str]) -> None:
    for code in mute:
        if code not in CODES:
            raise InputError(f"`mute` names no finding '{code}'. {suggest(code, CODES)}")


def diagnose(facts: RunFacts, mute: Sequence[str]) -> tuple[list[Finding], list[str]]:
    """The findings, the most severe first, and the codes of those that were muted."""
    checks = CHECKS if len(facts.dataset) else (*deployed.CHECKS, *inputs.CHECKS_WITHOUT_LABELS)
    raised = [
        *facts.dataset.notes.findings,
        *(found for check in checks for found in check.run(facts)),
    ]
    raised.sort(key=lambda finding: get_args(Severity).index(finding.severity))
    muted = sorted({finding.code for finding in raised} & set(mute))
    return [finding for finding in raised if finding.code not in mute], muted
