"""Every check, and the findings that they raise together."""

from collections.abc import Sequence
from typing import get_args

from evalcore.checks import (
    copied,
    coverage,
    dependence,
    deployed,
    inputs,
    lately,
    models,
    proof,
    segments,
    sentinels,
    splits,
)
from evalcore.checks.facts import Check, RunFacts
from evalcore.core.errors import InputError, suggest
from evalcore.core.messages import say
from evalcore.core.notes import Finding, Severity
from evalcore.core.seam.declaring import keys_of
from evalcore.core.seam.problem import Problem
from evalcore.core.seam.registry import PROBLEMS, offered_by
from evalcore.structure import study
from evalcore.tables.assembly import loading


def checks_for(kind: Problem) -> tuple[Check, ...]:
    """In the order in which findings of one severity are told: a cause before its effect."""
    own = kind.examining.checks
    checks = (
        *copied.CHECKS,
        *deployed.CHECKS,
        *sentinels.CHECKS,
        *dependence.CHECKS,
        *lately.CHECKS,
        *(check for check in own if check.cure),
        *proof.CHECKS,
        *segments.CHECKS,
        *(coverage.CHECKS if "coverage" in keys_of(kind) else ()),
        *(check for check in own if not check.cure),
        *splits.CHECKS,
        *inputs.CHECKS,
        *models.CHECKS,
    )
    return tuple(c for c in checks if set(c.codes).isdisjoint(kind.examining.passed_over))


def finding_codes(*kinds: Problem) -> list[str]:
    """That these kinds of problem can raise; or else, that any can."""
    checks = (check for kind in kinds or PROBLEMS.values() for check in checks_for(kind))
    codes = (code for check in checks for code in check.codes)
    offered = (code for kind in PROBLEMS.values() for code in kind.reading.offered_codes)
    return list(dict.fromkeys((*loading.FINDING_CODES, *study.FINDING_CODES, *offered, *codes)))


def not_applicable(kind: Problem) -> list[str]:
    """The codes that only other kinds raise. That they are absent from a run shows nothing."""
    return sorted(set(finding_codes()) - set(finding_codes(kind)))


def check_muted(mute: Sequence[str]) -> None:
    for code in mute:
        if code not in (codes := finding_codes()):
            hint = suggest(code, codes)
            raise InputError(say("`mute` names no finding '{code}'. {hint}", code=code, hint=hint))


def _followed_up(finding: Finding, facts: RunFacts) -> Finding:
    kind = offered_by(finding.code)
    return kind.examining.follow_up(finding, facts) if kind else finding


def diagnose(facts: RunFacts, mute: Sequence[str]) -> tuple[list[Finding], list[str]]:
    """The findings, the most severe first, and the codes of those that were muted."""
    checks = checks_for(facts.dataset.target.kind)
    if not len(facts.dataset):
        checks = (*deployed.CHECKS, *inputs.CHECKS_WITHOUT_LABELS)
    raised = [
        *(_followed_up(found, facts) for found in facts.dataset.notes.findings),
        *(found for check in checks for found in check.run(facts)),
    ]
    raised.sort(key=lambda finding: get_args(Severity).index(finding.severity))
    muted = sorted({finding.code for finding in raised} & set(mute))
    return [finding for finding in raised if finding.code not in mute], muted
