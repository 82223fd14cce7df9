"""The verdict's sentence on which model to ship, with the reason for it."""

import math
from collections.abc import Callable

from evalcore.core.messages import Message, say, say_counted
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import listing, number, percent
from evalcore.formats.result import Result
from evalcore.formats.scores import Comparison
from evalcore.statistics.leaderboard import Leaderboard
from evalcore.statistics.pairwise import ALPHA


def advice(result: Result, leaderboard: Leaderboard, model: str, alarmed: bool) -> Message:
    champion = leaderboard.champion
    if not champion:
        why = _why_choose(result, leaderboard, model)
        if alarmed:
            return say("If that is harmless, choose {model}: {why}.", model=model, why=why)
        return say("Choose {model}: {why}.", model=model, why=why)
    if model == champion:
        why = _why_keep(result, leaderboard, model)
        failed = {gate.model for gate in result.gates if not gate.passed}
        if result.only_rivals_failed and failed.issuperset(leaderboard.rivals):
            why = say_counted("the challenger failed", "the challengers failed", len(failed))
        if alarmed:
            return say("If that is harmless, keep {model}: {why}.", model=model, why=why)
        return say("Keep {model}: {why}.", model=model, why=why)
    why = _why_replace(result, leaderboard, model, champion)
    values = {"champion": champion, "model": model, "why": why}
    if alarmed:
        return say("If that is harmless, replace {champion} with {model}: {why}.", **values)
    return say("Replace {champion} with {model}: {why}.", **values)


def guessing(result: Result) -> Message:
    return say("the baseline") if result.method.baseline else say("guessing")


def _why_replace(result: Result, leaderboard: Leaderboard, model: str, champion: str) -> Message:
    tests = leaderboard.reported
    ends = tests.lead(model, champion)
    if not ends or ends[0] <= 0:
        return say(
            "only {model} is shown to beat {baseline}", model=model, baseline=guessing(result)
        )
    gain, low, high = (_gap(leaderboard, g or 0) for g in (tests.gain(model, champion), *ends))
    return say(
        "it is clearly better, by {gain} in {metric} (between {low} and {high})",
        gain=gain,
        metric=leaderboard.metric.label,
        low=low,
        high=high,
    )


def _why_keep(result: Result, leaderboard: Leaderboard, model: str) -> Message:
    if not leaderboard.rivals or (leaderboard.clear and model == leaderboard.best):
        return _why_choose(result, leaderboard, model)
    if leaderboard.max_regret is None:
        return say("the rows or groups are too few to show that another model is better")
    tests, rival = leaderboard.reported, leaderboard.rivals[0]
    if tests.beats(rival, model, adjusted=False):
        why = say("{rival} scores better, but is not shown to beat it by enough", rival=rival)
    elif (tests.gain(rival, model) or 0) > 0:
        why = say("{rival} scores better, but is not shown to beat it", rival=rival)
    else:
        why = say("{rival} is not shown to beat it", rival=rival)
    return say(
        "{why}, and keeping it costs at most {gap} in {metric}",
        why=why,
        gap=_regret(leaderboard),
        metric=leaderboard.metric.label,
    )


def _why_choose(result: Result, leaderboard: Leaderboard, model: str) -> Message:
    tests, rivals = leaderboard.reported, leaderboard.rivals
    if not rivals and model in leaderboard.against_baseline.shown:
        return say("it beats {baseline}", baseline=guessing(result))
    if not rivals:
        return say("it beats {baseline} on the validation rows", baseline=guessing(result))
    if ahead := next((name for name in rivals if tests.beats(name, model, adjusted=False)), None):
        if tests is not leaderboard.choosing and ahead in leaderboard.blends:
            return say(
                "it is simpler, and was as good on the validation rows, though {rival} does better "
                "on the test rows",
                rival=ahead,
            )
        if tests is not leaderboard.choosing:
            return say(
                "it led on the validation rows, though {rival} does better on the test rows",
                rival=ahead,
            )
        if leaderboard.complexity[model] < leaderboard.complexity[ahead]:
            return say(
                "it is simpler, and the lead of {rival} is {size}: {at_most}",
                rival=ahead,
                size=_how_small(tests.pair(model, ahead)),
                at_most=_at_most(leaderboard),
            )
    if leaderboard.clear and model == leaderboard.best:
        return _clear_lead(leaderboard, model)
    if leaderboard.max_regret is None:
        return say("it scores best, though the rows or groups are too few to compare the models")
    singles = [name for name in rivals if name not in leaderboard.blends]
    beats_singles = singles and all(tests.beats(model, n, adjusted=False) for n in singles)
    if beats_singles and leaderboard.best in {*leaderboard.blends} - {model}:
        return say(
            "{lead}, it is simpler than {leader}, and {at_most}",
            lead=_clear_lead(leaderboard, model),
            leader=leaderboard.best,
            at_most=_at_most(leaderboard),
        )
    return _close_call(result, leaderboard, model)


def _clear_lead(leaderboard: Leaderboard, model: str) -> Message:
    rivals = [name for name in leaderboard.rivals if name not in leaderboard.blends]
    gaps = {name: abs(leaderboard.reported.pair(model, name).difference or 0) for name in rivals}
    runner_up = min(gaps, key=gaps.__getitem__)
    if gaps[runner_up] >= leaderboard.margin:
        return say("it is clearly better than {rivals}", rivals=listing(rivals, most=3))
    return say(
        "its lead over {rival}, of {gap} in {metric}, is {size}",
        rival=runner_up,
        size=_how_small(leaderboard.reported.pair(model, runner_up)),
        gap=_gap(leaderboard, gaps[runner_up]),
        metric=leaderboard.metric.label,
    )


def _how_small(pair: Comparison) -> Message:
    if (chance := pair.p_negligible or 0) >= 1 - ALPHA:
        return say("real but tiny")
    return say("real, though the chance that it is negligible is {chance}", chance=percent(chance))


def _close_call(result: Result, leaderboard: Leaderboard, model: str) -> Message:
    tests = leaderboard.reported
    leader = next(name for name in leaderboard.order if name != BASELINE)
    negligible = {name: tests.pair(model, name).p_negligible or 0 for name in leaderboard.rivals}
    equals = [name for name, chance in negligible.items() if chance >= 1 - ALPHA]
    others = listing(equals, most=3)
    if equals and model == leader:
        why = say("it is as good as {others}, it scores best", others=others)
    elif leader in equals:
        why = say("it is as good as {others}, it is simpler", others=others)
    elif model != leader and leader in leaderboard.against_baseline.shown:
        why = say("it is simpler than {leader}", leader=leader)
    elif model != leader:
        why = say(
            "unlike {leader} it is shown to beat {baseline}",
            leader=leader,
            baseline=guessing(result),
        )
    elif tests is not leaderboard.choosing:
        why = say("it won the validation round")
    elif leaderboard.regret:
        return say(
            "it scores best, though not clearly, so {at_most}", at_most=_at_most(leaderboard)
        )
    else:
        why = say("it scores best")
    if not leaderboard.regret:
        return say("{why}, and no other model is likely to prove better", why=why)
    return say("{why}, and {at_most}", why=why, at_most=_at_most(leaderboard))


def _at_most(leaderboard: Leaderboard) -> Message:
    if leaderboard.regret and not leaderboard.max_regret:
        return say("only more rows could show another model to be better")
    values = {"gap": _regret(leaderboard), "metric": leaderboard.metric.label}
    if len(rivals := leaderboard.rivals) == 1:
        return say("{rival} could be at most {gap} better in {metric}", rival=rivals[0], **values)
    return say("any other model could be at most {gap} better in {metric}", **values)


def _regret(leaderboard: Leaderboard) -> str:
    """Rounded up, but not past a perfect score."""
    capped = leaderboard.max_regret != leaderboard.regret
    return _gap(leaderboard, leaderboard.max_regret or 0.0, round if capped else math.ceil)


def _gap(leaderboard: Leaderboard, gap: float, rounded: Callable[[float], int] = round) -> str:
    """To no more places than the scores are shown with."""
    if leaderboard.metric.prices or not leaderboard.metric.bounded:
        return number(gap)
    return f"{rounded(gap * 1000) / 1000:.3f}" if rounded(gap * 1000) else say("under 0.001")
