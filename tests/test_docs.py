"""The manual's examples run, and its lists match the code."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

from evalcore.checks.registry import finding_codes
from evalcore.core.seam.registry import PROBLEMS
from evalcore.metrics.registry import ranking_names
from evalcore.models.catalog import all_short_names
from evalcore.pipeline.workers import workers
from evalcore.resampling.methods import METHODS
from evalcore.spec.model import Spec
from evalcore.spec.schema import schema_text
from foldwise.flows.cli import main
from tests.commands import invoke
from tests.samples import ROOT

PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").glob("*.md"))]
ENGLISH = [page for page in PAGES if page.name != "README.zh.md"]
WITH_PREFECT = ("run", "score", "batch")

# What needs a server, or is slow, stands in a `text` block. These files run it.
RUN_ELSEWHERE = {
    "make demo": "tests/test_docs.py",
    "make test": ".ci/run",
    "foldwise run data/breast_cancer.csv --target diagnosis": "tests/test_docs.py",
    "foldwise serve": "tests/flows/server/test_serve.py",
    "foldwise run churn.yaml --out s3://": "tests/flows/test_bucket.py",
    "prefect worker start": "tests/flows/served/test_proxy_and_worker.py",
    "prefect --no-prompt deploy": "tests/flows/served/test_proxy_and_worker.py",
    "dask scheduler": "tests/execution/test_dask.py",
    "dask worker": "tests/execution/test_dask.py",
}


def text(page):
    return page.read_text(encoding="utf-8")


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", text(page), re.S | re.M)


def commands_in(code):
    lines = code.replace("\\\n", "").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def starts_prefect(words):
    return words[1] in WITH_PREFECT and not {"--no-prefect", "--help"} & {*words}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory, migrated):
    """The pages share it, and one set of workers."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("workspace"))
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        patch.setenv("PREFECT_HOME", str(folder / ".prefect"))
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")  # a worker costs more than an example's fits
        assert invoke("init").exit_code == 0
        shutil.copytree(migrated, folder / ".foldwise")
        with workers(None, None):
            yield folder


def run_commands(code, prefect=True):
    for words in commands_in(code):
        assert words[0] == "foldwise"
        words += ["--no-prefect"] * (starts_prefect(words) and not prefect)
        if starts_prefect(words):  # which cannot be undone in this process
            done = subprocess.run(words, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
        else:
            assert (done := invoke(*words[1:])).exit_code == 0, done.output


def run_spec(code, run):
    """One that starts with a file's name is saved, for a later command to run."""
    keys = {"data": "data/breast_cancer.csv", "target": "diagnosis", "models": ["linear"]}
    keys |= yaml.safe_load(code)
    jsonschema.validate(keys, json.loads(schema_text()))
    if named := re.match(r"# (\w+\.yaml)", code):
        Path(named[1]).write_text(code, encoding="utf-8")
    else:
        Path("example.yaml").write_text(yaml.dump(keys), encoding="utf-8")
        assert run(Path("example.yaml"), folds=2).result.exit_status == 0


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if {language for language, _ in blocks(page)} - {"text"}],
    ids=lambda page: page.stem,
)
def test_a_pages_examples_run_in_order(page, workspace, run):
    for language, code in blocks(page):
        if language == "sh":
            run_commands(code, prefect=page in ENGLISH)
        elif language == "yaml":
            run_spec(code, run)
        elif language == "python":
            exec(code, {"__name__": "__main__"})
        else:
            assert language == "text"


def test_the_demo_is_the_guides_run(workspace):
    """With fewer folds: its own fifty take half a minute."""
    command = re.search(r"demo:.*\n\t\$\(BIN\)/(.*)", text(ROOT / "Makefile"))[1]
    assert f"\n{command}\n" in text(ROOT / "docs" / "guide.md")
    run_commands(f"{command} --folds 2 --no-curves --no-prefect")


def test_no_other_command_is_left_unrun():
    for page in ENGLISH:
        for code in (code for language, code in blocks(page) if language == "text"):
            for line in re.findall(r"^(?:foldwise|prefect|dask|make|pip|sudo) .*", code, re.M):
                assert line.startswith((*RUN_ELSEWHERE,)), (page.name, line)
    assert all((ROOT / file).exists() for file in RUN_ELSEWHERE.values())


def test_commands_and_flags_in_the_text_exist():
    flags = {"--help", "--no-save-model"}
    for command in main.commands.values():
        flags |= {flag for own in command.params for flag in (*own.opts, *own.secondary_opts)}
    for page in (page for page in PAGES if page.stem != "studies"):
        prose = re.sub(r"^```text.*?^```", "", text(page), flags=re.S | re.M)
        assert {*re.findall(r"(?<![\w-])--[a-z][\w-]*", prose)} - flags == set(), page.name
        assert {*re.findall(r"`foldwise ([a-z]+)", prose)} <= main.commands.keys(), page.name


def test_at_most_two_examples_start_prefect():
    code = "".join(code for page in ENGLISH for language, code in blocks(page) if language == "sh")
    assert 0 < sum(map(starts_prefect, commands_in(code))) <= 2


def test_the_published_schema_is_current():
    assert json.loads(text(ROOT / "docs" / "spec.schema.json")) == json.loads(schema_text()), (
        "make schema"
    )


@pytest.mark.parametrize(
    ("pages", "names"),
    [
        ("command", Spec.model_fields),
        ("models", all_short_names()),
        ("metrics forecasts ranking survival multilabel intervals", ranking_names()),
        ("splits", METHODS),
        ("findings", finding_codes()),
        ("formats", PROBLEMS),
    ],
)
def test_every_name_is_documented(pages, names):
    written = "".join(text(ROOT / "docs" / f"{page}.md") for page in pages.split())
    assert [name for name in names if f"`{name}`" not in written] == []


def test_links_lead_to_a_file_and_a_heading():
    for page in (*PAGES, ROOT / "CHANGELOG.md"):
        for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text(page)):
            to = page.parent / file if file else page
            assert to.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", text(to), re.M)
                slugs = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
                assert anchor in slugs, (page.name, file, anchor)


def test_the_readme_links_every_page():
    readme = text(ROOT / "README.md")
    assert [p.name for p in (ROOT / "docs").glob("*.md") if f"docs/{p.name}" not in readme] == []
