"""A confusion matrix as it is shown: each row counts once, however often it was held out."""

from evalcore.report.figures.definition import Run


def confusion_counts(run: Run, model: str) -> list[list[int]]:
    matrix = run.result.models[model].confusion or []
    tested = run.details.tested
    if not tested or sum(map(sum, matrix)) <= sum(tested):
        return matrix
    return [_shared_out(rows, row) for rows, row in zip(tested, matrix, strict=True)]


def class_counts(run: Run, model: str) -> dict[str, tuple[int, int, int, int]]:
    """The true and false positives, then the false and true negatives, of that matrix."""
    matrix = confusion_counts(run, model)
    total, counts = sum(map(sum, matrix)), {}
    for at, (label, row) in enumerate(zip(run.result.data.classes, matrix, strict=True)):
        called = sum(other[at] for other in matrix)
        hits, misses = row[at], sum(row) - row[at]
        counts[label] = hits, called - hits, misses, total - called - misses
    return counts


def _shared_out(total: int, amounts: list[int]) -> list[int]:
    """Whole numbers in the same proportions. The largest remainders are rounded up."""
    if not (whole := sum(amounts)):
        return amounts
    parts = [divmod(total * amount, whole) for amount in amounts]
    short = total - sum(part for part, _ in parts)
    raised = set(sorted(range(len(parts)), key=lambda at: -parts[at][1])[:short])
    return [part + (at in raised) for at, (part, _) in enumerate(parts)]
