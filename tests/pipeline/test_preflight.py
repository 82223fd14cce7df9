import pytest

from evalcore.core.errors import InputError
from evalcore.pipeline import steps
from evalcore.pipeline.preflight import check_early
from evalcore.spec.loading import build_score_spec, build_spec
from tests import samples

WRITERS = {"t.csv": "to_csv", "t.csv.gz": "to_csv", "t.parquet": "to_parquet"}


@pytest.fixture(scope="module", params=WRITERS)
def long_table(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("preflight") / request.param
    frame = samples.classes(12_000).sort_values("y")  # its top holds one class
    getattr(frame, WRITERS[request.param])(path, index=False)
    return path


def test_a_sound_spec_is_passed_without_reading_the_table(long_table, monkeypatch):
    monkeypatch.setattr(steps, "load", pytest.fail)
    check_early(build_spec(long_table, {"target": "last", "drop": "X0", "models": "linear,lda"}))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"target": "yy"}, "Did you mean 'y'"),
        ({"group": "who"}, "Column 'who'"),
        ({"test_data": "absent.csv"}, "no file"),
        ({"models": "forrest"}, "Did you mean 'forest'"),
        ({"models": "absent.py:build"}, "no file"),
        ({"models": {"svm": {"params": {"kernal": "rbf"}}}}, "Did you mean 'kernel'"),
        ({"mute": "leak"}, "no finding"),
        ({"gates": [{"model": "svm", "min": 0}]}, "A gate names"),
    ],
)
def test_a_mistake_is_refused(long_table, keys, cause):
    with pytest.raises(InputError, match=cause):
        check_early(build_spec(long_table, {"target": "y"} | keys))


def test_a_wrong_column_of_predictions_is_refused(long_table):
    with pytest.raises(InputError, match="Column 'x9'"):
        check_early(build_score_spec(long_table, {"truth": "y", "scores": "x9"}))
