import json
import shutil

import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from evalcore.core.errors import InputError
from evalcore.formats.details import Details
from evalcore.store.pruning import prune
from evalcore.store.runs import list_runs, open_run, run_folder, survey
from tests.store.stored_runs import make_result, store

AWKWARD = ["..", ".", "a/b", "a_b", "a\\b", "/etc", "index.html", "INDEX.HTML", ".cache", ".lock"]
AWKWARD += ["batches", "NUL", "con.txt", "a#b", "a%23b", "a.", "a ", "a", "长" * 200, "长" * 201]


def ids(runs):
    return [run.run_id for run in runs]


def test_a_run_reads_back_from_wherever_it_is_moved(tmp_path):
    result = make_result("客户流失", {"=线性": -0.25})
    folder = store(tmp_path / "old", result)
    assert folder == tmp_path / "old" / "客户流失" / result.run_id
    (tmp_path / "old").rename(tmp_path / "new")
    moved = run_folder(tmp_path / "new", result.name, result.run_id)
    expected = result.model_copy(update={"run_dir": str(moved)})
    assert open_run(moved) == (expected, Details())
    assert list_runs(tmp_path / "new") == [expected]
    assert (moved / "spec.yaml").read_text("utf-8") == "target: 是\n"
    assert pd.read_parquet(moved / "predictions.parquet").row.tolist() == [0, 1]
    [score] = pd.read_csv(moved / "metrics.csv").itertuples()
    assert (score.model, score.metric, score.value) == ("'=线性", "score", -0.25)


def test_awkward_names_stay_inside_and_apart(tmp_path):
    out = tmp_path / "reports"
    folders = {store(out, make_result(name)).parent.resolve() for name in AWKWARD}
    assert {folder.parent for folder in folders} == {out.resolve()}
    names = {folder.name.lower() for folder in folders}
    assert len(names) == len(AWKWARD)
    assert not names & {"index.html", "batches", ".cache", ".lock", "nul"}
    assert [run.name for run in list_runs(out)] == AWKWARD
    for name in AWKWARD:
        assert [run.name for run in list_runs(out, name)] == [name]


@given(st.text())
@example("")
def test_a_name_that_looks_like_anothers_folder_gets_its_own(tmp_path_factory, name):
    out = tmp_path_factory.getbasetemp()
    folder = run_folder(out, name, "id").parent
    assert folder.resolve().parent == out
    assert folder.name == name or run_folder(out, folder.name, "id").parent != folder


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b'{"format": 1, "na', "damaged"),
        (b"\xff\xfe\xfd", "damaged"),
        (b"[]", "damaged"),
        (b'{"format": 1}', "name: Field required"),
        (b'{"format": 2}', "Upgrade foldwise"),
        (None, "has no result.json"),
    ],
)
def test_an_unreadable_run_is_named_and_kept_and_blocks_nothing(tmp_path, caplog, content, reason):
    bad = store(tmp_path, make_result())
    (bad / "result.json").unlink()
    if content:
        (bad / "result.json").write_bytes(content)
    good = store(tmp_path, make_result())
    assert ids(list_runs(tmp_path, "churn")) == [good.name]
    assert str(bad) in caplog.text
    assert survey(tmp_path)[1] == [bad]
    with pytest.raises(InputError, match=reason):
        open_run(bad)
    prune(tmp_path, None, 0)
    assert (bad.exists(), good.exists()) == (True, False)


def test_keys_added_by_a_later_version_are_ignored(tmp_path):
    file = store(tmp_path, make_result()) / "result.json"
    file.write_text(json.dumps(json.loads(file.read_bytes()) | {"new": 1}))
    assert open_run(file.parent)[0].name == "churn"


def test_other_things_in_the_folder_are_not_runs(tmp_path):
    folder = store(tmp_path, make_result())
    shutil.copytree(folder, folder.with_name(".staging-1"))
    (tmp_path / "churn/history.html").touch()
    (tmp_path / "notes/drafts").mkdir(parents=True)
    (tmp_path / "batches" / folder.name).mkdir(parents=True)
    assert ids(list_runs(tmp_path)) == [folder.name]
    assert survey(tmp_path)[1] == []
    assert list_runs(tmp_path / "nowhere") == []


def test_prune_keeps_the_newest_and_the_last_that_passed(tmp_path):
    runs = [make_result(passed=passed) for passed in (True, True, False, False, False)]
    other = [make_result("other") for _ in range(3)]
    for run in runs + other:
        store(tmp_path, run)
    assert ids(prune(tmp_path, "churn", 2)) == ids([runs[0], runs[2]])
    assert ids(list_runs(tmp_path)) == ids([runs[1], *runs[3:], *other])
    prune(tmp_path, None, 1)
    assert ids(list_runs(tmp_path)) == ids([runs[1], runs[4], other[2]])
    assert len(list((tmp_path / "other").iterdir())) == 1
    with pytest.raises(InputError, match="-1"):
        prune(tmp_path, None, -1)


def test_prune_spares_where_a_slow_slide_began(tmp_path):
    runs = [make_result() for _ in range(8)]
    for run in runs:
        store(tmp_path, run, spec="gates: [{max_drop: 0.1}]")
    assert ids(prune(tmp_path, None, 1)) == ids(runs[5:7])


def test_prune_counts_no_copy_and_no_link(tmp_path):
    folders = [store(tmp_path, make_result()) for _ in range(2)]
    shutil.copytree(tmp_path / "churn", tmp_path / "backup")
    (tmp_path / "churn" / "latest").symlink_to(folders[1])
    assert prune(tmp_path, None, 2) == []


def test_prune_spares_a_pinned_run(tmp_path):
    runs = [make_result() for _ in range(3)]
    for run in runs:
        store(tmp_path, run, spec=f"gates: [{{max_drop: 0.1, reference: {runs[0].run_id}}}]")
    assert ids(prune(tmp_path, None, 1)) == ids(runs[1:2])
