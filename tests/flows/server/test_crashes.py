"""Whatever is killed, each run ends in a true state."""

import os
import pty
import signal

import httpx
import yaml

from tests.flows.harness import Served, finish, query, wait_for


def declare(workspace, name):
    project = workspace.folder / "prefect.yaml"
    keys = yaml.safe_load(project.read_text())
    entry = next(entry for entry in keys["deployments"] if entry.get("concurrency_limit"))
    entry |= {"name": name, "parameters": {"source": "held.yaml", "jobs": 1}}
    project.write_text(yaml.safe_dump(keys))


def held(served, deployment):
    begun, run = served.workspace.fits_begun(), served.launch(f"evaluate/{deployment}")
    wait_for(lambda: served.workspace.fits_begun() > begun, "the run's first fit")
    return run


def test_serve_is_killed_and_then_loses_its_server(workspace):
    workspace.spec("held.yaml", models={"held": "mine.py:Held"})
    (workspace.folder / "hold").touch()
    declare(workspace, "nightly")
    first = Served(workspace)
    killed = held(first, "nightly")
    wait_for(lambda: len(first.of_run("task_runs", killed)) > 2, "a train task to be recorded")
    flow = first.get(f"/flow_runs/{killed}")["flow_id"]
    # As the first release left them: Running, with no word of their process.
    old = first.post(
        "/flow_runs/", flow_id=flow, parameters={"out": "reports"}, state={"type": "RUNNING"}
    )
    first.process.kill()
    wait_for(lambda: not workspace.processes(), "all to end", 30)

    project = workspace.folder / "prefect.yaml"
    project.write_text(project.read_text().replace("name: watch", "name: renamed"))
    served = Served(workspace)
    assert served.reports == first.reports
    for run in (killed, old["id"]):
        state = served.get(f"/flow_runs/{run}")["state"]
        assert state["type"] == "CRASHED" and "killed" in state["message"]
    assert "RUNNING" not in {task["state_type"] for task in served.of_run("task_runs", killed)}
    assert "the latest run crashed" in httpx.get(served.reports, auth=served.auth).text
    retired = served.get("/deployments/name/evaluate/watch")
    assert retired["paused"] and not retired["schedules"]
    assert not served.post("/flow_runs/filter", deployments={"name": {"any_": ["watch"]}})

    live = held(served, "nightly")  # so the slot is free
    begun = workspace.fits_begun()
    command = workspace.start("run", "held.yaml", "--jobs", 1, "--name", "typed")
    wait_for(lambda: workspace.fits_begun() > begun, "the command's first fit")
    [typed] = served.runs_named("typed")
    command.kill()
    assert served.ended(typed["id"])["type"] == "CRASHED"
    assert served.get(f"/flow_runs/{live}")["state_type"] == "RUNNING"

    [server] = (p for p in workspace.processes() if "server.process" in " ".join(p.cmdline()))
    server.kill()
    assert served.process.wait(60) == 1
    assert "The Prefect server has died" in served.said and "Traceback" not in served.said
    wait_for(lambda: not workspace.processes(), "all to end", 30)


def test_closing_the_terminal_is_a_clean_stop(workspace):
    workspace.spec("held.yaml", models={"held": "mine.py:Held"})
    (workspace.folder / "hold").touch()
    declare(workspace, "nightly")
    served = Served(workspace)
    run = held(served, "nightly")

    begun, (window, terminal) = workspace.fits_begun(), pty.openpty()
    flags = ["--jobs", 1, "--name", "typed"]
    command = workspace.start("run", "held.yaml", *flags, stdout=terminal, stderr=terminal)
    wait_for(lambda: os.read(window, 1 << 16) and workspace.fits_begun() > begun, "its first fit")
    os.close(window)
    os.killpg(command.pid, signal.SIGHUP)
    assert finish(command).returncode == 130
    assert served.runs_named("typed")[0]["state_type"] == "CRASHED"

    os.killpg(served.process.pid, signal.SIGHUP)
    assert served.process.wait(120) == 0
    wait_for(lambda: not workspace.processes(), "all to end", 30)
    states = dict(
        query(workspace.folder / ".foldwise" / "prefect.db", "select id, state_type from flow_run")
    )
    assert states[run] in ("CRASHED", "CANCELLED") and "RUNNING" not in states.values()


def test_a_run_that_a_time_limit_ends_is_listed(workspace):
    workspace.spec("held.yaml", models={"held": "mine.py:Held"})
    (workspace.folder / "hold").touch()
    command = workspace.start("run", "held.yaml", "--jobs", 1)
    wait_for(workspace.fits_begun, "its first fit")
    command.terminate()
    assert finish(command).returncode == 130
    assert "stopped by SIGTERM" in (workspace.folder / "reports" / "index.html").read_text("utf-8")
