"""Small runs that say a great deal, of tables and models whose names have no Latin letter."""

from contextlib import suppress

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier

from evalcore.batch import run_batch
from evalcore.core.errors import InputError
from evalcore.pipeline.attempting import attempting

LINE, TREE = {"прямая": {"estimator": "linear"}}, {"дерево": {"estimator": "tree"}}
FEW = {"target": "исход", "folds": 3, "repeats": 1, "models": LINE | TREE}


class BrokenModel(DummyClassifier):
    def fit(self, X, y, sample_weight=None):
        raise ValueError("сломано")


def customers(rows=360, seed=0, shift=0.0):
    draw = np.random.default_rng(seed)
    age, town = draw.normal(40 + shift, 10, rows), draw.choice(["север", "юг", "запад"], rows)
    chance = 1 / (1 + np.exp((45 + shift - age) / 4))
    leaves = draw.random(rows) < np.where(town == "юг", 0.4, chance)
    return pd.DataFrame(
        {
            "номер": range(rows),
            "возраст": age.round(1),
            "доход": np.where(draw.random(rows) < 0.1, -999, draw.gamma(9, 100, rows).round()),
            "город": town,
            "страна": "одна",
            "шанс": chance.round(3),
            "исход": np.where(leaves, "ушёл", "остался"),
        }
    )


def store_runs(run, tables, out):
    """`run` evaluates, `tables` is a folder for the input, and `out` is the reports folder."""

    def file(name, frame):
        frame.to_csv(tables / f"{name}.csv", index=False)
        return str(tables / f"{name}.csv")

    def saved(name, frame, **keys):
        evaluation = run(file(name, frame), name=name, **keys)
        evaluation.save(out)
        return evaluation.result

    _two_classes(saved, file)
    _logged(saved, file)
    results = {name: _numbers(saved, name) for name in ("спрос", "цена")}
    results["сорта"] = _more_classes(saved)
    _other_kinds(saved)

    def evaluate(spec):
        return results.get(spec) or run(str(tables / "сорта.csv"), target="нет").result

    with suppress(InputError), attempting("отказ.csv", {}, out, unattended=True):
        evaluate("отказ")
    run_batch([*results, "отказ"], evaluate, out)


def _two_classes(saved, file):
    keys = FEW | {
        "positive": "ушёл",
        "drop": ["шанс"],
        "costs": {"fp": 1, "fn": 4},
        "threshold": "cost",
        "segments": ["город"],
        "reference_data": file("прежде", customers(seed=1, shift=6)),
        "gates": [{"min": 0.55}, {"max_drop": 0.2}, {"beats_baseline": True}],
    }
    saved("отток", customers(), **keys | {"models": LINE, "importance": True, "save_model": True})
    grid = {"дерево": {"estimator": "tree", "grid": {"max_depth": [1, 3]}}}
    leaky = customers(seed=2).assign(возврат=lambda t: (t["исход"] == "ушёл") * t["возраст"])
    models = LINE | grid | {"поломка": BrokenModel()}
    saved("отток", leaky, **keys | {"models": models, "inner_folds": 2})


def _logged(saved, file):
    log = customers(900, shift=3).assign(день=pd.date_range("2030-01-01", periods=900, freq="4h"))
    log.loc[540:719, "исход"] = log["исход"][540:720].sample(frac=1, random_state=0).to_numpy()
    log.loc[720:, "исход"] = None
    log.loc[:20, "шанс"] = None
    saved(
        "журнал",
        log,
        target="исход",
        positive="ушёл",
        time="день",
        by="month",
        models={"живая": {"column": "шанс"}},
        champion="живая",
        reference_data=file("обучение", customers(seed=3)),
        gates=[{"metric": "roc_auc", "min": 0.7}, {"max_drop": 0.02}, {"max_shift": 0.05}],
    )


def _numbers(saved, name):
    """The first is in time, and the second of subjects that the run must find."""
    draw, rows = np.random.default_rng(len(name)), 240
    heat, who = draw.normal(15, 5, rows).round(1), np.arange(rows) % 40
    frame = pd.DataFrame({"тепло": heat, "исход": 3 * heat + draw.normal(0, 4, rows)})
    if name == "спрос":
        frame["день"] = pd.date_range("2030-01-01", periods=rows)
        keys = {"time": "день", "by": "month", "baseline": {"lag": 7}, "show_rows": True}
        keys["coverage"] = 0.8
        return saved(name, frame, **FEW | keys | {"repeats": None})
    frame["клиент"] = [f"к{number}" for number in who]
    frame["исход"] += draw.normal(0, 30, 40)[who]
    return saved(name, frame, **FEW)


def _other_kinds(saved):
    draw, rows = np.random.default_rng(0), np.arange(160)
    heat, noise = draw.normal(size=(2, len(rows)))
    frame, keys = pd.DataFrame({"тепло": heat, "исход": 9 + heat + noise}), FEW | {"models": LINE}
    days = pd.Timestamp("2030-01-01") + pd.to_timedelta(rows // 2, "D")
    ahead = {"time": "день", "series": "город", "horizon": 3, "repeats": None}
    saved("план", frame.assign(день=days, город=["север", "юг"] * 80), **keys | ahead)
    grades = frame.assign(исход=np.digitize(heat + noise, [0, 1]), запрос=rows // 8)
    saved("поиск", grades, **keys, rank_within="запрос")
    lives = frame.assign(исход=np.exp(3 + heat + noise).round(1), ушёл=draw.random(160) < 0.7)
    saved("срок", lives, **keys | {"models": {"кокс": {"estimator": "cox"}}}, event="ушёл")
    tags = frame.assign(исход=(heat + noise > 0) * 1, жалоба=(heat < noise) * 1)
    saved("темы", tags, **keys | {"target": ["исход", "жалоба"]})


def _more_classes(saved):
    draw, sort = np.random.default_rng(0), np.repeat([0, 1, 2], [90, 60, 8])
    frame = pd.DataFrame(draw.normal(sort[:, None], 0.8, (158, 2)), columns=["длина", "ширина"])
    frame = frame.assign(исход=np.array(["белый", "красный", "розовый"])[sort])
    frame = pd.concat([frame, frame[:12]]).sample(frac=1, random_state=0)
    return saved("сорта", frame, **FEW, curves=True, bias_variance=True, show_rows=True)
