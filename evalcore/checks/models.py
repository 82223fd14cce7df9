"""What the fits and the scores themselves give away."""

from collections.abc import Iterator, Sequence

import numpy as np

from evalcore.checks.facts import Check, RunFacts
from evalcore.core.messages import Message, say, say_counted, verbatim
from evalcore.core.notes import Finding
from evalcore.core.wording import listing, n_splits, number, sentences
from evalcore.fitting.results import Fit
from evalcore.metrics.scoring import measure, score_splits


def unstable_folds(facts: RunFacts) -> Iterator[Finding]:
    held_out, leaderboard = facts.choosing, facts.leaderboard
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
        message = say(
            "The {metric} of {model} varies between splits by {spread} (standard deviation), "
            "where their size explains {expected}.",
            metric=metric.label,
            model=leaderboard.focus,
            spread=number(folds.std(ddof=1)),
            expected=number(expected),
        )
        remedy = say(
            "The splits differ in kind, or the fit is erratic. Look at the weakest slices."
        )
        yield Finding("unstable_folds", "warning", (), message, remedy)


def fit_warnings(facts: RunFacts) -> Iterator[Finding]:
    for name, fits in facts.fits.items():
        folds = fits.of("fold")
        values = {"model": name, "splits": n_splits(len(folds))}
        if warned := _warnings(folds, "convergence"):
            told = say("{model} did not converge in {n:,} of {splits}.", n=len(warned), **values)
            remedy = say("Raise max_iter in its params, or regularise it more.")
            yield Finding("convergence", "warning", (), sentences(told, warned[0]), remedy)
        if warned := _warnings(folds, "setting_failed"):
            told = say(
                "{model} could not try a grid setting in {n:,} of {splits}.",
                n=len(warned),
                **values,
            )
            remedy = say("Take that setting out of its grid.")
            yield Finding("setting_failed", "warning", (), sentences(told, warned[0]), remedy)
        if errors := [fit.result.error for fit in fits.fits if fit.result.error]:
            message = say_counted(
                "{model} failed in {n:,} fit made only for curves, so those points are not "
                "drawn: {error}",
                "{model} failed in {n:,} fits made only for curves, so those points are not "
                "drawn: {error}",
                len(errors),
                model=name,
                error=errors[0],
            )
            yield Finding("curve_failed", "info", (), message, say("Its scores are not affected."))


def _warnings(folds: Sequence[Fit], code: str) -> list[Message]:
    """The first of each fit that had one. A library's words are cut short."""
    each = ([w.message for w in fit.result.warnings if w.code == code] for fit in folds)
    return [verbatim(own[0]).with_texts(lambda text: text[:200]) for own in each if own]


def grid_edge(facts: RunFacts) -> Iterator[Finding]:
    for name, fits in facts.fits.items():
        folds = fits.of("fold")
        for key, grid in fits.model.options.grid.items() if not fits.model.search.built_in else ():
            for edge, is_largest in _edges(grid):
                chosen = sum(fit.result.chosen.get(key) == edge for fit in folds)
                if chosen <= len(folds) / 2:
                    continue
                where = {"setting": key, "edge": f"{edge:g}"}
                values = {"model": name, "chosen": chosen, "splits": n_splits(len(folds)), **where}
                message = (
                    say(
                        "{model} chose the largest {setting} in its grid ({edge}) in {chosen:,} "
                        "of {splits}, so a better value may lie beyond.",
                        **values,
                    )
                    if is_largest
                    else say(
                        "{model} chose the smallest {setting} in its grid ({edge}) in {chosen:,} "
                        "of {splits}, so a better value may lie beyond.",
                        **values,
                    )
                )
                remedy = say("Extend the grid of {setting} past {edge}.", **where)
                yield Finding("grid_edge", "warning", (), message, remedy)


def _edges(grid: object) -> Iterator[tuple[float, bool]]:
    """The values that something may lie beyond, each with whether it is the largest."""
    if not isinstance(grid, list):
        return
    numbers = [v for v in grid if isinstance(v, int | float) and not isinstance(v, bool)]
    if len(numbers) < 2:
        return
    if None not in grid:  # which, as in max_depth, is the open end
        yield max(numbers), True
    counts_from_one = min(numbers) == 1 and all(isinstance(v, int) for v in numbers)
    if min(numbers) != 0 and not counts_from_one:
        yield min(numbers), False


def nothing_to_tune(facts: RunFacts) -> Iterator[Finding]:
    idle = {name: own.model for name, own in facts.fits.items() if not own.model.search.candidates}
    for name, model in idle.items():
        if keys := [key for key in ("budget", "search") if getattr(model.options, key)]:
            named = listing(say("`{key}`", key=key) for key in keys)
            message = say(
                "{model} has no settings to try, so {keys} did nothing.", model=name, keys=named
            )
            remedy = say("Give it a `grid`; or, if it is a short name, set `tune`.")
            yield Finding("nothing_to_tune", "warning", (), message, remedy, models=(name,))
    if facts.spec and facts.spec.tune and idle and len(idle) == len(facts.fits):
        message = say("No model has a built-in search, so `tune` did nothing.")
        remedy = say("Give each model that is to be tuned a `grid`.")
        yield Finding("nothing_to_tune", "warning", (), message, remedy)


CHECKS = (
    Check(("unstable_folds",), unstable_folds),
    Check(("convergence", "setting_failed", "curve_failed"), fit_warnings),
    Check(("grid_edge",), grid_edge),
    Check(("nothing_to_tune",), nothing_to_tune),
)
