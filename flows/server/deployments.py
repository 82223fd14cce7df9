"""foldwise's deployments in prefect.yaml, in the form that a Prefect runner takes."""

import logging
from datetime import datetime, timedelta
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import ConcurrencyLimitConfig
from prefect.client.schemas.sorting import DeploymentSort, FlowRunSort
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import PrefectException
from prefect.flows import load_flow_from_entrypoint
from prefect.schedules import Schedule
from prefect.utilities.callables import ParameterSchema
from prefect.utilities.schema_tools import validate
from pydantic import BaseModel, ValidationError

from evalcore.core.addresses import hide_password
from evalcore.core.errors import InputError, message_of, suggest
from evalcore.core.messages import say
from evalcore.core.options import split_commas
from evalcore.spec.yaml_file import read_yaml
from foldwise.flows.server.paging import every_page
from foldwise.flows.server.secrets import with_secrets_aside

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


_FOR_WORKERS = (
    *("work_pool", "flow_name", "version_type", "enforce_parameter_schema", "concurrency_options"),
    *("build", "push", "pull", "sla"),
)
_OF_THE_FILE = ("name", "prefect-version", "definitions", "build", "push", "pull", "deployments")


def read_deployments(out: Path) -> list[RunnerDeployment]:
    """Deployments of other flows in the same file are left to their own workers."""
    entries = (project := read_yaml(PROJECT)).get("deployments")
    # Other keys may hold anchors, so only a near miss is taken for a slip.
    for key in (key for key in project if key not in _OF_THE_FILE):
        if get_close_matches(key.casefold(), _OF_THE_FILE):
            hint = suggest(key, _OF_THE_FILE)
            raise InputError(
                say("Unknown key '{key}' in {file}. {hint}", key=key, file=PROJECT, hint=hint)
            )
    ours = [
        entry
        for entry in (entries if isinstance(entries, list) else [])
        if isinstance(entry, dict) and str(entry.get("entrypoint")).startswith("foldwise.")
    ]
    if not ours:
        raise InputError(
            say(
                "{file} has no deployment of a foldwise flow. Run `foldwise init` in an empty "
                "folder, and copy the entries that you want.",
                file=PROJECT,
            )
        )
    deployments: dict[str, RunnerDeployment] = {}
    for entry in ours:
        where = say("Deployment '{name}' in {file}", name=entry.get("name"), file=PROJECT)
        try:
            deployment = _deployment(entry, out)
        except ValidationError as error:
            first = error.errors()[0]
            key = ".".join(map(str, first["loc"]))
            raise InputError(
                say(
                    "{deployment}: {key}: {problem}.",
                    deployment=where,
                    key=key,
                    problem=first["msg"],
                )
            ) from None
        except (ValueError, ImportError, PrefectException) as error:
            raise InputError(
                say("{deployment}: {problem}", deployment=where, problem=message_of(error))
            ) from None
        if deployments.setdefault(deployment.full_name, deployment) is not deployment:
            raise InputError(
                say(
                    "{deployment} is declared twice. Give each entry its own name.",
                    deployment=where,
                )
            )
    return list(deployments.values())


def _deployment(entry: dict[str, Any], out: Path) -> RunnerDeployment:
    keys = (*Declared.model_fields, *_FOR_WORKERS)
    for key in entry.keys() - set(keys):
        raise InputError(say("unknown key '{key}'. {hint}", key=key, hint=suggest(str(key), keys)))
    declared = Declared.model_validate({k: v for k, v in entry.items() if v not in (None, {})})
    flow: Any = load_flow_from_entrypoint(declared.entrypoint)
    parameters = {"out": str(out)} | _checked(declared.parameters, flow.parameters)
    schedules = [when for when in (declared.schedule, *declared.schedules) if when]
    for when in schedules:
        when.parameters = _checked(when.parameters, flow.parameters)
        for name in set(flow.parameters.required) - {*parameters, *when.parameters}:
            raise InputError(
                say("it has a schedule, so it needs `{name}` under `parameters`.", name=name)
            )
    deployment = RunnerDeployment.from_entrypoint(
        **declared.model_dump(include={"entrypoint", "name", "description", "version", "tags"}),
        parameters=parameters,
        schedules=[Schedule(**when.model_dump(exclude_none=True)) for when in schedules],
        paused=declared.paused,
        concurrency_limit=declared.concurrency_limit,
        triggers=with_secrets_aside(declared.triggers),
    )
    # Stated outright, this takes the deployment back from a pool that it was deployed to.
    deployment.work_pool_name = deployment.work_queue_name = None
    return deployment


def _checked(parameters: dict[str, Any], schema: ParameterSchema) -> dict[str, Any]:
    """As the form would send them: `positive: 1` is text, and a blank keeps the default."""
    checked = {}
    for name, value in parameters.items():
        if not (field := schema.properties.get(name)):
            raise InputError(
                say(
                    "unknown parameter '{name}'. {hint}",
                    name=name,
                    hint=suggest(name, schema.properties),
                )
            )
        if field.get("type") == "string" and not isinstance(value, dict | None):
            value = ",".join(map(str, value)) if isinstance(value, list) else str(value)
        elif field.get("type") == "array" and isinstance(value, str):
            value = split_commas(value)
        if value is not None:
            checked[name] = with_secrets_aside(value)
            for error in validate({name: checked[name]}, {"properties": {name: field}})[:1]:
                raise InputError(
                    say("{name}: {problem}.", name=name, problem=hide_password(error.message)[:300])
                )
    source = str(checked.get("source", "://"))
    if not ("://" in source or "${" in source or Path(source).expanduser().exists()):
        logging.getLogger("evalcore").warning("%s names %s, which is not there.", PROJECT, source)
    return checked


def tidy_up(client: SyncPrefectClient, declared: list[RunnerDeployment]) -> None:
    """On our own server: runs that came due while it was down go, and dropped entries retire."""
    names = {(each.entrypoint, each.name) for each in declared}
    for found in every_page(client.read_deployments, sort=DeploymentSort.CREATED_DESC):
        if not str(found.entrypoint).startswith("foldwise.") or found.work_pool_name:
            continue
        if dropped := (found.entrypoint, found.name) not in names:
            client.pause_deployment(found.id)  # and not deleted, so that its runs keep their name
            for schedule in found.schedules:
                client.delete_deployment_schedule(found.id, schedule.id)
        waiting = {
            "deployment_id": {"any_": [found.id]},
            "state": {"type": {"any_": ["SCHEDULED"]}},
        }
        runs = FlowRunFilter.model_validate(waiting)
        for run in every_page(
            client.read_flow_runs, flow_run_filter=runs, sort=FlowRunSort.ID_DESC
        ):
            if dropped or run.auto_scheduled:
                client.delete_flow_run(run.id)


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
