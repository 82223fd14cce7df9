from collections import Counter

import pytest


@pytest.mark.parametrize(
    ("file", "target", "classes", "positive", "identifier"),
    [
        ("telco_churn.csv", "churn", {"No": 5174, "Yes": 1869}, "Yes", "customerID"),
        ("bank.csv", "y", {"no": 4000, "yes": 521}, "yes", None),
        ("西瓜数据集3.0.csv", "好瓜", {"否": 9, "是": 8}, "是", None),
        ("Default.xlsx", "default", {"No": 9667, "Yes": 333}, "Yes", "Unnamed: 0"),
        ("credit-g.arff", "class", {"bad": 300, "good": 700}, "bad", None),
    ],
)
def test_binary_tables(load, shared, file, target, classes, positive, identifier):
    dataset = load(shared / "data" / file, target=target)
    assert Counter(dataset.target.classes[at] for at in dataset.y) == classes
    assert dataset.target.classes[dataset.target.positive] == positive
    assert dataset.notes.dropped == ({identifier: "identifier"} if identifier else {})


@pytest.mark.parametrize(
    ("file", "target", "rows", "mean", "dropped"),
    [
        ("Auto.csv", "mpg", 397, 23.516, []),
        ("bike_day.csv", "cnt", 731, 4504.349, ["instant"]),
        ("parkinsons_updrs.data", "total_UPDRS", 5875, 29.019, []),
    ],
)
def test_regression_tables(load, shared, file, target, rows, mean, dropped):
    dataset = load(shared / "data" / file, target=target)
    assert (dataset.target.problem, len(dataset)) == ("regression", rows)
    assert dataset.y.mean() == pytest.approx(mean, abs=1e-3)
    assert list(dataset.notes.dropped) == dropped


def test_particular_columns(load, shared):
    data = shared / "data"
    charges = load(data / "telco_churn.csv", target="Churn").features["TotalCharges"]
    assert (charges.dtype, charges.isna().sum()) == (float, 11)
    auto = load(data / "Auto.csv", target="mpg").features
    assert (auto["horsepower"].isna().sum(), len(auto["name"].cat.categories)) == (5, 304)
    assert "none" in load(data / "credit-g.arff", target="class").features["own_telephone"].tolist()
    assert load(data / "bike_day.csv", target="cnt").types["dteday"] == "datetime"


def test_no_header_and_wine_either_way(load, shared):
    ecoli = load(shared / "data" / "ecoli.csv", target="last")
    assert (len(ecoli), len(ecoli.target.classes)) == (336, 8)
    wine = shared / "data" / "winequality-red.csv"
    assert load(wine, target="quality").target.classes == tuple("345678")
    as_number = load(wine, target="quality", problem="regression")
    assert as_number.y.mean() == pytest.approx(5.636, abs=1e-3)
    assert len(load(wine, target="quality", duplicates="drop")) == 1599 - 240
