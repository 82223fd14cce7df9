"""Outside `problems/`, nothing asks which kind of problem it is."""

import ast
import re

import pytest

from evalcore.core.seam.registry import PROBLEMS
from tests.samples import ROOT

OF_ONE_KIND = {"classes", "positive", "label_array", "per_class", "confusion"}
# These declare the stored fields, open older runs and list the kinds.
DECLARING = ("evalcore/problems/", "evalcore/formats/", "evalcore/core/seam/registry.py")


def shared_files(ending):
    files = (f for top in ("evalcore", "flows", "tasks") for f in (ROOT / top).rglob(f"*{ending}"))
    named = {file.relative_to(ROOT).as_posix(): file for file in files}
    return {n: file.read_text("utf-8") for n, file in named.items() if not n.startswith(DECLARING)}


def branches_in(source):
    names = {*PROBLEMS, *(name for kind in PROBLEMS.values() for name in kind.scoring.metrics)}
    names -= {"map"}  # which is a method of pandas too
    for node in ast.walk(ast.parse(source)):
        compared = isinstance(node, ast.Compare) and (node.left, *node.comparators)
        if (
            (isinstance(node, ast.Attribute) and node.attr in OF_ONE_KIND)
            or (isinstance(node, ast.Constant) and node.value in names)
            or any(getattr(side, "attr", "") == "problem" for side in compared or ())
        ):
            yield ast.unparse(node)


@pytest.mark.parametrize(
    "planted",
    [
        "if target.classes: ...",
        "a = data.problem == other",
        "b = 'binary'",
        "c = scores['roc_auc']",
    ],
)
def test_a_planted_branch_is_found(planted):
    assert [*branches_in(planted)]


def test_no_shared_code_branches_on_the_kind():
    found = {name: [*branches_in(source)] for name, source in shared_files(".py").items()}
    assert len(found) > 100 and not {name: own for name, own in found.items() if own}


def test_no_shared_template_does():
    words = re.compile(rf"\.({'|'.join([*OF_ONE_KIND, 'problem'])})\b|\"({'|'.join(PROBLEMS)})\"")
    found = {name: words.findall(text) for name, text in shared_files(".html").items()}
    assert len(found) > 10 and not {name: own for name, own in found.items() if own}
