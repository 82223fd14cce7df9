import shlex

import pytest

from evalcore.core.errors import InputError
from evalcore.spec.loading import build_spec
from evalcore.spec.recording import command_line, spec_yaml

HEAD = "data: t.csv\ntarget: y\n"


@pytest.fixture
def load(tmp_path):
    def spec_from(text, encoding="utf-8", **overrides):
        (tmp_path / "churn.yaml").write_bytes(text.encode(encoding))
        return build_spec(tmp_path / "churn.yaml", overrides)

    return spec_from


def test_paths_are_relative_to_the_spec_and_flags_override_it(load, tmp_path):
    spec = load(HEAD + "folds: 5\nmodels: {a: mine.py:build, b: svm}", folds="3", models="a,tree")
    assert (spec.name, spec.data, spec.folds) == ("churn", str(tmp_path / "t.csv"), 3)
    assert {n: m.estimator for n, m in spec.models.items()} == {
        "a": f"{tmp_path}/mine.py:build",
        "tree": None,
    }


def test_values_mean_what_they_look_like(load):
    spec = load(
        "data: t.csv\ntarget: No\npositive: 01\ncurves: no\nname: 2024-01-01\n"
        "models: {svm: {grid: {C: [1e-3]}}}"
    )
    assert (spec.target, spec.positive, spec.curves, spec.name) == ("No", "01", False, "2024-01-01")
    assert spec.models["svm"].grid == {"C": [0.001]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_spec_may_be_saved_in_any_usual_encoding(load, encoding):
    spec = load("data: 西瓜.csv\r\ntarget: 好瓜\r\ndrop: 编号，色泽\r\n", encoding)
    assert (spec.target, spec.drop) == ("好瓜", ["编号", "色泽"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("data: t.csv\ntraget: y", "Did you mean 'target'"),
        ("data: t.csv", "'target' is required"),
        (HEAD + "models: {svm: {parms: {}}}", "Did you mean 'params'"),
        (HEAD + "jobs: 1", "Use --jobs"),
        (HEAD + "method: k-fold", "Did you mean 'kfold'"),
        (HEAD + "metric: rocauc", "Did you mean 'roc_auc'"),
        (HEAD + "metric: cost", "costs"),
        (HEAD + "test_size: 2.5", "neither a share"),
        (HEAD + "gates: [{metric: f1}]", "needs min, max"),
        (HEAD + "models: {baseline: svm}", "another name"),
        (HEAD + "custom_metrics: {pinball: {function: f, higher_is_better: no}}", "is a built-in"),
        (HEAD + "problem: binray", "Did you mean 'binary'"),
        (HEAD + "models: []", "1 to 50"),
        (HEAD + "folds: 5\nfolds: 3", "line 4: 'folds' is given twice"),
        (HEAD + "drop: [a", "line 3"),
        (HEAD + "name: !!python/name:os.system", "line 3"),
        ("", "holds no keys"),
        ("a: " + "[" * 50 + "]" * 50, "nesting"),
        ("a: &a [*a]", "limits"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i},' * 9}]\n" for i in range(9)),
            "limits",
        ),
        ("#" * 1_000_001, "limit"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_spec_gets_its_cause(load, text, cause):
    with pytest.raises(InputError, match=cause):
        load(text)


def test_the_stored_spec_loads_as_the_same_spec(load):
    spec = load(
        HEAD + "positive: '1e3'\nmodels: {树: {estimator: tree, "
        "grid: {max_depth: [2, null], ccp_alpha: [1e-5]}}}"
    )
    assert load(spec_yaml(spec)) == spec
    assert command_line(spec) == "foldwise run spec.yaml"


def test_the_command_is_quoted_for_a_shell(tmp_path):
    spec = build_spec(tmp_path / "a b.csv", {"target": "$(y); z", "curves": False})
    words = shlex.split(command_line(spec))
    assert words[2] == str(tmp_path / "a b.csv")
    assert words[words.index("--target") + 1] == "$(y); z" and "--no-curves" in words


@pytest.mark.parametrize(
    ("label", "encoding"),
    [
        ("≥50K", "utf-8"),
        ("Ölüm", "utf-8"),
        ("是", "utf-8-sig"),
        ("已经流失", "gbk"),
        ("é", "utf-16"),
    ],
)
def test_a_short_spec_is_read_as_written(load, label, encoding):
    assert load(f"{HEAD}positive: {label}", encoding).positive == label


def test_tags_and_deep_aliases_are_messages(load):
    with pytest.raises(InputError, match="no int, as its tag says"):
        load(HEAD + "folds: !!int ten")
    chain = "".join(f"k{n}: &k{n} [*k{n - 1}]\n" for n in range(1, 1200))
    with pytest.raises(InputError, match="levels of nesting"):
        load(f"{HEAD}k0: &k0 1\n{chain}")
