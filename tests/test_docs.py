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
from evalcore.metrics.registry import ranking_names
from evalcore.models.catalog import all_short_names
from evalcore.pipeline.workers import workers
from evalcore.resampling.methods import METHODS
from evalcore.spec.model import Spec
from evalcore.spec.schema import schema_text
from tests.commands import invoke
from tests.samples import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WITH_PREFECT = ("run", "score", "batch", "serve")


def text(page):
    return page.read_text(encoding="utf-8")


def blocks(language):
    return [
        pytest.param(code, id=f"{page.stem}-{index}")
        for page in PAGES
        for index, code in enumerate(re.findall(rf"```{language}\n(.*?)```", text(page), re.S))
    ]


def needs_a_shell(code):
    """It has other programs or the shell's syntax, or starts Prefect, which cannot be undone."""
    return bool(re.search(r"[|&;<>$*~`]", re.sub(r"\s#.*", "", code))) or any(
        words[0] != "foldwise" or (words[1] in WITH_PREFECT and "--no-prefect" not in words)
        for words in commands_in(code)
    )


def commands_in(code):
    lines = code.replace("\\\n", "").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


@pytest.fixture(scope="module")
def workspace(tmp_path_factory, migrated):
    """The examples share it, and one set of workers."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("workspace"))
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        patch.setenv("PREFECT_HOME", str(folder / ".prefect"))
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")  # a worker costs more than an example's fits
        assert invoke("init").exit_code == 0
        shutil.copytree(migrated, folder / ".foldwise")
        with workers(None, None):
            yield folder


@pytest.mark.parametrize("code", blocks("sh"))
def test_commands(code, workspace):
    if needs_a_shell(code):
        done = subprocess.run(["bash", "-ec", code], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    else:
        for _, *args in commands_in(code):
            assert (done := invoke(*args)).exit_code == 0, done.output


@pytest.mark.parametrize("code", blocks("python"))
def test_python(code, workspace):
    exec(code, {"__name__": "__main__"})


@pytest.mark.parametrize("code", blocks("yaml"))
def test_specs(code, workspace, run):
    keys = {
        "data": "data/breast_cancer.csv",
        "target": "diagnosis",
        "models": ["linear"],
    } | yaml.safe_load(code)
    jsonschema.validate(keys, json.loads(schema_text()))
    (workspace / "example.yaml").write_text(yaml.dump(keys), encoding="utf-8")
    assert run(workspace / "example.yaml", folds=2).result.exit_status == 0


def test_the_published_schema_is_current():
    assert json.loads(text(ROOT / "docs" / "spec.schema.json")) == json.loads(schema_text()), (
        "make schema"
    )


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("spec", [*Spec.model_fields, *all_short_names()]),
        ("metrics", ranking_names()),
        ("methods", METHODS),
        ("findings", finding_codes()),
    ],
)
def test_every_name_is_documented(page, names):
    assert [name for name in names if f"`{name}`" not in text(ROOT / "docs" / f"{page}.md")] == []


def test_links_lead_somewhere():
    links = [
        page.parent / to for page in PAGES for to in re.findall(r"\]\(([\w./-]+)[#)]", text(page))
    ]
    assert links and [link for link in links if not link.exists()] == []


def test_anchors_name_a_heading():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\(([\w./-]*)#([\w-]+)\)", text(page)):
            headings = re.findall(r"^#+ (.*)", text(page.parent / file if file else page), re.M)
            slugs = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
            assert anchor in slugs, page
