"""The Prefect UI, in a real browser."""

import re
import shutil
from contextlib import suppress

import httpx
import pytest
from playwright.sync_api import TimeoutError as Timeout
from playwright.sync_api import expect, sync_playwright

from tests.flows.harness import ADDRESS, sample, wait_for
from tests.report.conftest import QUIET

# Unlike a route, this leaves the browser its cache.
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
# With no GPU, a run's live graph would fill the cores.
FEW_FRAMES = """
window.requestAnimationFrame = draw => setTimeout(() => draw(performance.now()), 1000);
window.cancelAnimationFrame = clearTimeout;
"""


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=[*QUIET, LOOPBACK_ONLY])
        context = browser.new_context(viewport={"width": 1100, "height": 1200})
        context.add_init_script(FEW_FRAMES)
        context.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        yield context.new_page()


@pytest.mark.timeout(600)
def test_the_form_starts_a_run_that_fails_its_gate_is_retried_and_links_to_its_report(served, page):
    table = served.workspace.folder / "fresh.csv"
    sample(rows=600, corrupted=0.5).to_csv(table, index=False)
    open_the_form(served, page)
    run = fill_in_the_form(page)
    page.evaluate("localStorage.clear()")  # signs out
    page.goto("about:blank")
    assert served.ended(run)["message"].startswith("A gate failed.")

    wait_for(lambda: not served.workspace.processes("prefect.engine"), "the run's process to exit")
    sample(rows=600).to_csv(table, index=False)
    retry = {"type": "SCHEDULED", "name": "AwaitingRetry"}
    served.post(f"/flow_runs/{run}/set_state", state=retry, force=True)
    assert served.ended(run)["name"] == "Completed"
    assert served.get(f"/flow_runs/{run}")["name"] == "my second try"
    shown = sorted(served.of_run("artifacts", run), key=lambda artifact: artifact["created"])
    assert ["Out of date" in each["description"] for each in shown] == [True] * 3 + [False] * 3
    wait_for(lambda: len(served.last_lines(run)) == 2, "the whole log of both attempts")
    said = str([served.of_run("logs", run), shown[-1]["data"]])
    assert "`positive`" in said and "--positive" not in said

    sign_in(served, page, re.search(rf"http\S+/{run}", served.said)[0])
    open_the_summary(served, page)
    open_the_report(served, page)


def sign_in(served, page, link):
    page.goto(link)
    page.locator("input[type=password]").fill(served.password)
    page.keyboard.press("Enter")


def open_the_form(served, page):
    sign_in(served, page, served.ui)
    page.get_by_role("link", name="Deployments").first.wait_for()
    deployment = served.get("/deployments/name/evaluate/on-demand")["id"]
    page.goto(f"{served.ui}/v2/deployments/deployment/{deployment}/run")
    page.get_by_text("The column to predict").wait_for()
    fields = ("source", "target", "group", "time", "dask")
    heights = [page.get_by_role("textbox", name=name).first.bounding_box()["y"] for name in fields]
    assert heights == sorted(heights)


def fill_in_the_form(page):
    """Gives the new run's id. The form drops a click made while it is still checking its values."""
    page.get_by_role("textbox", name="source").fill(ADDRESS)
    page.get_by_role("button", name="Submit").press("Enter")
    page.get_by_text("environment variable").first.wait_for()

    page.get_by_label("Run Name").fill("my second try")
    page.get_by_role("textbox", name="source").fill("fresh.csv")
    page.get_by_role("textbox", name="target").fill("y")
    for field, option in {"models": "tree", "method": "holdout", "metric": "mcc"}.items():
        page.get_by_role("button", name=f"Select {field}").click()
        page.get_by_role("option", name=option, exact=True).click()
        page.keyboard.press("Escape")
        expect(page.get_by_role("option")).to_have_count(0)
    page.get_by_role("spinbutton", name="jobs").fill("1")
    page.locator(".cm-content").first.press("ControlOrMeta+a")  # `options`
    page.keyboard.insert_text('{"gates": [{"min": 0.3}], "curves": false}')
    sent = []  # on a slow machine, a request may leave at any time after its key was pressed
    page.on("request", lambda request: "create_flow_run" in request.url and sent.append(request))
    for _ in range(20):
        with suppress(Timeout):
            page.get_by_role("button", name="Submit").press("Enter", timeout=10_000)
        for _ in range(25):
            page.wait_for_timeout(200)
            if sent:
                return sent[0].response().json()["id"]
    pytest.fail("the form was never submitted")


def open_the_summary(served, page):
    page.get_by_text("Completed").first.wait_for()
    page.locator(f"a[href^='{served.reports}/fresh/']").first.wait_for()
    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_text("100% trained").first.wait_for()
    summaries = page.get_by_role("link").filter(has_text="fresh-summary")
    expect(summaries.filter(has_text="Out of date")).to_have_count(1)
    summaries.filter(has_not_text="Out of date").get_by_role("heading").click()
    page.get_by_role("cell", name="tree", exact=True).wait_for()
    page.wait_for_function("[...document.images].some(i => i.naturalWidth > 300)", polling=200)


def open_the_report(served, page):
    page.get_by_role("link", name="Open the report").click()
    page.wait_for_url(f"{served.reports}/fresh/*/report.html")
    for typed, heading in (("wrong", "Sign in to the reports"), (served.password, "fresh")):
        page.get_by_label("user:password").fill(typed)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text(heading)
    result = httpx.get(page.url.replace("report.html", "result.json"), auth=served.auth).json()
    assert (result["method"]["name"], result["metric"]) == ("holdout", "mcc")
    assert set(result["models"]) == {"tree", "baseline"}
    expect(page.locator("body")).to_contain_text(result["verdict"]["text"][:20])
