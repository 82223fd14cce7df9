"""An estimate without labels is withheld where it cannot be trusted, and only there."""

import numpy as np
import pandas as pd
import pytest
from scipy import special
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from evalcore.report.watch_lines import watch_lines

LIVE = {"live": {"column": "p"}}


def table(bias=0.0, **columns):
    """3,000 labelled rows, then 600 that are not."""
    random = np.random.default_rng(0)
    x = random.normal(size=3_600)
    y = 1.0 * (random.random(3_600) < special.expit(2 * x + bias))
    y[3_000:] = np.nan
    return pd.DataFrame({"p": special.expit(2 * x), "y": y, **columns})


def estimate(result):
    return result.periods[-1].estimated["live"]["accuracy"]


def later(before, after):
    return np.append(np.resize(before, 3_000), np.resize(after, 600))


@pytest.mark.parametrize(
    ("frame", "reason"),
    [
        (
            table(income=later([1, 2, 3], [12, 24, 36])),
            "100% of these rows have a value of 'income'",
        ),
        (table(shop=later(["a", "b"], ["a", "c"])), "50% of these rows have a value of 'shop'"),
        (table(bias=np.repeat([0, 1, -1, 0], 900)), "changes over time"),
    ],
)
def test_it_is_withheld_with_the_reason(run, frame, reason):
    result = run(frame, models=LIVE).result
    assert estimate(result).value is None and reason in estimate(result).reason
    assert reason in dict(watch_lines(result))["Estimate"]


@pytest.mark.parametrize(
    "frame",
    [
        table(bias=1.0),
        table(week=np.arange(3_600) // 100),
        table(shop=later(["a", "a", "b"], ["b", "b", "a"])),
        table(status=later(["paid", "lost"], ["open"])),
        table().sort_values("y"),
    ],
    ids=["a steady bias", "a counter", "known levels", "set with the label", "sorted by class"],
)
def test_it_is_kept_where_nothing_speaks_against_it(run, frame):
    assert 0.7 < estimate(run(frame, models=LIVE).result).value < 0.85


def test_it_is_withheld_where_there_is_nothing_to_check_it_by(run):
    known = table()[:3_000]
    model = LogisticRegression().fit(known[["p"]], known.y.astype(int))
    result = run(table()[3_000:], models={"live": {"fitted": model}}).result
    assert estimate(result).value is None and "`reference_data`" in result.verdict.text


def test_the_electricity_table_gets_no_estimate_that_is_far_off(run, shared):
    frame = pd.read_csv(shared / "data" / "elec.csv.gz")
    old, new = frame[:8_640], frame[8_640:].astype({"class": float})
    model = make_pipeline(StandardScaler(), LogisticRegression())
    model.fit(old.drop(columns="class"), old["class"])
    new.loc[12_960:, "class"] = np.nan
    result = run(new, target="class", models={"live": {"fitted": model}}, by=4_320).result
    estimates = [period.estimated["live"]["accuracy"] for period in result.periods[1:7]]
    assert all(own.value is None and own.reason for own in estimates)
