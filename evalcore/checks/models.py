"""What the fits and the scores themselves give away."""

from collections.abc import Iterator

import numpy as np

from evalcore.checks.facts import Check, RunFacts
from evalcore.core.notes import Finding
from evalcore.core.wording import count, number
from evalcore.metrics.scoring import measure, score_splits


def unstable_folds(facts: RunFacts) -> Iterator[Finding]:
    held_out, leaderboard = facts.held_out, facts.leaderboard
    if not (held_out and leaderboard and leaderboard.focus and held_out.family == "folds"):
        return
    metric, held = leaderboard.metric, held_out.models[leaderboard.focus]
    scored = score_splits([metric], held.parts, held_out.repeats, spread=True)
    folds = scored.splits[0][np.isfinite(scored.splits[0])]
    large = 0.05 if metric.perfect == 1 else 0.2 * abs(scored.values[0])
    if len(folds) < 5 or folds.std(ddof=1) <= large:
        return
    drawn = measure([metric], held.pooled, held_out.draws(200, budget=1e6))[0]
    se = held_out.sampling_error(drawn)
    expected = se * np.sqrt(held_out.once.sum() * len(held_out.splits) / len(held_out.rows))
    if folds.std(ddof=1) > 2.2 * expected:
        yield Finding(
            "unstable_folds",
            "warning",
            (),
            f"The {metric.label} of {leaderboard.focus} varies between splits by "
            f"{number(folds.std(ddof=1))} (standard deviation), where their size explains "
            f"{number(expected)}.",
            "The splits differ in kind, or the fit is erratic. Look at the weakest slices.",
        )


def fit_warnings(facts: RunFacts) -> Iterator[Finding]:
    remedies = {
        "convergence": ("did not converge", "Raise max_iter in its params, or regularise it more."),
        "setting_failed": ("could not try a grid setting", "Take that setting out of its grid."),
    }
    for name, fits in facts.fits.items():
        folds = fits.of("fold")
        for code, (what, remedy) in remedies.items():
            warned = [[w for w in fit.result.warnings if w.code == code] for fit in folds]
            if warned := [warnings for warnings in warned if warnings]:
                example = warned[0][0].message[:200]
                message = (
                    f"{name} {what} in {len(warned):,} of {count(len(folds), 'split')}: {example}"
                )
                yield Finding(code, "warning", (), message, remedy)
        if failed := [fit for fit in fits.fits if fit.result.error]:
            yield Finding(
                "curve_failed",
                "info",
                (),
                f"{name} failed in {count(len(failed), 'fit')} made only for curves, so those "
                f"points are not drawn: {failed[0].result.error}",
                "Its scores are not affected.",
            )


def raw_threshold(facts: RunFacts) -> Iterator[Finding]:
    for name, fits in facts.fits.items():
        fit = fits.of("fold")[0]
        tested = fit.result.test
        if isinstance(fit.job.tuning.threshold, float) and tested and not tested.probabilistic:
            yield Finding(
                "raw_threshold",
                "warning",
                (),
                f"{name} gives no probabilities, so the threshold cuts its decision scores, which "
                "are on another scale.",
                "Tune the threshold for a metric, or wrap the model in CalibratedClassifierCV.",
            )


def grid_edge(facts: RunFacts) -> Iterator[Finding]:
    for name, fits in facts.fits.items():
        folds = fits.of("fold")
        for key, values in fits.model.options.grid.items() if not fits.model.built_in_grid else ():
            if not isinstance(values, list):
                continue
            numbers = [v for v in values if isinstance(v, int | float) and not isinstance(v, bool)]
            if len(numbers) < 2:
                continue
            # None, as in max_depth, is the open end of a grid; nothing lies below 0 or 1.
            edges = {} if None in values else {"largest": max(numbers)}
            if min(numbers) != 0 and not (
                min(numbers) == 1 and all(isinstance(v, int) for v in numbers)
            ):
                edges["smallest"] = min(numbers)
            for side, edge in edges.items():
                chosen = sum(fit.result.chosen.get(key) == edge for fit in folds)
                if chosen > len(folds) / 2:
                    yield Finding(
                        "grid_edge",
                        "warning",
                        (),
                        f"{name} chose the {side} {key} in its grid ({edge:g}) in {chosen:,} of "
                        f"{count(len(folds), 'split')}, so a better value may lie beyond.",
                        f"Extend the grid of {key} past {edge:g}.",
                    )


CHECKS = (
    Check(("unstable_folds",), unstable_folds),
    Check(("convergence", "setting_failed", "curve_failed"), fit_warnings),
    Check(("raw_threshold",), raw_threshold),
    Check(("grid_edge",), grid_edge),
)
