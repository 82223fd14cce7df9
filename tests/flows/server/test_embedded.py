"""`foldwise run` with no server started by hand, and what happens when things go wrong."""

import json
import socket
from pathlib import Path

from tests.flows.harness import QUICK, finish, press_ctrl_c, query, wait_for


def scores(result):
    return {name: model["metrics"] for name, model in json.loads(result)["models"].items()}


def test_simultaneous_first_starts_keep_every_task_run_and_leave_nothing(workspace):
    """They find a first migration that was cut short, and it is made again."""
    (workspace.folder / "prefect.yaml").unlink()
    (database := workspace.home / "foldwise" / "prefect.db").parent.mkdir()
    query(database, "create table flow (half_made)")
    (theirs := workspace.home / "prefect.db").write_text("the user's own database")
    env = {"PREFECT_API_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{theirs}"}
    args = ["run", "small.csv", "--target", "y", *QUICK, "--json"]
    started = [workspace.start(*args, "--name", name, env=env) for name in ("one", "two")]
    runs = [finish(process) for process in started]

    for done in runs:
        assert done.returncode == 0, done.stderr
        assert not any(word in done.stderr for word in ("Traceback", "Warning", "INFO", "prefect"))
    assert scores(runs[0].stdout) == scores(runs[1].stdout)
    assert not workspace.processes()
    assert theirs.read_text() == "the user's own database"
    recorded = query(
        database,
        "select f.name, t.name from task_run t join flow_run f on f.id = t.flow_run_id "
        "where t.state_name = 'Completed' and f.state_name = 'Completed'",
    )
    tasks = ["load", "study", "split", "aggregate", "refit", "gate", "report"]
    tasks += [f"train fold {fold} of 3" for fold in (1, 2, 3)]
    assert sorted(recorded) == sorted((run, task) for run in ("one", "two") for task in tasks)


def test_a_broken_run_leaves_nothing_and_the_same_command_carries_on(workspace, run):
    """Each run gets one fit further than the last, and is then broken in another way."""
    args = ["run", workspace.spec("held.yaml", models={"held": "mine.py:Held"}, folds=4)]
    args += ["--jobs", 1, "--json"]
    database, hold = workspace.folder / ".foldwise" / "prefect.db", workspace.folder / "hold"

    def cached():
        return sum(entry.is_file() for entry in workspace.folder.glob("reports/.cache/*"))

    def held_run():
        begun, kept = workspace.fits_begun(), cached()
        hold.write_text(str(begun + 1))
        process = workspace.start(*args, env={"PREFECT_CLIENT_MAX_RETRIES": "0"})
        wait_for(lambda: workspace.fits_begun() == begun + 2, "the second fit")
        wait_for(lambda: cached() >= kept + 2, "the first fit and its baseline to be stored")
        return process

    press_ctrl_c(process := held_run())
    done = finish(process)
    assert done.returncode == 130
    assert "Traceback" not in done.stderr
    assert not workspace.processes()
    assert query(database, "select state_type from flow_run") == [("CRASHED",)]

    (process := held_run()).kill()
    finish(process)
    wait_for(lambda: not workspace.processes(), "the workers and the server to end")
    assert not list(workspace.folder.glob("reports/held/*"))

    process = held_run()
    (server,) = workspace.processes("server.process")
    server.kill()
    hold.unlink()
    done = finish(process)
    assert done.returncode == 1
    assert "went away" in done.stderr
    assert Path(json.loads(done.stdout)["run_dir"], "report.html").is_file()
    assert "Traceback" not in done.stderr
    wait_for(lambda: not workspace.processes(), "the workers to end")

    assert query(database, "select state_type from flow_run order by created")[1] == ("CRASHED",)
    assert workspace.fits_begun() == 4 + 2  # the folds, and the two fits that were cut off
    resumed = workspace.run(*args, "--no-prefect")
    assert json.loads(resumed.stdout)["fits"]["computed"] == 0
    afresh = run(workspace.folder / "held.yaml").result.model_dump_json()
    assert scores(resumed.stdout) == scores(afresh)


def test_an_unreachable_server_in_the_profile_is_named(workspace):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/api"
        (workspace.home / "profiles.toml").write_text(
            f'active = "team"\n[profiles.team]\nPREFECT_API_URL = "{url}"\n'
        )
        done = workspace.run("run", "small.csv", "--target", "y", *QUICK)
    assert done.returncode == 1
    assert f"{url} cannot be reached" in done.stderr
    assert not workspace.processes()
