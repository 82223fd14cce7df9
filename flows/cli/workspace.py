"""A starter workspace: the example tables and specs, prefect.yaml and reports/."""

from importlib.resources import files
from pathlib import Path


def create_workspace(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files that were written, and those that were already there and are left alone."""
    examples = files("foldwise.examples").iterdir()
    sources = {Path("prefect.yaml"): files("foldwise.flows") / "templates" / "prefect.yaml"} | {
        Path("data", example.name): example
        for example in sorted(examples, key=lambda example: example.name)
        if example.name.endswith((".csv", ".yaml", ".md"))
    }
    for example in (files("foldwise.examples") / "ci").iterdir():
        sources[Path("data", "ci", example.name)] = example
    for name in ("data/ci", "reports"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    written, kept = [], []
    for path, source in sources.items():
        try:
            with (folder / path).open("xb") as file:
                file.write(source.read_bytes())
            written.append(path)
        except FileExistsError:
            kept.append(path)
    return written, kept
