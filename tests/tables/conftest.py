import numpy as np
import pandas as pd
import pytest

from evalcore.tables.assembly.loading import load_dataset
from evalcore.tables.cells.frames import Frames
from evalcore.tables.options import TableOptions


@pytest.fixture
def load(tmp_path):
    """Load text, bytes, a frame, a dictionary of columns or a path. The target is `y`."""

    def load(table, name="table.csv", target="y", **keys):
        if isinstance(table, dict | pd.DataFrame):
            frame = pd.DataFrame(table) if isinstance(table, dict) else table
            return load_dataset(TableOptions(data="frame", target=target, **keys), Frames(frame))
        if isinstance(table, str | bytes):
            content, table = table, tmp_path / name
            table.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_dataset(TableOptions(data=str(table), target=target, **keys))

    return load


@pytest.fixture
def column(load):
    """Load a CSV whose column `x` holds these cells, beside one sound feature."""

    def column(cells, name="x", separator=",", **keys):
        frame = pd.DataFrame({name: cells})
        frame["other"] = np.arange(len(frame)) % 3
        frame["y"] = np.where(np.arange(len(frame)) % 2, "yes", "no")
        return load(frame.to_csv(index=False, sep=separator), **keys)

    return column


@pytest.fixture
def clean():
    return pd.DataFrame(
        {
            "amount": [1234.5, -22.25, 10000.75, 3.5, 18.0, 7.125],
            "visits": [3, 4, 1200, 4, 0, 9],
            "city": ["Köln", "Paris", "Paris", "Köln", "New York", "Paris"],
            "y": ["yes", "no", "no", "yes", "no", "no"],
        }
    )


@pytest.fixture
def assert_clean(clean):
    """Check a Dataset against the values of `clean` themselves."""

    def check(dataset):
        assert dataset.features.to_numpy().tolist() == clean.iloc[:, :3].to_numpy().tolist()
        assert list(dataset.types.values()) == ["numeric", "numeric", "categorical"]
        assert dataset.target.classes == ("no", "yes")
        assert dataset.y.tolist() == [1, 0, 0, 1, 0, 0]
        assert dataset.rows.tolist() == list(range(6))

    return check
