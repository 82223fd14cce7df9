"""Invented runs with every optional part filled, in shapes that real fits would be slow to give."""

import shlex
from itertools import combinations

import numpy as np

from evalcore.core.notes import Finding
from evalcore.core.predictions import BASELINE
from evalcore.formats import details as d
from evalcore.formats import result as r
from evalcore.formats.base import Interval
from evalcore.formats.breakdowns import Coverage, Gap, Period, Segment, Third
from evalcore.formats.changes import ColumnShift
from evalcore.formats.effects import Effect, EffectPoint
from evalcore.formats.scores import ClassScores, Comparison, ModelResult, Score, SplitChoice
from evalcore.metrics.intervals import COVERAGE, WIDTH
from evalcore.report.figures.definition import Run

AWKWARD = [
    "$\\frac{a$",
    "_hidden",
    "<img src=x onerror=alert(1)>",
    "随机森林（调参后）",
    "a very long name " * 8 + "one",
    "=SUM(A1:A9)",
]


def sample_run(models=("forest", "linear"), classes=("no", "yes"), *, word="age", scale=1.0):
    """With no classes it is a regression. `word` names the target, a column and a parameter."""
    rng = np.random.default_rng(0)
    names = [*models, BASELINE]
    metric = "roc_auc" if classes else "rmse"
    steps = {name: 0.4 if name == BASELINE else 0.01 * at for at, name in enumerate(names)}
    values = {name: scale * (0.9 - s if classes else 0.5 + s) for name, s in steps.items()}
    matrices = {name: _confusion(len(classes), rng) for name in names}
    sizes = dict(zip(classes, matrices[BASELINE].sum(axis=1).tolist(), strict=True))
    problem = "regression" if not classes else "binary" if len(classes) == 2 else "multiclass"
    scores = {
        name: {metric: Interval(value=value, low=value * 0.98, high=value * 1.02)}
        for name, value in values.items()
    }
    result = r.Result(
        name=word,
        run_id="20300101-020000-000000abcd",
        verdict=r.Verdict(
            decision="ship", best=names[0], clear=False, recommended=names[0], text=f"On {word}."
        ),
        data=r.DataSummary(
            source=f"{word}.csv",
            rows=sum(sizes.values()) or 60,
            target=word,
            problem=problem,
            classes=sizes,
            positive=classes[1] if problem == "binary" else None,
            mean=None if classes else scale,
            features={word: "numeric"},
            dropped={word: word},
            decisions=[word],
            repairs=[],
            fingerprint="data",
        ),
        method=r.MethodSummary(
            name="kfold", splits=30, description="30-fold", interval="t", fingerprint="splits"
        ),
        metric=metric,
        metric_info={metric: r.MetricInfo(label=metric.upper(), higher_is_better=bool(classes))},
        models={
            name: ModelResult(
                status="ok",
                estimator=word,
                fit="good",
                fit_evidence=word,
                confusion=matrices[name].tolist() or None,
                per_class=_per_class(classes, matrices[name]),
                metrics={metric: _score(values[name], scale)},
                threshold=0.4 if problem == "binary" else None,
                tuning=[
                    SplitChoice(split=s, params={word: s % 3}, threshold=0.4) for s in range(5)
                ],
            )
            for name in names
        },
        comparisons=[_pair(a, b, values[a] - values[b], scale) for a, b in combinations(names, 2)],
        findings=[Finding("imbalance", "warning", (word,), word, word)],
        periods=[
            Period(period=f"2030-{month:02}", rows=50, labelled=50 * (month < 11), **{part: scores})
            for month in range(1, 13)
            for part in ["models" if month < 11 else "estimated"]
        ],
        segments=[
            Segment(column=word, level=f"{n} {word}", rows=50, models=scores) for n in range(20)
        ],
        gaps=[
            Gap(
                column=word,
                model=names[0],
                metric=metric,
                lower=f"0 {word}",
                higher=f"1 {word}",
                gap=0.1,
                beyond_noise=True,
            )
        ],
        effects=[
            Effect(
                column=column,
                points=[EffectPoint(value=v, effect=scale * at / 9) for at, v in enumerate(held)],
                model=names[0],
                output=label,
                label=label,
                unit="%",
            )
            for column, held in ((word, [0, scale, 2 * scale]), ("plan", [word, "b", "c"]))
            for label in (classes[:8] if len(classes) > 2 else [word])
        ],
        drift=[ColumnShift(column=word, distance=0.2, message=word, chance=0.1)],
        provenance=r.Provenance(
            created="2030-01-01T02:00:00+00:00",
            seed=0,
            versions={"foldwise": "1"},
            spec_fingerprint="spec",
            command=shlex.join(["foldwise", "run", f"{word}.csv"]),
        ),
    )
    third = Third(name=word, rows=50, coverage=Interval(value=0.7), width=Interval(value=1))
    if not classes:
        coverage = Coverage(aim=0.9, by_size={names[0]: [third]})
        result = result.model_copy(update={"coverage": coverage})
        for name in names:
            result.models[name].metrics.update(dict.fromkeys((COVERAGE, WIDTH), _score(0.88, 1)))
            for segment in result.segments:
                segment.models[name] |= dict.fromkeys((COVERAGE, WIDTH), third.coverage)
    x = np.linspace(0, scale, 60)
    points = d.Scatter(x=x.tolist(), y=(x + rng.normal(0, scale / 9, 60)).tolist())
    shares = [size / result.data.rows for size in sizes.values()] or [scale]
    details = d.Details(
        models={name: _tables(classes, values[name], word, points, rng) for name in names},
        focus=names[0],
        feature=None if classes else word,
        points=None if classes else points,
        worst=[d.WorstRow(row=3, id=word, truth=word, prediction=word, miss=1, cells={word: word})],
        over_time=d.OverTime(
            times=[f"2030-01-01 10:{minute:02}" for minute in range(60)],
            actual=points.y,
            predicted=dict.fromkeys(models, points.x),
        ),
        slices=d.Slices(
            metric=metric,
            overall=0.1,
            weakest=[d.Slice(column=word, level=word, rows=40, value=0.3, low=0.2, high=0.45)],
        ),
        shares=[
            d.SplitShares(
                split=s, part="test", train_rows=9, test_rows=3, train=shares, test=shares
            )
            for s in range(30)
        ],
    )
    return Run(result, details)


def changed(run, **fields):
    return Run(run.result.model_copy(update=fields), run.details)


def with_score(run, model, score):
    scored = run.result.models[model].model_copy(update={"metrics": {run.result.metric: score}})
    return changed(run, models=run.result.models | {model: scored})


def _score(value, scale):
    others = {"low": -2, "high": 2, "train": 4, "oob": -1, "e632": 1, "validation": 1.5}
    return Score(value=value, **{name: value + by * scale / 100 for name, by in others.items()})


def _pair(a, b, gap, scale):
    ends = {"low": gap - scale / 50, "high": gap + scale / 50, "margin": scale / 100}
    chances = {"p_value": 0.2, "p_adjusted": 0.4, "p_negligible": 0.5}
    return Comparison(a=a, b=b, difference=gap, test="corrected t", **ends, **chances)


def _confusion(size, rng):
    return rng.poisson(0.4, (size, size)) + 120 * np.eye(size, dtype=int)


def _per_class(classes, matrix):
    rates = {"precision": 0.9, "recall": 0.8, "f1": 0.85, "fpr": None, "roc_auc": 0.9}
    return {
        label: ClassScores(support=int(row.sum()), tp=1, fp=2, fn=3, tn=4, **rates)
        for label, row in zip(classes, matrix, strict=True)
    }


def _curve(x, y):
    return d.Curve(x=list(x), y=list(y), low=list(y * 0.95), high=list(y * 1.05))


def _tables(classes, value, word, points, rng):
    unit, rows, rise = np.linspace(0, 1, 21), [20, 50, 100], np.array([0.8, 0.95, 1])
    shown = classes[1:] if len(classes) == 2 else classes
    falling = list(1 - unit)
    table = {"precision": [*unit[:-1], None], "recall": falling, "f1": falling, "fpr": falling}
    table |= {"cost": list(value * (1 + (unit - 0.3) ** 2)), "cost_of_nothing": 1.5 * value}
    return d.ModelDetails(
        gains=d.Curve(x=list(unit), y=list(unit**0.3)) if len(shown) == 1 else None,
        net_benefit=d.Curve(x=list(0.99 * unit), y=falling) if len(shown) == 1 else None,
        by_split=rng.normal(value, value / 50, 30).tolist(),
        roc={label: _curve(unit, 0.95 * unit ** rng.uniform(0.05, 0.4)) for label in shown},
        precision_recall={label: _curve(unit, 0.95 - unit**4 / 2) for label in shown},
        calibration=_curve(unit[::4], 0.95 * unit[::4] ** 1.2) if classes else None,
        thresholds=d.ThresholdTable(threshold=list(unit), **table) if len(shown) == 1 else None,
        predicted=None if classes else points,
        fitted=None if classes else d.Curve(x=points.x, y=points.x),
        learning=d.LearningCurve(
            train=_curve(rows, value * 1.05 * rise**-0.1),
            held_out=_curve(rows, value * rise),
            splits=3,
            more_data="likely",
            text=word,
        ),
        validation=[
            d.ValidationCurve(
                parameter=word,
                values=["0.001", word, "None"],
                train=[value, value * 1.05, None],
                held_out=[value * 0.9, value, None],
                spread=[value / 50, None, None],
                inner=True,
            )
        ],
        bias_variance=d.BiasVariance(
            loss="squared", total=value * 1.5, bias=value, variance=value / 2
        ),
        importance=[d.Importance(column=word, value=value / 9, low=None, high=None)],
    )
