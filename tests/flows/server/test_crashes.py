"""One workspace's `serve` is stopped, then killed, then loses its server."""

import httpx
import pytest
import yaml

from tests.flows.harness import Served, wait_for
from tests.servers import free_ports


@pytest.mark.timeout(600)
def test_each_run_ends_in_a_true_state_however_serve_ends(workspace):
    """Each start of `serve` is dear, so it serves the step after it too."""
    (workspace.folder / "hold").touch()
    declare(workspace, {"cron": "* * * * * */8", "timezone": "Asia/Shanghai"})
    first = Served(workspace, "--reports-port", *free_ports(1))
    cancelled = a_schedule_fires_does_not_pile_up_and_is_cancelled(first)
    assert first.stop() == 0
    wait_for(lambda: not workspace.processes(), "all to end")

    begun, second = workspace.fits_begun(), Served(workspace)
    assert second.password == first.password
    assert cancelled and cancelled <= {run["id"] for run in nightly_runs(second, "CANCELLED")}
    schedules = {
        each["name"]: len(each["schedules"]) for each in second.post("/deployments/filter")
    }
    assert schedules == {"on-demand": 0, "predictions": 0, "nightly": 1, "watch": 1, "weekly": 1}
    wait_for(lambda: workspace.fits_begun() > begun, "the schedule to fire again")
    cut_off = serve_is_killed(second)

    declare(workspace, {"cron": "0 0 29 2 *"})
    project, log = workspace.folder / "prefect.yaml", workspace.folder / ".foldwise" / "server.log"
    project.write_text(project.read_text().replace("name: watch", "name: renamed"))
    log.write_text("why it died\n")
    third = Served(workspace)
    assert third.reports == second.reports == first.reports
    assert log.read_text().startswith("why it died\nStarted at")
    what_was_left_is_tidied_up(third, cut_off)
    a_command_is_killed_and_then_the_server(third)


def declare(workspace, schedule):
    """The nightly run is held in its first fit."""
    project = workspace.folder / "prefect.yaml"
    keys = yaml.safe_load(project.read_text())
    nightly = next(entry for entry in keys["deployments"] if entry["name"] == "nightly")
    nightly |= {"schedules": [schedule], "parameters": {"source": "held.yaml", "jobs": 1}}
    keys["deployments"].append({"name": "theirs", "entrypoint": "flows/theirs.py:etl"})
    project.write_text(yaml.safe_dump(keys))


def nightly_runs(served, state):
    return served.post(
        "/flow_runs/filter",
        deployments={"name": {"any_": ["nightly"]}},
        flow_runs={"state": {"type": {"any_": [state]}}},
    )


def a_schedule_fires_does_not_pile_up_and_is_cancelled(served):
    workspace = served.workspace
    (fit,) = wait_for(lambda: list(workspace.folder.glob("fit-*")), "a scheduled run's first fit")
    worker = int(fit.name.rpartition("-")[2])
    wait_for(lambda: nightly_runs(served, "CANCELLED"), "the next run to give way")
    (running,) = nightly_runs(served, "RUNNING")
    assert (running["name"], running["auto_scheduled"]) == ("held", True)
    served.post(f"/deployments/{running['deployment_id']}/pause_deployment")

    assert worker in [process.pid for process in workspace.processes()]
    served.post(f"/flow_runs/{running['id']}/set_state", state={"type": "CANCELLING"})
    assert served.ended(running["id"])["type"] == "CANCELLED"
    assert served.last_line(running["id"]) == ("WARNING", "Cancelled()")
    wait_for(lambda: worker not in [p.pid for p in workspace.processes()], "the worker to end")
    assert not list(workspace.folder.glob("reports/held/*"))
    return {run["id"] for run in nightly_runs(served, "CANCELLED")}


def serve_is_killed(served):
    (run,) = nightly_runs(served, "RUNNING")
    wait_for(lambda: "train fold" in str(served.of_run("task_runs", run["id"])), "a train task")
    # As the first release left them: Running, with no word of their process.
    old = {"flow_id": run["flow_id"], "parameters": {"out": "reports"}}
    old = served.post("/flow_runs/", **old, state={"type": "RUNNING"})
    served.process.kill()
    wait_for(lambda: not served.workspace.processes(), "the server and the run to end")
    return run["id"], old["id"]


def what_was_left_is_tidied_up(served, cut_off):
    for run in cut_off:
        state = served.get(f"/flow_runs/{run}")["state"]
        assert state["type"] == "CRASHED" and "killed" in state["message"]
        assert served.last_line(run) == ("ERROR", f"Crashed({state['message']!r})")
        assert "RUNNING" not in {task["state_type"] for task in served.of_run("task_runs", run)}
    assert "the latest run crashed" in httpx.get(served.reports, auth=served.auth).text
    retired = served.get("/deployments/name/evaluate/watch")
    assert retired["paused"] and not retired["schedules"]
    assert not served.post("/flow_runs/filter", deployments={"name": {"any_": ["watch"]}})


def a_command_is_killed_and_then_the_server(served):
    workspace, flags = served.workspace, ["--jobs", 1, "--name", "typed"]
    live = workspace.held(lambda: served.launch("evaluate/nightly"))  # so the slot is free
    command = workspace.held(lambda: workspace.start("run", "held.yaml", *flags))
    [typed] = served.runs_named("typed")
    command.kill()
    assert served.ended(typed["id"])["type"] == "CRASHED"
    assert served.get(f"/flow_runs/{live}")["state_type"] == "RUNNING"

    [server] = workspace.processes("server.process")
    server.kill()
    assert served.process.wait(60) == 1
    assert "The Prefect server has died" in served.said and "Traceback" not in served.said
    wait_for(lambda: not workspace.processes(), "all to end")
