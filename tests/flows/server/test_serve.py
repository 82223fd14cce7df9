"""What `foldwise serve` and the form do that needs no server."""

import re
from pathlib import Path

import pytest
from prefect.utilities.names import generate_slug
from sqlalchemy import make_url

from evalcore.core.addresses import expand
from evalcore.core.errors import InputError
from foldwise.flows.form import in_form_terms
from foldwise.flows.server.deployments import PROJECT, read_deployments
from foldwise.flows.server.naming import is_made_up
from foldwise.flows.server.serve import LOG_BYTES, _open_log


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('* * *"', 'nightly"', "cron"),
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


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("Override with --group none.", "Override with `group: none`."),
        ("Set --problem regression for numbers", "Set `problem: regression` for numbers"),
        ("Set --na-values=-9.5.", "Set `na_values: -9.5` (in `options`)."),
        ("List in --known any, or --jobs.", "List in `known` (in `options`) any, or `jobs`."),
        ("请用--group指定", "请用`group`指定"),
        ("'--group' in a--time, --json", "'--group' in a--time, --json"),
    ],
)
def test_a_flag_is_put_in_the_forms_terms(said, meant):
    assert in_form_terms(said, ["group", "problem", "jobs"]) == meant
    assert in_form_terms(said, []) == said


def test_a_name_that_prefect_made_up_is_told_from_a_typed_one():
    assert all(is_made_up(generate_slug(2)) for _ in range(2000)) and is_made_up("Sleek-Addax")
    assert not any(map(is_made_up, ["churn", "second-try", "Small-sample", "big-cat-2", "试验"]))


def test_a_long_server_log_is_set_aside(tmp_path):
    (log := tmp_path / "server.log").write_text(long := "x" * (LOG_BYTES + 1))
    _open_log(log).close()
    assert (tmp_path / "server.log.1").read_text() == long and "x" not in log.read_text()
