"""Where a page under reports/ can be opened from the Prefect UI, which cannot open files."""

from pathlib import Path
from urllib.parse import quote

from evalcore.results import Result

SERVED_AT = ".served-at"  # in the reports folder; holds the address that serves it


def report_page(result: Result) -> Path:
    assert result.run_dir
    return Path(result.run_dir) / "report.html"


def web_address(page: Path, out: Path) -> str | None:
    if not (out / SERVED_AT).is_file():
        return None
    base = (out / SERVED_AT).read_text("utf-8").strip().rstrip("/")
    return f"{base}/{quote(page.resolve().relative_to(out.resolve()).as_posix())}"
