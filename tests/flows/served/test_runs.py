"""The flows, as a running Prefect server records them."""

import json
import os
import re
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from tests.flows.harness import finish, sample, wait_for
from tests.flows.served.conftest import serving
from tests.samples import ROOT
from tests.servers import free_ports

OPERATIONS = ROOT / "docs" / "operations.md"


def task_runs(served, run_id):
    def recorded():
        tasks = served.of_run("task_runs", run_id)
        return (
            any(t["name"] == "report" and t["state_type"] == "COMPLETED" for t in tasks) and tasks
        )

    return wait_for(recorded, "the task runs")


@pytest.fixture(scope="module")
def remote(started):
    """One run of the command, on a table behind a password, with fits that wait for each other."""
    served = serving(started)
    table, fetched = sample().to_csv(index=False).encode(), []

    class Table(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200)
            self.send_header("Content-Length", str(len(table)))
            self.end_headers()

        def do_GET(self):
            fetched.append(self.path)
            self.do_HEAD()
            self.wfile.write(table)

    host = HTTPServer(("127.0.0.1", 0), Table)
    threading.Thread(target=host.serve_forever, daemon=True).start()
    url = f"http://reader:sesame@127.0.0.1:{host.server_port}/remote.csv"
    flags = ["--models", "mine.py:Paired", "--folds", 4, "--no-curves", "--jobs", 2]
    done = served.workspace.run("run", url, "--target", "y", *flags)  # finds `serve` by itself
    host.shutdown()
    assert done.returncode == 0, done.stderr
    (run,) = served.runs_named("remote")
    tasks = task_runs(served, run["id"])
    return SimpleNamespace(run=run, tasks=tasks, fetched=fetched, said=done.stdout + done.stderr)


def test_folds_are_task_runs_that_overlap_in_different_processes(served, remote):
    run, tasks = remote.run, {task["name"]: task for task in remote.tasks}
    assert run["state_name"] == "Completed"
    assert {task["state_name"] for task in tasks.values()} == {"Completed"}
    folds = [tasks[f"train fold {fold} of 4"]["id"] for fold in (1, 2, 3, 4)]
    logs = {
        log["task_run_id"]: log["message"]
        for log in served.of_run("logs", run["id"])
        if " in process " in log["message"]
    }
    spans = []
    for fold in folds:
        start, end, where = re.search(r"from (\S+) to (\S+) in process (.+);", logs[fold]).groups()
        # An idle worker takes jobs from a busy one, so a fold can name both.
        times = datetime.fromisoformat(start), datetime.fromisoformat(end)
        spans += [(*times, process, fold) for process in re.findall(r"\d+", where)]
    apart = [(a, b) for a, b in combinations(spans, 2) if a[2] != b[2] and a[3] != b[3]]
    assert any(a[0] < b[1] and b[0] < a[1] for a, b in apart)
    fitted_in = {file.name.partition("-")[2] for file in served.workspace.folder.glob("paired-*")}
    assert len(fitted_in) == 2
    assert {process for _, _, process, _ in spans} <= fitted_in

    shown = {
        artifact["type"]: artifact
        for artifact in served.of_run("artifacts", run["id"])
        if artifact["key"] != "remote-report"
    }
    assert shown["progress"]["data"] == 100
    assert "data:image/png;base64," in shown["markdown"]["data"]


def test_the_command_runs_the_deployed_flow_and_its_tasks_feed_each_other(served, remote):
    run, tasks = remote.run, remote.tasks
    deployed = served.get("/deployments/name/evaluate/on-demand")
    assert run["flow_id"] == deployed["flow_id"]
    assert set(run["parameters"]) == set(deployed["parameter_openapi_schema"]["properties"])
    names = {task["id"]: task["name"] for task in tasks}
    edges = {
        task["name"]: {names[up["id"]] for ups in task["task_inputs"].values() for up in ups}
        for task in tasks
    }
    folds = [f"train fold {fold} of 4" for fold in (1, 2, 3, 4)]
    assert edges == {fold: {"split"} for fold in folds} | {
        "load": set(),
        "study": {"load"},
        "split": {"study"},
        "aggregate": {"split", *folds},
        "refit": {"split", "aggregate"},
        "gate": {"refit"},
        "report": {"gate"},
    }


def test_a_url_is_fetched_once_and_its_password_is_not_recorded(served, remote):
    assert remote.fetched == ["/remote.csv"]
    recorded = [remote.run, remote.tasks]
    recorded += [served.of_run(kind, remote.run["id"]) for kind in ("logs", "artifacts")]
    assert "reader:" in remote.run["parameters"]["source"]
    assert "sesame" not in json.dumps(recorded) + remote.said


def test_the_tasks_do_the_work_and_a_fault_that_only_the_whole_table_shows_exits_2(served):
    """The table comes down a pipe that stays empty until `load` is seen to be running."""
    os.mkfifo(pipe := served.workspace.folder / "piped.csv")
    process = served.workspace.start("run", pipe, "--target", "y", "--folds", 999, "--jobs", 1)
    (run,) = wait_for(lambda: served.runs_named("piped"), "the flow run")
    (reading,) = wait_for(lambda: served.of_run("task_runs", run["id"]), "the first task")
    assert reading["name"] == "load" and not reading["end_time"]
    sample().to_csv(pipe, index=False)
    done = finish(process)
    assert done.returncode == 2
    assert "999 folds cannot be made" in done.stderr and "Traceback" not in done.stderr
    assert served.ended(run["id"])["message"].startswith("999 folds")

    def states():
        return {task["name"]: task["state_name"] for task in served.of_run("task_runs", run["id"])}

    expected = {"load": "Completed", "study": "Completed", "split": "Failed"}
    wait_for(lambda: states() == expected, "the task runs")


def test_a_corrupted_night_fails_the_flow_run_once_and_a_webhook_hears_of_it(served, run):
    workspace, heard = served.workspace, []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            if is_json := self.headers["Content-Type"] == "application/json":
                heard.append(body)
            self.send_response(204 if is_json else 415)
            self.end_headers()

    hook = HTTPServer(("127.0.0.1", 0), Hook)
    threading.Thread(target=hook.serve_forever, daemon=True).start()
    script = re.search(r"```text\n(# alert\.py.*?)```", OPERATIONS.read_text("utf-8"), re.S)[1]
    local = f"http://127.0.0.1:{hook.server_port}/"
    script, replaced = re.subn(r"https://[^\"]+", local, script)
    assert replaced == 1
    alert = workspace.start("-c", script, program="python", env=served.env)

    gates = [{"metric": "roc_auc", "max_drop": 0.02}]
    spec = workspace.spec("nights.yaml", data="night.csv", gates=gates)
    sample(1, rows=600).to_csv(workspace.folder / "night.csv", index=False)
    run(workspace.folder / spec).save(workspace.folder / "reports")
    assert finish(alert).returncode == 0

    sample(2, rows=600, corrupted=1 / 3).to_csv(workspace.folder / "night.csv", index=False)
    retries = {"PREFECT_FLOWS_DEFAULT_RETRIES": "1", "PREFECT_TASKS_DEFAULT_RETRIES": "1"}
    done = workspace.run("run", spec, "--json", "--jobs", 1, env=served.env | retries)
    assert done.returncode == 3
    (gate,) = json.loads(done.stdout)["gates"]
    (night,) = served.runs_named("nights")
    assert night["state_name"] == "Failed"
    assert gate["message"] in night["state"]["message"]
    tasks = {task["name"]: task for task in task_runs(served, night["id"])}
    assert tasks["gate"]["state_name"] == "Failed"
    assert gate["message"] in tasks["gate"]["state"]["message"]
    assert tasks["gate"]["id"] in str(tasks["report"]["task_inputs"])
    assert night["run_count"] == 1  # whatever Prefect's default retries
    assert not any(task["empirical_policy"]["retries"] for task in tasks.values())
    assert len(list(workspace.folder.glob("reports/nights/*/result.json"))) == 2

    (body,) = wait_for(lambda: heard, "the webhook")
    hook.shutdown()
    told, which = json.loads(body), "The gate that fails is `metric: roc_auc, max_drop: 0.02`."
    assert (told["name"], told["text"]) == ("nights", f"{gate['message']} {which}")
    assert httpx.get(told["report"], auth=served.auth).status_code == 200


def test_a_batch_runs_subflows_and_one_broken_spec_stops_nothing(served):
    workspace = served.workspace
    for name, target in {"first": "y", "broken": "absent", "second": "a", "third": "b"}.items():
        workspace.spec(
            f"specs/{name}.yaml", data="../small.csv", target=target, save_model=name == "first"
        )
    done = workspace.run("batch", "specs", "--json", "--jobs", 2)
    assert done.returncode == 1
    summary = json.loads(done.stdout)
    results = [entry["result"] for entry in summary["entries"] if entry["result"]]
    assert [Path(result["run_dir"], "report.html").is_file() for result in results] == [True] * 3
    assert Path(results[0]["run_dir"], "model.pkl").is_file()
    assert re.search(r"broken.*absent", Path(summary["index"]).read_text("utf-8"), re.S)

    (parent,) = served.runs_named("batch of specs")
    assert parent["state"]["message"] == "1 of 4 specs failed: broken.yaml."
    children = served.post(
        "/flow_runs/filter", flow_runs={"parent_flow_run_id": {"any_": [parent["id"]]}}
    )
    states = {child["name"]: child["state"] for child in children}
    assert states.pop("broken")["message"].startswith("Column 'absent' is not in")
    assert [state["name"] for state in states.values()] == ["Completed"] * 3
    logs = " ".join(log["message"] for c in children for log in served.of_run("logs", c["id"]))
    assert "Traceback" not in logs
    assert len(set(re.findall(r"in process (\d+)", logs))) <= 2


def test_bad_input_in_the_form_reads_once_in_the_forms_terms_and_is_listed(served):
    source = served.workspace.spec("slip.yaml", target=None, name="slipped")
    state = served.ended(slip := served.launch("evaluate/on-demand", source=source))
    message = "'target' is required. Set it in the spec, or pass `target`."
    assert (state["name"], state["message"]) == ("Failed", message)
    assert served.last_line(slip) == ("ERROR", f"Failed({message!r})")
    assert served.get(f"/flow_runs/{slip}")["name"] == "slip"
    assert (
        "slipped</a>: the latest run was refused"
        in httpx.get(served.reports, auth=served.auth).text
    )

    signed = f"http://127.0.0.1:{free_ports(1)[0]}/t.csv?sig=${{SIGNATURE}}"
    run = served.launch("score/predictions", source=signed, truth="y", scores="a")
    assert served.ended(run)["name"] == "Failed"

    def logs():
        return "\n".join(log["message"] for log in served.of_run("logs", run))

    wait_for(lambda: "exited" in logs() or logs().count("Finished in state") > 1, "the last logs")
    assert logs().count("cannot be fetched") == 1, logs()
    assert "Traceback" not in logs() + served.said
    assert "sesame" not in logs() + json.dumps(served.get(f"/flow_runs/{run}"))


def test_a_refused_cell_shows_in_the_terminal_and_is_kept_from_prefect(served):
    folder = served.workspace.folder
    sample().assign(w=lambda f: ["ask Ann Lee", *[1] * (len(f) - 1)]).to_csv(folder / "w.csv")
    done = served.workspace.run("run", served.workspace.spec("ann.yaml", data="w.csv", weight="w"))
    assert done.returncode == 2 and "'ask Ann Lee' at line 2" in done.stderr
    (run,) = served.runs_named("ann")
    [attempt] = (folder / "reports" / "ann").glob("*.failed.json")
    told = run["state"]["message"], attempt.read_text("utf-8")
    assert all("at line 2" in text for text in told)
    assert "Ann" not in str([*told, served.of_run("logs", run["id"])])
