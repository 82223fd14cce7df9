import numpy as np
import pandas as pd
import pytest

from evalcore.core.errors import InputError


@pytest.fixture
def wandering():
    """Shuffled days of a random walk, which a model can only interpolate."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"date": pd.date_range("2024-01-01", periods=300)})
    frame["x"] = rng.normal(size=300)
    frame["y"] = rng.normal(size=300).cumsum() + 0.3 * frame.x
    return frame.sample(frac=1, random_state=0)


def test_periods_follow_a_time_that_was_found(run, wandering):
    found, named = (run(wandering, by="month", time=time).result for time in (None, "date"))
    assert found.data.time == "date" and found.periods[-1].period == "2024-10"
    assert found.periods == named.periods


def test_rows_with_no_label_are_not_left_out_of_their_period_in_silence(run, wandering):
    frame = wandering.assign(p=wandering.x, y=wandering.y.where(wandering.index < 290))
    with pytest.raises(InputError, match="Set `time: date`"):
        run(frame, by="month", models={"linear": {}, "live": {"column": "p"}})
