"""Every kind of problem, by the name that specs and stored runs know it by."""

from collections.abc import Iterable

from evalcore.core.errors import InputError, suggest
from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.seam.problem import Problem

PROBLEMS = {
    name: Problem.in_folder(name, f"evalcore.problems.{folder}")
    for name, folder in (
        ("binary", "classification"),
        ("multiclass", "classification"),
        ("regression", "regression"),
        ("multilabel", "multilabel"),
        ("survival", "survival"),
        ("ranking", "ranking"),
        ("forecast", "forecasting"),
    )
}


def problem_named(name: str) -> Problem:
    if name not in PROBLEMS:
        hint = suggest(name, PROBLEMS)
        raise InputError(say("Unknown problem '{name}'. {hint}", name=name, hint=hint))
    return PROBLEMS[name]


def offered_columns(findings: Iterable[Finding]) -> set[str]:
    """Those that another kind will look at again, once there are scores."""
    return {name for finding in findings if offered_by(finding.code) for name in finding.columns}


def offered_by(code: str) -> Problem | None:
    """The kind that raises this finding about a table which is read as another."""
    return next((kind for kind in PROBLEMS.values() if code in kind.reading.offered_codes), None)
