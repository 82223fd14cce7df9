"""Many specs at once: finding them, and summing up what became of them."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from evalcore.errors import InputError
from evalcore.store.batches import BatchEntry, BatchSummary

_SUFFIXES = (".yaml", ".yml")
_NOT_SPECS = ("prefect.yaml",)
_COLUMNS = (
    *("spec", "name", "status", "metric", "best", "clear", "recommended", "value", "low", "high"),
    *("verdict", "gates_passed", "gates_failed", "gates", "failures", "report"),
)


def find_specs(paths: Iterable[str | Path]) -> list[Path]:
    """The files named, and the specs directly inside the folders named. Each is given once."""
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        for spec in _specs_at(path):
            found.setdefault(spec.resolve(), spec)
    if not found:
        raise InputError("A batch needs specs. Name .yaml files, or a folder of them.")
    return list(found.values())


def publish_batch(entries: list[BatchEntry], out: Path) -> BatchSummary:
    """Write index.html, summary.csv and batch.json into a new folder under `out`/batches."""
    # Imported here, so that a wrong path is refused without waiting for SciPy and matplotlib.
    from evalcore.report.listings import write_batch_page, write_listings
    from evalcore.store.files import csv_text
    from evalcore.store.runs import batch_folder, new_run_id, staged
    from evalcore.store.standings import rank_across_tables

    folder = batch_folder(Path(out).absolute(), new_run_id())
    summary = BatchSummary(
        batch_id=folder.name,
        created=datetime.now().astimezone().isoformat(timespec="seconds"),
        entries=entries,
        ranking=rank_across_tables([entry.result for entry in entries if entry.result]),
        index=str(folder / "index.html"),
    )
    with staged(folder) as stage:
        (stage / "summary.csv").write_bytes(csv_text(_COLUMNS, map(_row, entries)).encode())
        (stage / "batch.json").write_bytes(summary.model_dump_json(indent=2).encode())
        write_batch_page(stage, summary)
    write_listings(Path(out).absolute())
    return summary


def _specs_at(path: Path) -> list[Path]:
    if path.is_dir():
        specs = [
            file
            for file in sorted(path.glob("[!.]*"))
            if file.suffix.lower() in _SUFFIXES and file.name not in _NOT_SPECS and file.is_file()
        ]
        if not specs:
            raise InputError(f"There is no spec in {path}. Put .yaml files directly inside it.")
        return specs
    if not path.exists():
        raise InputError(f"There is no file or folder {path}. Check the path.")
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path} is not a spec. A batch takes .yaml files, or folders of them.")
    return [path]


def _row(entry: BatchEntry) -> list[object]:
    cells: dict[str, object] = {"spec": entry.spec, "status": "failed", "failures": entry.error}
    if result := entry.result:
        verdict = result.verdict
        errors = [f"{name}: {m.error}" for name, m in result.models.items() if m.status == "failed"]
        cells |= {
            "name": result.name,
            "status": {0: "ok", 1: "model_failed", 3: "gate_failed"}[result.exit_status],
            "metric": result.metric,
            **verdict.model_dump(include={"best", "clear", "recommended"}),
            "verdict": verdict.text,
            "gates_passed": sum(gate.passed for gate in result.gates),
            "gates_failed": sum(not gate.passed for gate in result.gates),
            "gates": " | ".join(
                f"{'passed' if gate.passed else 'FAILED'}: {gate.message}" for gate in result.gates
            ),
            "failures": " | ".join(filter(None, (entry.error, *errors))),
            "report": result.run_dir and str(Path(result.run_dir, "report.html")),
        }
        if verdict.recommended:
            score = result.models[verdict.recommended].metrics[result.metric]
            cells |= score.model_dump(include={"value", "low", "high"})
    return [cells.get(column) for column in _COLUMNS]
