"""Damages small tables and specs at random. Each must give a result or an InputError."""

import random
import warnings
from contextlib import suppress

from evalcore.core.errors import InputError
from evalcore.spec.loading import build_spec
from evalcore.tables.assembly.loading import load_dataset
from evalcore.tables.options import TableOptions

_ROWS = range(12)
TABLES = [
    "x,day,city,y\n" + "".join(f"{n / 4},2024-01-{n + 9:02},c{n % 3},{n % 2}\n" for n in _ROWS),
    "Sales\n\nx;day;p;y\nkg;;%;\n"
    + "".join(f"1.{n:03},5;{n + 9}.02.2024 10:00;{n} %;{'ab'[n % 2]}\n" for n in _ROWS)
    + "Total;;66;\n",
    "x\tday\tspan\ty\r\n"
    + "".join(f'"$1,{n:03}"\t2024年1月{n + 1}日\t0{n % 9}:15:00\t{n * 1.5}\r\n' for n in _ROWS),
    "x day y\n" + "".join(f"({n}) 2022.{n + 1} {'是否'[n % 2]}\n" for n in _ROWS),
    "@relation r\n@attribute x real\n@attribute day date 'yyyy-MM-dd'\n@attribute y {a,'b c'}\n"
    + "@data\n{0 4, 1 2024-02-01}\n"
    + "".join(f"{n},2024-01-{n + 9:02},{('a', repr('b c'))[n % 2]} % z\n" for n in _ROWS),
    "".join(f'{{"x": {n}.5, "day": "2024-01-0{n % 9 + 1}", "y": {n % 2}}}\n' for n in _ROWS),
]
SPEC = """\
data: t.csv
target: y
folds: &n 5
repeats: *n
types: {x: numeric}
costs: {fp: 1, fn: x}
models:
  a: {estimator: svm, grid: {C: {low: 0.1, high: 9, log: true}}, budget: 5}
  b: {estimator: forest, params: {max_depth: 3}, grid: {max_features: [1, 2]}}
gates:
  - {metric: roc_auc, min: 0.8}
  - max_drop: 0.02
"""
PIECES = [
    *",;|\t\n\r\"' \\{}[]()%#?:.-+/*&!@$=<>\0\x1a\ufeff\xa0\u2028中²٣１",
    *("y", "1e999", "-0", "nan", "inf", "NULL", "9" * 30, "9" * 5000, "0001-01-01", "9999-99-99"),
    *("+25:00", "T00:00Z", "Q5", "1e-400", "true", "null", "sep=;\n", "@data\n", "%Y%", "\\ud800"),
    *("!!int ", "!!set ", "!!binary ", "<<: ", "- ", "? ", "---\n", "[" * 2000, "," * 300, "${A}"),
]
KEYS = [{}, {}, {"time": "day"}, {"group": "x"}, {"weight": "x"}, {"header": 0}, {"id": "day"}]
KEYS += [{"types": {"x": kind}} for kind in ("datetime", "numeric", "text", "categorical")]


def damaged(text, dice):
    for _ in range(dice.choice([1, 1, 2, 3, 8])):
        at, piece = dice.randrange(len(text) + 1), dice.choice(PIECES)
        end = at + dice.choice([0, 0, 1, 4, 40])
        text = dice.choices(
            [
                text[:at] + piece + text[end:],
                text[:at] + text[end:],
                text[:end] + text[at:],
                text.replace(text[at : at + 1] or "y", piece[:30]),
                text[:at],
            ],
            [8, 3, 2, 3, 1],
        )[0][:200_000]
    encoding = dice.choices(["utf-8", "utf-16", "gb18030", "cp1252"], [9, 1, 1, 1])[0]
    content = bytearray(text.encode(encoding, "replace"))
    if content and dice.random() < 0.1:
        content[dice.randrange(len(content))] = dice.randrange(256)
    return bytes(content) if dice.random() > 0.01 else dice.randbytes(dice.randrange(200))


def try_one(seed, folder):
    dice = random.Random(seed)
    with suppress(InputError), warnings.catch_warnings():
        warnings.simplefilter("error")  # a user would see it as a line of our source
        if dice.random() < 0.25:
            (path := folder / "spec.yaml").write_bytes(damaged(SPEC, dice))
            return build_spec(path, {})
        (path := folder / "t.csv").write_bytes(damaged(dice.choice(TABLES), dice))
        return load_dataset(TableOptions(data=str(path), target="y", **dice.choice(KEYS)))
    return None
