"""A model's failure, as the report shows it."""

import pytest

from evalcore.fitting.results import with_its_type


def test_a_stack_trace_of_native_code_is_left_out():
    xgboost = pytest.importorskip("xgboost")
    with pytest.raises(xgboost.core.XGBoostError, match="Stack trace") as raised:
        xgboost.XGBRanker(n_estimators=1, n_jobs=1).fit([[0], [1]], [0.5, 1], qid=[0, 0])
    assert with_its_type(raised.value).endswith("positive integer.")
