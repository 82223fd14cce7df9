"""`foldwise serve`: logging in, the UI, schedules, cancelling, and stopping."""

import re
import shutil
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import httpx
import pytest
import yaml
from playwright.sync_api import TimeoutError as Timeout
from playwright.sync_api import expect, sync_playwright
from sqlalchemy import make_url

from evalcore.core.addresses import expand
from evalcore.core.errors import InputError
from foldwise.flows.server.deployments import PROJECT, read_deployments
from tests.flows.harness import Served, wait_for
from tests.report.conftest import QUIET


@pytest.fixture(scope="module")
def served(shared_workspace):
    return Served(shared_workspace)


@pytest.fixture
def scheduled(workspace):
    """With the nightly run due every few seconds, and held in its first fit."""
    project = workspace.folder / "prefect.yaml"
    keys = yaml.safe_load(project.read_text())
    nightly = next(entry for entry in keys["deployments"] if entry["name"] == "nightly")
    nightly["schedules"] = [{"cron": "* * * * * */8", "timezone": "Asia/Shanghai"}]
    source = workspace.spec("held.yaml", models={"held": "mine.py:Held"})
    nightly["parameters"] = {"source": source, "jobs": 1}
    keys["deployments"].append({"name": "theirs", "entrypoint": "flows/theirs.py:etl"})
    project.write_text(yaml.safe_dump(keys))
    (workspace.folder / "hold").touch()
    return Served(workspace)


def nightly_runs(served, state):
    return served.post(
        "/flow_runs/filter",
        deployments={"name": {"any_": ["nightly"]}},
        flow_runs={"state": {"type": {"any_": [state]}}},
    )


def test_a_schedule_fires_does_not_pile_up_can_be_cancelled_and_survives_a_restart(scheduled):
    served, workspace = scheduled, scheduled.workspace
    (fit,) = wait_for(lambda: list(workspace.folder.glob("fit-*")), "a scheduled run's first fit")
    worker = int(fit.name.rpartition("-")[2])
    wait_for(lambda: nightly_runs(served, "CANCELLED"), "the next run to give way")
    (running,) = nightly_runs(served, "RUNNING")
    assert (running["name"], running["auto_scheduled"]) == ("held", True)
    served.post(f"/deployments/{running['deployment_id']}/pause_deployment")

    assert worker in [process.pid for process in workspace.processes()]
    served.post(f"/flow_runs/{running['id']}/set_state", state={"type": "CANCELLING"})
    assert served.ended(running["id"])["type"] == "CANCELLED"
    wait_for(lambda: worker not in [p.pid for p in workspace.processes()], "the worker to end", 20)
    assert not list(workspace.folder.glob("reports/held/*"))

    before = {run["id"] for run in nightly_runs(served, "CANCELLED")}
    assert served.stop() == 0
    assert not workspace.processes()

    begun = workspace.fits_begun()
    again = Served(workspace)
    assert again.password == served.password
    assert before and before <= {run["id"] for run in nightly_runs(again, "CANCELLED")}
    deployments = again.post("/deployments/filter")
    assert {each["name"]: len(each["schedules"]) for each in deployments} == {
        "on-demand": 0,
        "predictions": 0,
        "nightly": 1,
        "watch": 1,
        "weekly": 1,
    }
    wait_for(lambda: workspace.fits_begun() > begun, "the schedule to fire again")
    again.process.kill()
    wait_for(lambda: not workspace.processes(), "the server and the run to end", 30)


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


def submit(page):
    """The new run's id. The form drops a click made while it is still checking its values."""
    for _ in range(20):
        with suppress(Timeout):
            with page.expect_request(re.compile("create_flow_run"), timeout=3000) as sent:
                page.get_by_role("button", name="Submit").click()
            return sent.value.response().json()["id"]
    pytest.fail("the form was never submitted")


def test_the_run_form_evaluates_a_new_table_and_links_to_the_report(served, tmp_path):
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    deployment = served.get("/deployments/name/evaluate/on-demand")["id"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        context = browser.new_context(
            viewport={"width": 1300, "height": 1500},
        )
        context.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.goto(served.ui)
        page.locator("input[type=password]").fill(served.password)
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Deployments").first.wait_for()
        page.goto(f"{served.ui}/v2/deployments/deployment/{deployment}/run")
        page.get_by_text("The column to predict").wait_for()
        page.get_by_role("textbox", name="source").fill("small.csv")
        page.get_by_role("textbox", name="target").fill("y")
        for field, option in {"models": "tree", "method": "holdout", "metric": "mcc"}.items():
            page.get_by_role("button", name=f"Select {field}").click()
            page.get_by_role("option", name=option, exact=True).click()
            page.keyboard.press("Escape")
            expect(page.get_by_role("option")).to_have_count(0)
        page.screenshot(path=tmp_path / "form.png")
        run = submit(page)
        page.goto("about:blank")  # its live graph would take the cores from the run
        assert served.ended(run)["name"] == "Completed"
        page.goto(f"{served.ui}/v2/runs/flow-run/{run}")
        expect(page.get_by_text("Completed").first).to_be_visible(timeout=60_000)
        page.screenshot(path=tmp_path / "logs.png")
        expect(page.locator(f"a[href^='{served.reports}/small/']")).to_be_visible(timeout=60_000)
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("100% trained").wait_for()
        page.screenshot(path=tmp_path / "run.png")
        page.get_by_role("heading", name="small-summary").click()
        page.get_by_role("cell", name="tree", exact=True).wait_for()
        page.wait_for_function("[...document.images].some(image => image.naturalWidth > 300)")
        page.screenshot(path=tmp_path / "summary.png")
        page.get_by_role("link", name="Open the report").click()
        page.wait_for_url(f"{served.reports}/small/*/report.html")
        page.screenshot(path=tmp_path / "sign-in.png")
        for typed, heading in (("wrong", "Sign in to the reports"), (served.password, "small")):
            page.get_by_label("user:password").fill(typed)
            with page.expect_navigation():
                page.keyboard.press("Enter")
            expect(page.locator("h1")).to_have_text(heading)
        page.screenshot(path=tmp_path / "report.png")
        result = httpx.get(page.url.replace("report.html", "result.json"), auth=served.auth).json()
        assert (result["method"]["name"], result["metric"]) == ("holdout", "mcc")
        assert set(result["models"]) == {"tree", "baseline"}
        expect(page.locator("body")).to_contain_text(result["verdict"]["text"][:20])


def test_a_second_serve_in_the_workspace_is_refused(served):
    done = served.workspace.run("serve", "--port", 0, "--reports-port", 0)
    assert done.returncode == 2
    assert "already running" in done.stderr


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"0 2 * * *"', '"nightly"', "cron"),
        ("timezone: UTC", "timezone: Mars/Base", "Mars/Base"),
        ("source:", "sorce:", "Did you mean 'source'?"),
        ("schedules:", "schedulez:", "unknown key 'schedulez'. Did you mean 'schedule"),
        ("definitions:", "definitons:", "Did you mean 'definitions'?"),
        ("source: data/watch.yaml", "jobs: 1", "needs `source`"),
        ("source: data/watch.yaml", "{source: a.csv, folds: many}", "folds: 'many'"),
        ("foldwise.flows", "other.flows", "no deployment"),
    ],
)
def test_a_bad_prefect_yaml_is_explained(workspace, monkeypatch, old, new, said):
    monkeypatch.chdir(workspace.folder)
    PROJECT.write_text(PROJECT.read_text().replace(old, new))
    with pytest.raises(InputError, match=re.escape(said)):
        read_deployments(workspace.folder / "reports")


def test_parameters_are_taken_as_typed_and_secrets_stay_off_the_server(
    workspace, monkeypatch, caplog
):
    monkeypatch.chdir(workspace.folder)
    monkeypatch.setenv("FOLDWISE_SECRET_0", "")  # so that the one it sets is taken away again
    monkeypatch.delenv("FOLDWISE_SECRET_0")

    given = "{source: 'postgresql://ann:a/S3cret#1@db/x', positive: 1, drop: [a, b], name: }"
    text = PROJECT.read_text().replace("source: data/watch.yaml", given)
    PROJECT.write_text(text.replace("data/breast_cancer.yaml", "absent.yaml"))
    [watch] = (d.parameters for d in read_deployments(Path("reports")) if d.name == "watch")
    assert (watch["positive"], watch["drop"], "name" in watch) == ("1", "a,b", False)
    assert "S3cret" not in watch["source"] and "absent.yaml, which is not there" in caplog.text
    assert make_url(expand(watch["source"])).password == "a/S3cret#1"
