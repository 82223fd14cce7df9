"""Stopping a run, and at last `serve` itself."""

import os
import pty
import signal

from tests.flows.harness import SECRET, finish, query, wait_for
from tests.flows.test_secrets import everything_in


def command(workspace, name):
    return workspace.held(lambda: workspace.start("run", "held.yaml", "--jobs", 1, "--name", name))


def test_prefects_cancel_command_stops_a_run_that_the_command_started(served):
    process = command(workspace := served.workspace, "cancelled")
    (run,) = served.runs_named("cancelled")
    workspace.run("flow-run", "cancel", run["id"], program="prefect", env=served.env)
    done = finish(process)  # the worker holds its pipes too
    assert done.returncode == 130
    assert "Traceback" not in done.stderr
    assert served.ended(run["id"])["type"] == "CANCELLED"
    assert served.last_line(run["id"]) == ("WARNING", "Cancelled()")

    def trained():
        tasks = served.of_run("task_runs", run["id"])
        return {task["state_name"] for task in tasks if task["name"].startswith("train")}

    wait_for(lambda: trained() == {"Cancelled"}, "the tasks to be cancelled")


def test_a_run_that_a_time_limit_ends_is_listed(served):
    (process := command(served.workspace, "limited")).terminate()
    assert finish(process).returncode == 130
    index = served.workspace.folder / "reports" / "index.html"
    assert "stopped by SIGTERM" in index.read_text("utf-8")


def test_a_deployed_run_whose_process_is_killed_says_so_last(served):
    def engines():
        return set(served.workspace.processes("prefect.engine"))

    wait_for(lambda: not engines(), "earlier runs to exit")
    (served.workspace.folder / "hold").touch()
    run = served.launch("evaluate/on-demand", source="held.yaml", jobs=1)
    wait_for(engines, "the run's process").pop().kill()
    assert served.ended(run)["type"] == "CRASHED"
    level, text = served.last_line(run)
    assert level == "ERROR" and text.startswith("Crashed(")
    assert "hook" not in str(served.of_run("logs", run)).lower()


def test_closing_the_terminal_is_a_clean_stop_and_no_password_is_left(served):
    workspace = served.workspace
    run = workspace.held(lambda: served.launch("evaluate/nightly", source="held.yaml", jobs=1))

    begun, (window, terminal) = workspace.fits_begun(), pty.openpty()
    flags = ["--jobs", 1, "--name", "typed"]
    typed = workspace.start("run", "held.yaml", *flags, stdout=terminal, stderr=terminal)
    wait_for(lambda: os.read(window, 1 << 16) and workspace.fits_begun() > begun, "its first fit")
    os.close(window)
    os.killpg(typed.pid, signal.SIGHUP)
    assert finish(typed).returncode == 130
    (stopped,) = served.runs_named("typed")
    assert stopped["state_type"] == "CRASHED"
    assert served.last_line(stopped["id"])[0] == "ERROR"

    os.killpg(served.process.pid, signal.SIGHUP)
    assert served.process.wait(120) == 0
    wait_for(lambda: not workspace.processes(), "all to end")
    states = dict(
        query(workspace.folder / ".foldwise" / "prefect.db", "select id, state_type from flow_run")
    )
    assert states[run] in ("CRASHED", "CANCELLED") and "RUNNING" not in states.values()
    stored = everything_in(workspace.folder / ".foldwise") + served.said.encode()
    assert b"ann:${FOLDWISE_SECRET_" in stored and SECRET.encode() not in stored
