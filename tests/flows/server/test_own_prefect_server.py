"""On a Prefect server of the user's, with their settings."""

import shutil
import subprocess
from contextlib import suppress

import httpx
import pytest
import yaml

from tests.flows.harness import ADDRESS, NO_REUSE, SECRET, TYPED, Workspace, wait_for
from tests.flows.test_secrets import everything_in
from tests.servers import free_ports

PAGE = 3  # in place of 200, so that few runs fill several pages


@pytest.fixture(scope="module")
def theirs(tmp_path_factory, migrated):
    """A workspace that is set to use it, and a client."""
    workspace, [port] = Workspace(tmp_path_factory.mktemp("theirs"), migrated), free_ports(1)
    for file in migrated.glob("prefect.db*"):
        shutil.copy(file, workspace.home)
    settings = {
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        "PREFECT_SERVER_UI_ENABLED": "false",
        "PREFECT_SERVER_SERVICES_SCHEDULER_ENABLED": "false",
        "PREFECT_SERVER_API_DEFAULT_LIMIT": str(PAGE),
    }
    app = ["--factory", "prefect.server.api.server:create_app", "--port", port]
    app += ["--timeout-keep-alive", 60]  # or it may close a connection as a client reuses it
    with (workspace.home / "server.log").open("w") as log:
        server = workspace.start(*app, program="uvicorn", env=settings, stdout=log, stderr=log)
    workspace.env["PREFECT_API_URL"] = url = f"http://127.0.0.1:{port}/api"
    try:
        with httpx.Client(base_url=url, timeout=60, limits=NO_REUSE) as client:
            wait_for(lambda: answers(client), "Prefect")
            yield workspace, client
    finally:
        workspace.close()
        server.wait()


def answers(client):
    with suppress(httpx.TransportError):
        return client.get("/health").is_success


@pytest.fixture
def prefect(theirs, monkeypatch):
    """Prefect's client, in this process."""
    from prefect import get_client, settings

    workspace, _ = theirs
    monkeypatch.chdir(workspace.folder)
    address = {settings.PREFECT_API_URL: workspace.env["PREFECT_API_URL"]}
    with settings.temporary_settings(address), get_client(sync_client=True) as client:
        yield client


def post(client, path, **body):
    """503 means that SQLite was busy, and Prefect's own client tries again too."""

    def answered():
        answer = client.post(path, json=body)
        return answer.status_code != 503 and answer

    return wait_for(answered, "SQLite to be free").raise_for_status().json()


def test_a_password_is_refused_by_the_deployments_own_schema(theirs, prefect):
    from foldwise.flows.server.deployments import read_deployments

    workspace, client = theirs
    ids = {each.full_name: each.apply() for each in read_deployments(workspace.folder / "reports")}
    for name, given in ((name, given) for name, each in TYPED.items() for given in each):
        answer = client.post(
            f"/deployments/{ids[name]}/create_flow_run", json={"parameters": given}
        )
        assert answer.status_code == 409 and "${NAME}" in answer.text, given
        assert SECRET not in answer.text
    variable = {"source": ADDRESS.replace(SECRET, "${PASSWORD}"), "options": {"repeats": 2}}
    post(client, f"/deployments/{ids['evaluate/on-demand']}/create_flow_run", parameters=variable)

    entry = {"name": "theirs", "entrypoint": "foldwise.flows.evaluate.evaluate"}
    entry |= {"parameters": {"source": ADDRESS}, "work_pool": {"name": "pool"}}
    post(client, "/work_pools/", name="pool", type="process")
    (workspace.folder / "theirs.yaml").write_text(yaml.safe_dump({"deployments": [entry]}))
    words = ["--no-prompt", "deploy", "--all", "--prefect-file", "theirs.yaml"]
    done = workspace.run(*words, program="prefect", stderr=subprocess.STDOUT)
    assert done.returncode and "${NAME}" in done.stdout, done.stdout

    stored = everything_in(workspace.home)
    assert b"ann:${PASSWORD}@" in stored and SECRET.encode() not in stored


def test_dead_runs_past_the_first_page_are_ended(theirs, prefect):
    from foldwise.flows.server import owners

    workspace, client = theirs
    flow, running = post(client, "/flows/", name="score")["id"], {"type": "RUNNING"}
    owners.own_lock.cache_clear()
    owners.make_home(workspace.folder / ".foldwise")
    dead = {owners._LABEL: f"{owners._home_id(workspace.folder / '.foldwise')}-gone"}
    runs = [
        post(client, "/flow_runs/", flow_id=flow, state=running, labels=dead)["id"]
        for _ in range(2 * PAGE + 1)
    ]
    tasks = [
        post(
            client,
            "/task_runs/",
            flow_run_id=runs[0],
            task_key="a",
            dynamic_key=str(key),
            state=running,
        )["id"]
        for key in range(PAGE + 1)
    ]
    retried = [  # with the labels of an attempt before the one that is starting
        post(client, "/flow_runs/", flow_id=flow, state=state, labels=dead | {owners._ATTEMPT: 0})
        for state in ({"type": "PENDING"}, running)
    ]
    owners.end_dead_runs(prefect, own_server=False, runner_idle=True)
    owners.own_lock.cache_clear()
    for run in retried:
        assert client.get(f"/flow_runs/{run['id']}").json()["state_type"] == run["state_type"]
    paths = [f"/flow_runs/{run}" for run in runs] + [f"/task_runs/{task}" for task in tasks]
    assert {client.get(path).json()["state_type"] for path in paths} == {"CRASHED"}


def test_a_dead_run_is_left_to_its_runner_for_one_sweep(theirs, prefect):
    """Or both would end it, and its log would have two last lines."""
    from foldwise.flows.server import owners

    workspace, client = theirs
    owners.own_lock.cache_clear()
    owners.make_home(workspace.folder / ".foldwise")
    dead = {owners._LABEL: f"{owners._home_id(workspace.folder / '.foldwise')}-gone"}
    flow = post(client, "/flows/", name="batch")["id"]
    made = post(client, "/deployments/", name="supervised", flow_id=flow)["id"]
    started = f"/deployments/{made}/create_flow_run"
    run = post(client, started, state={"type": "CANCELLING"}, labels=dead)["id"]

    overdue = owners.end_dead_runs(prefect, own_server=False, runner_idle=False)
    assert client.get(f"/flow_runs/{run}").json()["state_type"] == "CANCELLING"
    owners.end_dead_runs(prefect, own_server=False, runner_idle=False, overdue=overdue)
    owners.own_lock.cache_clear()
    assert client.get(f"/flow_runs/{run}").json()["state_type"] == "CANCELLED"


def test_dropped_deployments_past_the_first_page_retire(theirs, prefect):
    from foldwise.flows.server.deployments import tidy_up

    _, client = theirs
    flow = post(client, "/flows/", name="dropped")["id"]
    made = [
        post(client, "/deployments/", name=f"d{n}", flow_id=flow, entrypoint="foldwise.a.b")["id"]
        for n in range(2 * PAGE + 1)
    ]
    runs = [post(client, f"/deployments/{made[0]}/create_flow_run")["id"] for _ in range(PAGE + 1)]
    tidy_up(prefect, [])
    assert all(client.get(f"/deployments/{each}").json()["paused"] for each in made)
    assert {client.get(f"/flow_runs/{run}").status_code for run in runs} == {404}
