"""Which sections a run's report has, and in what order."""

from collections.abc import Collection

from evalcore.core.messages import Message, say
from evalcore.core.seam.presenting import Section
from evalcore.core.seam.registry import problem_named
from evalcore.report.figures.definition import Run


def sections(run: Run, drawn: Collection[str]) -> list[Section]:
    """`drawn` has the id of each section that has a figure."""
    result = run.result
    in_time = len(result.periods) > 1 or "time" in drawn
    diagnosed = any(model.fit_evidence or model.tuning for model in result.models.values())
    every = [
        _shared("findings", say("Findings")),
        _shared("gates", say("Gates"), result.gates),
        _shared("changes", say("What changed"), result.changes),
        _shared("time", say("Over time"), in_time)
        or _shared("time", say("Before labels arrive"), result.periods),
        _shared("drift", say("Drift"), result.drift),
        _shared("segments", say("Segments"), result.segments and run.featured(1)),
        _shared("comparison", say("Comparison"), run.finished and result.data.rows),
        _shared("intervals", say("Prediction intervals"), result.coverage and result.data.rows),
        _shared("predictions", say("Predictions"), "predictions" in drawn),
        *problem_named(result.data.problem).presenting.sections(run, drawn),
        _shared("learnt", say("What the models have learnt"), "learnt" in drawn),
        _shared("fit", say("Underfitting and overfitting"), "fit" in drawn or diagnosed),
        _shared("weaknesses", say("Weak spots"), "weaknesses" in drawn or run.details.worst),
        _shared("data", say("Data and splits")),
        _shared("provenance", say("Provenance")),
    ]
    return [*{section.id: section for section in every if section}.values()]


def _shared(id: str, title: Message, applies: object = True) -> Section | None:
    return Section(id, title, f"report_{id}.html") if applies else None
