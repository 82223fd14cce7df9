"""The uncertainty of `cost` and `saving` follows the mistakes that a model can make."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import evalcore
from evalcore.statistics.classical import quantile, wilson_of_mean
from tests import samples

Z = quantile(np.inf)
COSTS = {"fp": 1, "fn": 5}


def ends(score):
    return np.array([score.low, score.high])


def scored(costs=COSTS, **counts):
    """From the counts of a confusion matrix."""
    cells = {"tp": (1, 1), "fn": (1, 0), "fp": (0, 1), "tn": (0, 0)}
    rows = [cells[cell] for cell, count in counts.items() for _ in range(count)]
    frame = pd.DataFrame(rows, columns=["y", "m"]).assign(amount=5.0)
    keys = {"positive": "1", "costs": costs, "metric": "cost"}
    return evalcore.score(frame, "y", predictions=["m"], **keys).result.models["m"].metrics


@pytest.mark.parametrize(
    "design",
    [{"folds": 5}, {"method": "holdout"}, {"folds": 5, "group": "g"}, {"folds": 5, "weight": "g"}],
    ids=str,
)
@pytest.mark.parametrize(("costs", "price"), [(COSTS, 1), ({"fp": 50, "fn": 2}, 2)], ids=str)
def test_a_baseline_with_one_kind_of_mistake_has_the_error_rates_interval(
    run, design, costs, price
):
    frame = samples.classes(300, (0.7, 0.3)).assign(g=np.arange(300) // 5 + 1)
    result = run(frame, costs=costs, metric="cost", **design).result
    metrics = result.models["baseline"].metrics
    assert metrics["cost"].value == pytest.approx(price * metrics["error_rate"].value)
    assert ends(metrics["cost"]) == pytest.approx(price * ends(metrics["error_rate"]), rel=1e-6)


def test_german_credit(run, shared):
    keys = {"target": "class", "models": ["linear"], "folds": 5, "costs": COSTS, "metric": "cost"}
    metrics = run(shared / "data" / "credit-g.arff", **keys).result.models["baseline"].metrics
    assert ends(metrics["cost"]) == pytest.approx(
        stats.binomtest(700, 1000).proportion_ci(0.95, "wilson")
    )


@pytest.mark.parametrize("miss", [5, "amount"])
def test_flagging_every_row_costs_and_saves_what_the_count_of_negatives_says(miss):
    metrics = scored({"fp": 1, "fn": miss}, tp=30, fp=70)
    negatives = np.array(stats.binomtest(70, 100).proportion_ci(method="wilson"))
    assert ends(metrics["cost"]) == pytest.approx(negatives)
    assert ends(metrics["saving"])[::-1] == pytest.approx(5 * (1 - negatives) - negatives)


def test_equal_prices_give_the_error_rates_interval():
    metrics = scored({"fp": 3, "fn": 3}, tp=25, fn=5, fp=10, tn=60)
    assert ends(metrics["cost"]) == pytest.approx(3 * ends(metrics["error_rate"]))


@pytest.mark.parametrize("miss", [5, "amount"])
def test_misses_that_the_sample_did_not_show_are_allowed_for(miss):
    cost = scored({"fp": 0.01, "fn": miss}, tp=10, fp=20, tn=70)["cost"]
    assert cost.high >= 5 * stats.binomtest(0, 100).proportion_ci(method="wilson").high


@pytest.mark.parametrize("factor", [1e-4, 0.2, 1e4])
def test_the_currency_changes_nothing(run, factor):
    def figures(factor):
        frame = samples.classes(120, (0.7, 0.3), gap=3)
        costs = {kind: price * factor for kind, price in COSTS.items()}
        result = run(frame, costs=costs, metric="cost", folds=2).result
        [pair], cost = result.comparisons, result.models["linear"].metrics["cost"]
        money = np.array([cost.low, cost.high, pair.low, pair.high, pair.margin])
        return [result.verdict.decision, pair.p_value, *money / factor]

    assert figures(factor) == pytest.approx(figures(1))


def test_the_currency_changes_no_p_value_where_the_folds_agree_exactly(run):
    frame = samples.classes(100, (0.7, 0.3), gap=30)
    one, other = (
        run(frame, costs={"fp": k, "fn": 5 * k}, metric="cost", folds=5).result.comparisons[0]
        for k in (1, 0.001)
    )
    assert one.p_value == pytest.approx(other.p_value)


@pytest.mark.parametrize("counts", [(80, 15, 5), (80, 20, 0), (100, 0, 0), (0, 3, 4)])
def test_the_ends_are_where_pearsons_test_begins_to_reject(counts):
    prices, counts = np.array([0.0, 1, 5]), np.array(counts)
    cheap, dear = np.meshgrid(*[np.linspace(1e-4, 1, 600) ** 2] * 2)
    shares = np.stack([1 - cheap - dear, cheap, dear], axis=-1)[cheap + dear < 1]
    pearson = stats.chisquare(counts, counts.sum() * shares, axis=1).statistic
    kept = shares[pearson <= Z**2] @ prices
    seen = np.repeat(prices, counts)
    found = wilson_of_mean(seen, np.ones(len(seen)), prices, len(seen), Z)
    assert found == pytest.approx((kept.min(), kept.max()), rel=0.005, abs=1e-4)


@pytest.mark.parametrize(("miss", "chance"), [(5, 0.1), (5, 0.01), (100, 0.005)])
def test_it_covers_the_true_cost(miss, chance):
    prices, shares = np.array([0.0, 1, miss]), np.array([0.8 - chance, 0.2, chance])
    draws = np.random.default_rng(0).choice(prices, (300, 200), p=shares)
    low, high = np.transpose([wilson_of_mean(d, np.ones(200), prices, 200, Z) for d in draws])
    assert 0.91 <= np.mean((low <= prices @ shares) & (prices @ shares <= high)) <= 0.99
