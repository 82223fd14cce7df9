"""foldwise's deployments in prefect.yaml, in the form that a Prefect runner takes."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from prefect.client.schemas.objects import ConcurrencyLimitConfig
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import PrefectException
from prefect.flows import load_flow_from_entrypoint
from prefect.schedules import Schedule
from pydantic import BaseModel, ValidationError

from evalcore.errors import InputError, suggest
from evalcore.spec.yaml_file import read_yaml

PROJECT = Path("prefect.yaml")


class When(BaseModel, extra="forbid"):
    cron: str | None = None
    interval: timedelta | None = None
    rrule: str | None = None
    timezone: str | None = None
    anchor_date: datetime | None = None
    day_or: bool = True
    active: bool = True
    slug: str | None = None
    parameters: dict[str, Any] = {}


class Declared(BaseModel):
    """The keys of a deployment that matter without a work pool."""

    name: str
    entrypoint: str
    description: str | None = None
    version: str | None = None
    tags: list[str] = []
    parameters: dict[str, Any] = {}
    schedule: When | None = None
    schedules: list[When] = []
    paused: bool = False
    concurrency_limit: int | ConcurrencyLimitConfig | None = None
    triggers: list[Any] = []


def read_deployments(out: Path) -> list[RunnerDeployment]:
    """Deployments of other flows in the same file are left to their own workers."""
    entries = read_yaml(PROJECT).get("deployments")
    ours = [
        entry
        for entry in (entries if isinstance(entries, list) else [])
        if isinstance(entry, dict) and str(entry.get("entrypoint")).startswith("foldwise.")
    ]
    if not ours:
        raise InputError(
            f"{PROJECT} has no deployment of a foldwise flow. Run `foldwise init` in an empty "
            "folder, and copy the entries that you want."
        )
    deployments: dict[str, RunnerDeployment] = {}
    for entry in ours:
        where = f"Deployment '{entry.get('name')}' in {PROJECT}"
        try:
            deployment = _deployment(entry, out)
        except ValidationError as error:
            first = error.errors()[0]
            key = ".".join(map(str, first["loc"]))
            raise InputError(f"{where}: {key}: {first['msg']}.") from None
        except (ValueError, ImportError, PrefectException) as error:
            raise InputError(f"{where}: {error}") from None
        if deployments.setdefault(deployment.full_name, deployment) is not deployment:
            raise InputError(f"{where} is declared twice. Give each entry its own name.")
    return list(deployments.values())


def _deployment(entry: dict[str, Any], out: Path) -> RunnerDeployment:
    declared = Declared.model_validate({k: v for k, v in entry.items() if v not in (None, {})})
    known = load_flow_from_entrypoint(declared.entrypoint).parameters.properties
    for name in declared.parameters.keys() - known.keys():
        raise InputError(f"unknown parameter '{name}'. {suggest(name, known)}")
    schedules = filter(None, [declared.schedule, *declared.schedules])
    deployment = RunnerDeployment.from_entrypoint(
        **declared.model_dump(include={"entrypoint", "name", "description", "version", "tags"}),
        parameters={"out": str(out)} | declared.parameters,
        schedules=[Schedule(**when.model_dump(exclude_none=True)) for when in schedules],
        paused=declared.paused,
        concurrency_limit=declared.concurrency_limit,
        triggers=declared.triggers,
    )
    # Stated outright, this takes the deployment back from a pool that it was deployed to.
    deployment.work_pool_name = deployment.work_queue_name = None
    return deployment


def describe_schedules(deployment: RunnerDeployment) -> list[str]:
    if deployment.paused:
        return ["paused"]
    rules = [each.schedule for each in deployment.schedules or [] if each.active is not False]
    return [
        f"every {rule.interval}"
        if hasattr(rule, "interval")
        else f"{getattr(rule, 'cron', None) or rule.rrule} ({rule.timezone or 'UTC'})"  # type: ignore[union-attr]
        for rule in rules
        if rule
    ]
