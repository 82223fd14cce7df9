"""Every kind of problem, by the name that specs and stored runs know it by."""

from evalcore.core.errors import InputError, suggest
from evalcore.core.messages import say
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
