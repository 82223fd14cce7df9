"""The flows, as a running Prefect server records them."""

import json
import os
import re
import threading
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer, ThreadingHTTPServer
from itertools import combinations
from pathlib import Path

import httpx
import pandas as pd
import pytest
from s3fs import S3FileSystem

from tests.flows.harness import QUICK, Served, finish, press_ctrl_c, sample, wait_for
from tests.samples import ROOT
from tests.servers import free_ports

OPERATIONS = ROOT / "docs" / "operations.md"


@pytest.fixture(scope="module")
def served(shared_workspace):
    shared_workspace.env["SIGNATURE"] = "sesame"
    served = Served(shared_workspace)
    yield served
    served.stop()


def task_runs(served, run_id):
    def recorded():
        tasks = served.of_run("task_runs", run_id)
        return (
            any(t["name"] == "report" and t["state_type"] == "COMPLETED" for t in tasks) and tasks
        )

    return wait_for(recorded, "the task runs", 30)


def test_folds_are_task_runs_that_overlap_in_different_processes(served):
    spec = served.workspace.spec("paired.yaml", models={"paired": "mine.py:Paired"}, folds=4)
    done = served.workspace.run("run", spec, "--jobs", 2)  # finds `serve` by itself
    assert done.returncode == 0, done.stderr

    (run,) = served.runs_named("paired")
    assert run["state_name"] == "Completed"
    tasks = {task["name"]: task for task in task_runs(served, run["id"])}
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
        if artifact["key"] != "paired-report"
    }
    assert shown["progress"]["data"] == 100
    assert "data:image/png;base64," in shown["markdown"]["data"]


def test_the_command_runs_the_deployed_flow_and_its_tasks_do_the_work(served):
    """The table comes down a pipe that stays empty until `load` is seen to be running."""
    workspace = served.workspace
    os.mkfifo(pipe := workspace.folder / "piped.csv")
    process = workspace.start("run", pipe, "--target", "y", *QUICK, "--save-model")
    (run,) = wait_for(lambda: served.runs_named("piped"), "the flow run")
    (reading,) = wait_for(lambda: served.of_run("task_runs", run["id"]), "the first task")
    assert reading["name"] == "load" and not reading["end_time"]
    sample().to_csv(pipe, index=False)
    assert finish(process).returncode == 0

    deployed = served.get("/deployments/name/evaluate/on-demand")
    assert run["flow_id"] == deployed["flow_id"]
    assert set(run["parameters"]) == set(deployed["parameter_openapi_schema"]["properties"])
    tasks = task_runs(served, run["id"])
    names = {task["id"]: task["name"] for task in tasks}
    edges = {
        task["name"]: {names[up["id"]] for ups in task["task_inputs"].values() for up in ups}
        for task in tasks
    }
    folds = [f"train fold {fold} of 3" for fold in (1, 2, 3)]
    assert edges == {fold: {"split"} for fold in folds} | {
        "load": set(),
        "study": {"load"},
        "split": {"study"},
        "aggregate": {"split", *folds},
        "refit": {"split", "aggregate"},
        "gate": {"refit"},
        "report": {"gate"},
    }


def test_a_fault_that_only_the_whole_table_shows_fails_its_task_and_exits_2(served):
    done = served.workspace.run(
        "run", "small.csv", "--target", "y", "--folds", 999, "--name", "k", "--jobs", 1
    )
    assert done.returncode == 2
    assert "999 folds cannot be made" in done.stderr and "Traceback" not in done.stderr
    (run,) = served.runs_named("k")
    assert run["state"]["message"].startswith("999 folds")

    def states():
        return {task["name"]: task["state_name"] for task in served.of_run("task_runs", run["id"])}

    expected = {"load": "Completed", "study": "Completed", "split": "Failed"}
    wait_for(lambda: states() == expected, "the task runs", 30)


def test_a_corrupted_night_fails_the_flow_run_and_a_webhook_hears_of_it(served):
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
    assert workspace.run("run", spec, "--no-prefect", "--jobs", 1).returncode == 0
    assert finish(alert).returncode == 0

    sample(2, rows=600, corrupted=1 / 3).to_csv(workspace.folder / "night.csv", index=False)
    done = workspace.run("run", spec, "--json", "--jobs", 1, env=served.env)
    assert done.returncode == 3
    (gate,) = json.loads(done.stdout)["gates"]
    (run,) = served.runs_named("nights")
    assert run["state_name"] == "Failed"
    assert gate["message"] in run["state"]["message"]

    (body,) = wait_for(lambda: heard, "the webhook", 60)
    hook.shutdown()
    told, which = json.loads(body), "The gate that fails is `metric: roc_auc, max_drop: 0.02`."
    assert (told["name"], told["text"]) == ("nights", f"{gate['message']} {which}")
    assert httpx.get(told["report"], auth=served.auth).status_code == 200


def test_a_batch_runs_subflows_and_one_broken_spec_stops_nothing(served):
    workspace = served.workspace
    for name, target in {"first": "y", "broken": "absent", "second": "a", "third": "b"}.items():
        workspace.spec(f"specs/{name}.yaml", data="../small.csv", target=target)
    done = workspace.run("batch", "specs", "--json", "--jobs", 2)
    assert done.returncode == 1
    summary = json.loads(done.stdout)
    results = [entry["result"] for entry in summary["entries"] if entry["result"]]
    assert [Path(result["run_dir"], "report.html").is_file() for result in results] == [True] * 3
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


def test_a_url_is_fetched_once_and_its_password_is_not_recorded(served):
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
    done = served.workspace.run("run", url, "--target", "y", *QUICK)
    host.shutdown()
    assert done.returncode == 0, done.stderr
    assert fetched == ["/remote.csv"]
    (run,) = served.runs_named("remote")
    recorded = [run, task_runs(served, run["id"])]
    recorded += [served.of_run(kind, run["id"]) for kind in ("logs", "artifacts")]
    assert "reader:" in run["parameters"]["source"]
    assert "sesame" not in json.dumps(recorded) + done.stdout + done.stderr


def test_prefects_cancel_command_stops_a_run_that_the_command_started(served):
    workspace = served.workspace
    (workspace.folder / "hold").touch()
    process = workspace.start(
        "run", workspace.spec("held.yaml", models=["mine.py:Held"]), "--jobs", 1
    )
    wait_for(workspace.fits_begun, "the first fit")
    (run,) = served.runs_named("held")
    workspace.run("flow-run", "cancel", run["id"], program="prefect", env=served.env)
    done = finish(process)  # the worker holds its pipes too
    assert done.returncode == 130
    assert "Traceback" not in done.stderr
    assert served.ended(run["id"])["type"] == "CANCELLED"

    def trained():
        tasks = served.of_run("task_runs", run["id"])
        return {task["state_name"] for task in tasks if task["name"].startswith("train")}

    wait_for(lambda: trained() == {"Cancelled"}, "the tasks to be cancelled", 20)


def test_bad_input_in_the_form_reads_once_in_the_forms_terms_and_is_listed(served):
    source = served.workspace.spec("slip.yaml", target=None, name="slipped")
    state = served.ended(served.launch("evaluate/on-demand", source=source))
    message = "'target' is required. Set it in the spec, or pass `target`."
    assert (state["name"], state["message"]) == ("Failed", message)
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


def test_a_proxy_that_passes_no_websocket_and_no_summary_costs_warnings_alone(served):
    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            answer = httpx.Response(413 if b"-summary" in body else 400)
            if "Upgrade" not in self.headers and b"-summary" not in body:
                url, headers = served.ui + self.path, dict(self.headers)
                answer = onward.request(self.command, url, content=body, headers=headers)
            self.send_response(answer.status_code)
            self.send_header("Content-Length", str(len(answer.content)))
            self.end_headers()
            self.wfile.write(answer.content)

        do_GET = do_POST = do_PATCH = forward

    onward = httpx.Client()
    proxy = ThreadingHTTPServer(("127.0.0.1", 0), Proxy)
    threading.Thread(target=proxy.serve_forever, daemon=True).start()
    spec = served.workspace.spec("proxied.yaml", gates=[{"min": 0.9999}])
    env = served.env | {"PREFECT_API_URL": f"http://127.0.0.1:{proxy.server_port}/api"}
    done = served.workspace.run("run", spec, "--jobs", 1, "--out", "reports/team", env=env)
    proxy.shutdown()
    assert done.returncode == 3 and "The run failed a gate" in done.stdout, done.stderr
    assert "let WebSockets through" in done.stderr and "refused the summary" in done.stderr
    [run] = served.runs_named("proxied")
    [link] = (
        a["data"] for a in served.of_run("artifacts", run["id"]) if a["key"] == "proxied-report"
    )
    assert httpx.get(re.search(r"\((.*)\)", link)[1], auth=served.auth).status_code == 200


def test_a_worker_runs_a_deployment_from_prefect_yaml_on_dask(served, workspace, bucket):
    """In a second workspace, whose deployments have names of their own. It writes to a bucket."""
    own = {"PREFECT_WORKER_QUERY_SECONDS": "1", "XDG_CACHE_HOME": str(workspace.home)}
    pool = {"env": served.env, "program": "prefect"}
    with (workspace.home / "worker.log").open("w") as log:
        worker = workspace.start(
            *("worker", "start", "--pool", "foldwise", "--type", "process"),
            *("--install-policy", "never"),
            **pool | {"env": served.env | bucket | own},
            stdout=log,
            stderr=log,
        )
    wait_for(lambda: served.client.get("/work_pools/foldwise").is_success, "the work pool")
    project = workspace.folder / "prefect.yaml"
    project.write_text(project.read_text().replace("  - name: ", "  - name: worker-"))
    deployed = workspace.run("--no-prompt", "deploy", "--all", **pool)
    assert deployed.returncode == 0, deployed.stdout + deployed.stderr

    store = S3FileSystem(
        *(False, bucket["AWS_ENDPOINT_URL"], bucket["AWS_ACCESS_KEY_ID"]),
        bucket["AWS_SECRET_ACCESS_KEY"],
    )
    store.pipe_file("bucket/tables/t.csv", sample().to_csv(index=False).encode())
    given = {"source": "s3://bucket/tables/t.csv", "target": "y", "out": "s3://bucket/worked"}
    given |= {"models": ["linear"], "folds": 3, "options": {"curves": False}}
    state = served.ended(served.launch("evaluate/worker-on-demand", dask="local", jobs=1, **given))
    assert state["name"] == "Completed", state["message"]
    [predictions] = store.glob("bucket/worked/t/*/predictions.parquet")
    assert len(pd.read_parquet(predictions, filesystem=store)) == 2 * 150
    assert not list(workspace.folder.glob("reports/*"))
    press_ctrl_c(worker)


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
