"""Results to store, with only what a test cares about spelled out."""

import pandas as pd

from evalcore.formats.details import Details
from evalcore.formats.result import Result
from evalcore.store.runs import new_run_id, run_folder, write_run
from evalcore.store.staging import staged


def make_result(name="churn", scores=None, *, passed=None, higher=True, table=None):
    """A model whose score is None has failed."""
    scores = scores or {"linear": 0.8, "baseline": 0.5}
    best, table = next(iter(scores)), table or name
    return Result(
        name=name,
        run_id=new_run_id(),
        verdict={
            "decision": "ship",
            "best": best,
            "clear": True,
            "recommended": best,
            "text": f"Ship {best}.",
        },
        data={
            "source": f"{table}.csv",
            "rows": 2,
            "target": "y",
            "problem": "binary",
            "classes": {"no": 1, "yes": 1},
            "positive": "yes",
            "mean": None,
            "features": {"x": "numeric"},
            "dropped": {},
            "decisions": [],
            "repairs": [],
            "fingerprint": table,
        },
        method={"name": "kfold", "splits": 2, "description": "", "interval": "", "fingerprint": ""},
        metric="score",
        metric_info={"score": {"label": "Score", "higher_is_better": higher}},
        models={
            model: {"status": "failed", "error": "It broke."}
            if value is None
            else {"status": "ok", "metrics": {"score": {"value": value}}}
            for model, value in scores.items()
        },
        comparisons=[],
        findings=[],
        gates=[] if passed is None else [{"metric": "score", "passed": passed, "message": "≥ 1"}],
        provenance={
            "created": "2026-01-01T00:00:00+00:00",
            "seed": 0,
            "versions": {},
            "spec_fingerprint": "",
            "command": None,
        },
    )


def store(out, result, rows=2, spec="target: 是\n"):
    folder = run_folder(out, result.name, result.run_id)
    with staged(folder) as held_out:
        table = pd.DataFrame({"row": range(rows)})
        write_run(held_out, result, Details(), spec, table, table)
        (held_out / "report.html").touch()
    return folder
