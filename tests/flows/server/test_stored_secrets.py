"""A password never reaches a Prefect server's database or its log."""

import re
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect, sync_playwright

from evalcore.core.addresses import hide_password, secret_pattern
from foldwise.flows.server.secrets import with_secrets_aside, without_secrets
from tests.flows.harness import Served
from tests.flows.test_secrets import PASSWORDS, everything_in
from tests.report.conftest import QUIET

SECRET = "Q_zx9"  # the base64 of a figure holds no underscore
ADDRESS = f"postgresql://ann:{SECRET}@127.0.0.1:1/sales"
TYPED = {
    "evaluate/on-demand": [
        {"source": ADDRESS},
        {"source": f"http://127.0.0.1:1/t.csv?sig={SECRET}"},
        {"source": "small.csv", "dask": f"tcp://ann:{SECRET}@127.0.0.1:1"},
        {"source": "small.csv", "options": {"test_data": ADDRESS}},
        {"source": "small.csv", "options": {"password": SECRET}},
        {"source": "small.csv", "options": {"models": [ADDRESS]}},
        {"source": "small.csv", "options": {"models": {"live": {"fitted": ADDRESS}}}},
    ],
    "score/predictions": [{"source": ADDRESS}, {"source": "small.csv", "out": ADDRESS}],
    "batch/weekly": [{"specs": [ADDRESS]}],
}
FORMS = st.sampled_from(
    [
        "postgresql://ann:{}@db:5432/sales",
        "mssql://db/sales?driver=x&PWD={}",
        "HTTPS://ann:{}@example.com/t.csv",
        "https://example.com:8443/t.csv?X-Amz-Signature={}",
    ]
)


@settings(max_examples=200)
@given(form=FORMS, password=PASSWORDS)
def test_the_schema_finds_each_secret_and_none_once_it_is_set_aside(form, password):
    address = form.format(password)
    assert re.search(secret_pattern(), address)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("os.environ", {})
        aside = with_secrets_aside({"options": {"models": [address]}})
    [shown] = aside["options"]["models"]
    assert "Qzx" not in shown and not re.search(secret_pattern(), shown)
    assert without_secrets(aside) == aside


@pytest.mark.parametrize(
    "address",
    [
        "data/wine.csv",
        "${TABLE}",
        "s3://bucket/a:b@2.csv",
        "tcp://scheduler:8786",
        "sqlite:///c:/sales.db",
        "postgresql://ann@db:5432/sales",
        "postgresql://db:${PORT}/sales",
        "postgresql://ann:${PASSWORD}@db:${PORT}/sales",
        "https://${TOKEN}@example.com/t.csv",
        "https://example.com:8443/t@2.csv?token=${TOKEN}&format=csv",
    ],
)
def test_an_address_with_no_secret_is_let_through(address):
    assert hide_password(address) == address and not re.search(secret_pattern(), address)


def type_into_the_form(served, deployment, picture):
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_context()
        context.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
        context.set_default_timeout(120_000)
        (page := context.new_page()).goto(served.ui)
        page.locator("input[type=password]").fill(served.password)
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Deployments").first.wait_for()
        page.goto(f"{served.ui}/v2/deployments/deployment/{deployment}/run")
        page.get_by_role("textbox", name="source").fill(ADDRESS)
        page.get_by_role("button", name="Submit").click()
        expect(page.get_by_text("environment variable").first).to_be_visible(timeout=60_000)
        page.screenshot(path=picture, full_page=True)


def test_foldwises_own_server_stores_none_however_it_is_sent(workspace, tmp_path):
    project = workspace.folder / "prefect.yaml"
    written = project.read_text().replace("source: data/watch.yaml", f"source: {ADDRESS}")
    trigger = f"{{expect: [a], parameters: {{source: '{ADDRESS}'}}}}"
    project.write_text(
        written.replace("name: watch\n", f"name: watch\n    triggers: [{trigger}]\n")
    )
    served = Served(workspace)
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
    if shutil.which("chromium") or shutil.which("google-chrome"):
        type_into_the_form(served, own, tmp_path / "form.png")
    assert served.stop() == 0
    stored = everything_in(workspace.folder / ".foldwise") + served.said.encode()
    assert b"ann:${PASSWORD}@" in stored and b"ann:${FOLDWISE_SECRET_" in stored
    assert SECRET.encode() not in stored
