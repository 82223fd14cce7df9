"""What `serve` lets in, and what it turns away."""

from collections import Counter
from urllib.parse import quote

import httpx

from benchmarks.starting_runs import answers
from tests.flows.harness import ADDRESS, SECRET, TYPED


def test_the_api_and_the_reports_ask_for_the_password(served):
    for url in (f"{served.ui}/api/admin/version", f"{served.reports}/"):
        assert url.startswith("http://127.0.0.1:")
        assert httpx.get(url).status_code == 401
        assert httpx.get(url, auth=("foldwise", "wrong")).status_code == 401
        assert httpx.get(url, headers={"Accept": "text/html"}).status_code == 401
        assert httpx.get(url, auth=served.auth).status_code == 200
    assert (served.workspace.folder / ".foldwise" / "password").stat().st_mode & 0o077 == 0


def test_only_reports_are_served(served):
    reports = served.workspace.folder / "reports"
    (reports / ".cache").mkdir(exist_ok=True)
    for file in ("页 1.html", ".cache/entry"):
        (reports / file).write_text("text")
    (reports / "outside.csv").symlink_to("../small.csv")
    (reports / "hidden.txt").symlink_to(".cache/entry")

    def status(path):
        return httpx.get(f"{served.reports}/{path}", auth=served.auth).status_code

    assert status(quote("页 1.html")) == 200
    for path in (".cache/entry", ".served-at", "outside.csv", "hidden.txt", "%2e%2e/small.csv"):
        assert status(path) == 404, path


def test_a_second_serve_in_the_workspace_is_refused(served):
    done = served.workspace.run("serve", "--port", 0, "--reports-port", 0)
    assert done.returncode == 2
    assert "already running" in done.stderr


def test_runs_that_are_started_at_once_are_all_made(served):
    assert answers(served, runs=12, at_once=4) == Counter({201: 12})


def test_no_password_is_stored_however_it_is_sent(served):
    ids = {name: served.get(f"/deployments/name/{name}")["id"] for name in TYPED}
    own, typed = ids["evaluate/on-demand"], {"parameters": {"source": ADDRESS}}
    variable = {"source": ADDRESS.replace(SECRET, "${PASSWORD}")}
    waiting = {"parameters": variable, "state": {"type": "PENDING"}}
    run = served.post(f"/deployments/{own}/create_flow_run", **waiting)
    action = typed | {"type": "run-deployment", "deployment_id": own}
    unchecked = {"enforce_parameter_schema": False}
    requests = [
        ("POST", f"/deployments/{ids[name]}/create_flow_run", {"parameters": given} | unchecked)
        for name, each in TYPED.items()
        for given in each
    ] + [
        ("POST", f"/deployments/{own}/create_flow_run/bulk", [typed | unchecked]),
        ("PATCH", f"/deployments/{own}", typed | unchecked),
        ("POST", f"/deployments/{own}/schedules", [typed | {"schedule": {"cron": "0 0 1 1 *"}}]),
        ("POST", "/deployments/", typed | {"name": "new", "flow_id": run["flow_id"]}),
        ("POST", "/flow_runs/", typed | {"flow_id": run["flow_id"]}),
        ("PATCH", f"/flow_runs/{run['id']}", typed),
        ("POST", "/automations/", {"name": "a", "trigger": {"type": "event"}, "actions": [action]}),
    ]
    for method, path, body in requests:
        answer = served.client.request(method, path, json=body)
        assert answer.status_code == 422 and "${NAME}" in answer.text, (path, body)
        assert SECRET not in answer.text
    assert served.client.post("/flow_runs/", json=typed, auth=("a", "b")).status_code == 401
    stored = b"".join(f.read_bytes() for f in served.workspace.folder.glob(".foldwise/prefect.db*"))
    assert b"ann:${PASSWORD}@" in stored and SECRET.encode() not in stored
