"""Values given beside a table, whose index may disagree with its own."""

import pytest

from evalcore import InputError
from evalcore.api import spec_and_frames
from tests import samples

FRAME = samples.classes()
X, Y = FRAME.drop(columns="y"), FRAME.y
SHUFFLED = Y.sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"target": SHUFFLED}, "target"),
        ({"target": SHUFFLED.to_frame()}, "target"),
        ({"target": Y, "group": SHUFFLED}, "group"),
        ({"target": Y, "weight": X.x0.abs()[::-1]}, "weight"),
        ({"target": Y, "test_data": (X, SHUFFLED)}, "test_data"),
    ],
)
def test_the_same_index_in_another_order_is_refused(keys, named):
    with pytest.raises(InputError, match=f"`{named}` has the table's index in another order"):
        spec_and_frames(X, keys)


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (X.loc[SHUFFLED.index], SHUFFLED),
        (X.loc[SHUFFLED.index].to_numpy(), SHUFFLED),
        (X, SHUFFLED.to_numpy()),
        (X[50:], Y[50:].reset_index(drop=True)),
    ],
)
def test_anything_else_is_matched_by_position(x, y):
    _, frames = spec_and_frames(x, {"target": y})
    assert frames.data.iloc[:, -1].tolist() == list(y)
