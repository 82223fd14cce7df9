"""Many specs at once: finding them, running them in turn, and summing them up."""

from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path

from evalcore.core.errors import FoldwiseError, InputError
from evalcore.core.messages import say, verbatim
from evalcore.formats.batch import BatchEntry, BatchSummary
from evalcore.formats.result import Result
from evalcore.locale.languages import Language
from evalcore.pipeline.events import tell
from evalcore.report.batch_page import BATCH_FILE, write_batch_page
from evalcore.report.listings import write_listings
from evalcore.spec.loading import is_spec_file
from evalcore.statistics.across_tables import rank_across_tables
from evalcore.store.files import csv_text
from evalcore.store.runs import batch_folder, new_run_id
from evalcore.store.staging import staged
from evalcore.store.trials import newest_language

_NOT_SPECS = ("prefect.yaml",)
_COLUMNS = (
    *("spec", "name", "status", "metric", "best", "clear", "recommended", "value", "low", "high"),
    *("verdict", "gates_passed", "gates_failed", "gates", "failures", "report"),
    *("decision", "max_regret"),
)

_GATES = {"failed": "FAILED", "unchecked": "not checked", "passed": "passed"}  # in summary.csv


def find_specs(paths: Iterable[str | Path]) -> list[Path]:
    """The files named, and the specs directly inside the folders named. Each is given once."""
    found: dict[Path, Path] = {}
    for spec in (spec for path in paths for spec in _specs_at(Path(path))):
        found.setdefault(spec.resolve(), spec)
    if not found:
        raise InputError(say("A batch needs specs. Name .yaml files, or a folder of them."))
    return list(found.values())


def run_batch(
    specs: Iterable[Path],
    evaluate: Callable[[Path], Result],
    out: Path,
    language: Language | None = None,
) -> BatchSummary:
    entries = []
    for path in specs:
        try:
            entries.append(BatchEntry(spec=str(path), result=evaluate(path)))
        except Exception as error:  # noqa: BLE001 - reported, and must not cost the other specs
            expected = isinstance(error, FoldwiseError) and error.mailed
            why = expected or verbatim(f"{type(error).__name__}: {error}")
            entries.append(BatchEntry(spec=str(path), error=why))
    return publish_batch(entries, out, language)


def publish_batch(
    entries: list[BatchEntry], out: Path, language: Language | None = None
) -> BatchSummary:
    """Write index.html, summary.csv and batch.json into a new folder under `out`/batches."""
    folder = batch_folder(out.absolute(), new_run_id())
    summary = BatchSummary(
        batch_id=folder.name,
        created=datetime.now().astimezone().isoformat(timespec="seconds"),
        language=language or newest_language([entry.result for entry in entries if entry.result]),
        entries=entries,
        ranking=rank_across_tables([entry.result for entry in entries if entry.result]),
        index=str(folder / "index.html"),
    )
    with staged(folder, last=BATCH_FILE) as draft:
        (draft / "summary.csv").write_bytes(csv_text(_COLUMNS, map(_row, entries)).encode())
        (draft / BATCH_FILE).write_bytes(summary.model_dump_json(indent=2).encode())
        write_batch_page(draft, summary, out)
    write_listings(out.absolute())
    tell(summary)
    return summary


def _specs_at(path: Path) -> list[Path]:
    if path.is_dir():
        specs = [
            file
            for file in sorted(path.glob("[!.]*"))
            if is_spec_file(file) and file.name not in _NOT_SPECS and file.is_file()
        ]
        if not specs:
            raise InputError(
                say("There is no spec in {path}. Put .yaml files directly inside it.", path=path)
            )
        return specs
    if not path.exists():
        raise InputError(say("There is no file or folder {path}. Check the path.", path=path))
    if not is_spec_file(path):
        raise InputError(
            say("{path} is not a spec. A batch takes .yaml files, or folders of them.", path=path)
        )
    return [path]


def _row(entry: BatchEntry) -> list[object]:
    cells: dict[str, object] = {"spec": entry.spec, "status": "failed", "failures": entry.error}
    if result := entry.result:
        verdict = result.verdict
        errors = [f"{name}: {m.error}" for name, m in result.models.items() if m.error]
        cells |= {
            "name": result.name,
            "status": {0: "ok", 1: "model_failed", 3: "gate_failed"}[result.exit_status],
            "metric": result.metric,
            **verdict.model_dump(
                include={"best", "clear", "recommended", "decision", "max_regret"}
            ),
            "verdict": verdict.text,
            "gates_passed": sum(gate.passed for gate in result.gates),
            "gates_failed": sum(not gate.passed for gate in result.gates),
            "gates": " | ".join(f"{_GATES[gate.outcome]}: {gate.message}" for gate in result.gates),
            "failures": " | ".join(filter(None, (entry.error, *errors))),
            "report": result.run_dir and result.report_page,
        }
        if verdict.recommended:
            score = result.models[verdict.recommended].metrics[result.metric]
            cells |= score.model_dump(include={"value", "low", "high"})
    return [cells.get(column) for column in _COLUMNS]
