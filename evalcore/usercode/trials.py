"""A run is a trial where it is shown to be off the main branch. A doubt is said aloud."""

import json
from contextlib import suppress
from dataclasses import replace
from os import environ
from pathlib import Path

from evalcore.core.checkout import Checkout
from evalcore.core.messages import Message, say
from evalcore.usercode.git import Repository, git, repository

_USUAL_MAINS = ("main", "master", "trunk")
# The branch that asks to be merged: on GitHub, GitLab (twice), Jenkins and Azure.
_REQUESTS = (
    "GITHUB_HEAD_REF",
    "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",
    "CI_EXTERNAL_PULL_REQUEST_SOURCE_BRANCH_NAME",
    "CHANGE_BRANCH",
    "SYSTEM_PULLREQUEST_SOURCEBRANCH",
)
_UNKNOWN = say(
    "It is not known whether this run is on the repository's main branch, so it is not taken for "
    "a trial, and later runs may be compared with it. Set `trial` to true or false."
)


def current_checkout(trial: bool | None) -> Checkout:
    """Of the working folder. `trial` is the spec's key, which has the last word."""
    found = repository()
    repo, request = found or Repository(), _variable(*_REQUESTS)
    branch = repo.branch or request or _branch_in_ci()
    # A fork's branch may be called main too. But a job may have checked out another branch itself.
    is_request = bool(request) and branch == request
    changed = git("status", "--porcelain", "--untracked-files=no") if repo.commit else None
    checkout = Checkout(
        repo.commit if found else _variable("GITHUB_SHA", "CI_COMMIT_SHA"),
        branch,
        None if changed is None else bool(changed),
    )
    if trial is not None:
        return replace(checkout, trial=trial, reason=say("`trial` is set.") if trial else None)
    if is_request:
        why = say("It checks a request to merge '{branch}'.", branch=branch)
        return replace(checkout, trial=True, reason=why)
    if branch:
        return _on_a_branch(checkout, repo)
    return _detached(checkout, repo) if repo.commit else checkout


def _on_a_branch(checkout: Checkout, repo: Repository) -> Checkout:
    branch, main = checkout.branch, _main_branch(repo, checkout.branch)
    if main:
        why = say("It is on the branch '{branch}', and not '{main}'.", branch=branch, main=main)
        return checkout if branch == main else _as_trial(checkout, why)
    fetched = git("config", "--get-all", "remote.origin.fetch")
    if fetched and "*" not in fetched:  # had it been the default, the clone would know that
        return _as_trial(checkout, say("It is in a clone of '{branch}' alone.", branch=branch))
    is_alone = bool(repo.branch) and {*repo.branches.values()} <= {branch}
    return checkout if is_alone else replace(checkout, reason=_UNKNOWN)


def _detached(checkout: Checkout, repo: Repository) -> Checkout:
    """A tag is a release, which a nightly job may well be pinned to."""
    here = [name for ref, name in repo.branches.items() if repo.tips[ref] == repo.commit]
    main = _main_branch(repo, None)
    if main in here:
        return replace(checkout, branch=main)
    mains = [ref for ref, name in repo.branches.items() if name == main]
    tags = git("tag", "--points-at", "HEAD")
    if tags or _variable("CI_COMMIT_TAG") or environ.get("GITHUB_REF_TYPE") == "tag":
        return checkout
    if any(git("merge-base", "--is-ancestor", "HEAD", ref) is not None for ref in mains):
        return checkout
    if here:
        return _on_a_branch(replace(checkout, branch=here[0]), repo)
    if mains and git("rev-parse", "--is-shallow-repository") == "false":
        return _as_trial(checkout, say("Its commit is not on the branch '{main}'.", main=main))
    return replace(checkout, reason=_UNKNOWN)


def _as_trial(checkout: Checkout, why: Message) -> Checkout:
    return replace(checkout, trial=True, reason=why)


def _main_branch(repo: Repository, own: str | None) -> str | None:
    if declared := _default_in_ci() or repo.declared_default:
        return declared
    known = {*repo.branches.values(), own}
    if usual := next((name for name in _USUAL_MAINS if name in known), None):
        return usual
    begun = git("log", "-g", "--branches", "--grep-reflog=^commit (initial)", "--format=%gd") or ""
    # A branch that was renamed keeps its log.
    guesses = (begun.partition("@{")[0], git("config", "init.defaultBranch"), "develop")
    return next((name for name in guesses if name and name in known), None)


def _branch_in_ci() -> str | None:
    is_branch = environ.get("GITHUB_REF", "").startswith("refs/heads/")
    return _variable("GITHUB_REF" if is_branch else "CI_COMMIT_BRANCH")


def _default_in_ci() -> str | None:
    if environ.get("GITHUB_EVENT_NAME") == "schedule":  # which runs on no other
        return _branch_in_ci()
    with suppress(OSError, ValueError, LookupError, TypeError):
        event = json.loads(Path(environ["GITHUB_EVENT_PATH"]).read_bytes())
        return event["repository"]["default_branch"]
    return _variable("CI_DEFAULT_BRANCH")


def _variable(*names: str) -> str | None:
    """The first that is set."""
    value = next(filter(None, map(environ.get, names)), None)
    return value and value.removeprefix("refs/heads/")
