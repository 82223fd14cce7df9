"""The decision in three or four sentences: what to ship, how good, how sure, what to look at."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from evalcore.core.notes import Finding
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import listing, number, percent
from evalcore.formats.result import Result
from evalcore.statistics.leaderboard import Leaderboard
from evalcore.statistics.pairwise import ALPHA
from evalcore.verdict.meanings import meaning
from evalcore.verdict.void import void

_RESTATING = "no_better_than_baseline"
FAILING_LATELY, WORSE_LATELY = "failing_lately", "worse_lately"


@dataclass(frozen=True)
class HeldOutRows:
    """Each counted once, however often it was held out."""

    total: int
    positive: int


def in_words(result: Result, leaderboard: Leaderboard, held_out: HeldOutRows) -> str:
    findings = [f for f in result.findings if f.severity != "info" and f.code != _RESTATING]
    model, decision, distrust = leaderboard.focus, result.verdict.decision, result.distrust
    alarms = _failed_gates(result)
    if model is None:
        return "No model finished, so there is nothing to ship. The errors are listed below."
    if not result.data.rows:
        sentences = _without_labels(result, result.verdict.champion or model)
    elif decision == "no_score":
        reason = leaderboard.scores[model][result.metric].reason
        return f"No model can be ranked: {leaderboard.metric.label} is undefined, because {reason}."
    elif leaderboard.choice is None:
        sentences = _no_choice(result, leaderboard, model)
    elif voided := void(result, model):
        distrust = voided.finding
        sentences = [
            "No model is recommended until that is settled.",
            f"As it stands, for {model} the {_score(result, model)}.",
        ]
    elif failing := raised(result, FAILING_LATELY):
        distrust = failing
        sentences = [
            "No model is recommended until that is explained.",
            f"Over all periods, for {model} the {_score(result, model)}.",
        ]
    else:
        advice = _advice(result, leaderboard, model)
        sentences = [
            f"If that is harmless, {advice}." if distrust or alarms else f"{_capital(advice)}.",
            _in_rows(result, model, held_out),
            f"Its {_score(result, model)}{_how_sure(result, leaderboard, model)}.",
        ]
    failed = [name for name, found in result.models.items() if found.status == "failed"]
    notes = [f"{listing(failed, most=3)} failed and could not be compared"] if failed else []
    alarms += [f"do not trust these scores yet: {_gist(distrust, result)}"] if distrust else []
    if alarms:
        sentences.insert(0, f"{_capital('; and '.join(alarms))}.")
        sentences[-1] = "; ".join([sentences[-1].removesuffix("."), *notes]) + "."
    elif notes := notes + [_gist(finding, result) for finding in findings[:1]]:
        sentences.append(f"Look first at this: {'; and '.join(notes)}.")
    return " ".join(filter(None, sentences))


def raised(result: Result, code: str) -> Finding | None:
    return next((finding for finding in result.findings if finding.code == code), None)


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _guessing(result: Result) -> str:
    return "the baseline" if result.method.baseline else "guessing"


def _failed_gates(result: Result) -> list[str]:
    if not (failed := [gate for gate in result.gates if not gate.passed]):
        return []
    about = dict.fromkeys(
        f"the {result.metric_info[gate.metric].label} of {gate.model or 'the models'}"
        if gate.metric in result.metric_info
        else "how far the data has drifted"
        for gate in failed
    )
    gates = "a gate" if len(failed) == 1 else f"{len(failed)} gates"
    return [f"the run failed {gates}, on {listing(about, most=2)}"]


def _advice(result: Result, leaderboard: Leaderboard, model: str) -> str:
    champion, tests, label = leaderboard.champion, leaderboard.reported, leaderboard.metric.label
    if not champion:
        return f"choose {model}: {_why(result, leaderboard, model)}"
    if model != champion:
        ends = tests.lead(model, champion)
        if not ends or ends[0] <= 0:
            bar = _guessing(result)
            return f"replace {champion} with {model}: only {model} is shown to beat {bar}"
        gain, low, high = (
            _gap(leaderboard, g or 0, round) for g in (tests.gain(model, champion), *ends)
        )
        return (
            f"replace {champion} with {model}: it is clearly better, by {gain} in {label} "
            f"(between {low} and {high})"
        )
    if not leaderboard.rivals or (leaderboard.clear and model == leaderboard.best):
        return f"keep {model}: {_why(result, leaderboard, model)}"
    if leaderboard.max_regret is None:
        return f"keep {model}: the rows or groups are too few to show that another model is better"
    rival = leaderboard.rivals[0]
    why = f"{rival} scores better, but" if (tests.gain(rival, model) or 0) > 0 else rival
    bound = _gap(leaderboard, leaderboard.max_regret, math.ceil)
    enough = " by enough" if tests.beats(rival, model, adjusted=False) else ""
    return (
        f"keep {model}: {why} is not shown to beat it{enough}, and "
        f"keeping it costs at most {bound} in {label}"
    )


def _without_labels(result: Result, model: str) -> list[str]:
    sentences = [f"No row has a '{result.data.target}' yet, so no score is measured."]
    latest = result.periods[-1]
    if (score := latest.estimated.get(model, {}).get(result.metric)) and score.value is not None:
        when = f" for {latest.period}" if result.periods[1:] else ""
        sentences.append(
            f"From its own probabilities, the {result.metric_info[result.metric].label} of {model} "
            f"is estimated at {number(score.value)}{when}; an estimate cannot see a change in how "
            "the target depends on the features."
        )
    elif score:
        sentences.append(f"No estimate for {model} is given: {score.reason}.")
    if result.drift:
        most = result.drift[0]
        sentences.append(f"The largest drift is in '{most.column}', where {most.message}.")
    return sentences


def _why(result: Result, leaderboard: Leaderboard, model: str) -> str:
    tests, rivals, label = leaderboard.reported, leaderboard.rivals, leaderboard.metric.label
    if not rivals:
        confirmed = model in leaderboard.against.shown
        return f"it beats {_guessing(result)}" + ("" if confirmed else " on the validation rows")
    regret, whom = leaderboard.max_regret, rivals[0] if len(rivals) == 1 else "any other model"
    bound = (
        f"{whom} could be at most {_gap(leaderboard, regret or 0.0, math.ceil)} better in {label}"
    )
    if ahead := [name for name in rivals if tests.beats(name, model, adjusted=False)]:
        if tests is not leaderboard.choosing:
            return f"it led on the validation rows, though {ahead[0]} does better on the test rows"
        if leaderboard.complexity[model] < leaderboard.complexity[ahead[0]]:
            return f"it is simpler, and the lead of {ahead[0]} is real but tiny: {bound}"
    pairs = {name: tests.pair(model, name) for name in rivals}
    if leaderboard.clear and model == leaderboard.best:
        runner_up = min(rivals, key=lambda name: abs(pairs[name].difference or 0))
        gap = abs(pairs[runner_up].difference or 0)
        if gap < leaderboard.margin:
            tiny = _gap(leaderboard, gap, round)
            return f"its lead over {runner_up} is real but tiny, at {tiny} in {label}"
        return f"it is clearly better than {listing(rivals, most=3)}"
    if regret is None:
        return "it scores best, though the rows or groups are too few to compare the models"
    leader = next(name for name in leaderboard.order if name != BASELINE)
    equals = [name for name in rivals if (pairs[name].p_negligible or 0) >= 1 - ALPHA]
    if model == leader:
        why = "it scores best" if tests is leaderboard.choosing else "it won the validation round"
    elif leader in leaderboard.against.shown:
        why = f"it is simpler than {leader}"
    else:
        why = f"unlike {leader} it is shown to beat {_guessing(result)}"
    if equals and (model == leader or leader in equals):
        why = "it scores best" if model == leader else "it is the simpler"
        why = f"it and {listing(equals, most=3)} are as good as each other, {why}"
    if not regret:
        return f"{why}, and no other model is likely to prove better"
    close = why == "it scores best"
    return f"{why}, though not clearly, so {bound}" if close else f"{why}, and {bound}"


def _gap(leaderboard: Leaderboard, gap: float, rounded: Callable[[float], int]) -> str:
    """To no more places than the scores are shown with."""
    if leaderboard.metric.prices or not leaderboard.metric.bounded:
        return number(gap)
    return f"{rounded(gap * 1000) / 1000:.3f}" if rounded(gap * 1000) else "under 0.001"


def _in_rows(result: Result, model: str, held_out: HeldOutRows) -> str:
    def value(metric: str, of: str = model) -> float | None:
        score = result.models[of].metrics.get(metric)
        return score.value if score else None

    data, recall, fpr = result.data, value("recall"), value("fpr")
    accuracy, miss = value("accuracy"), value("median_absolute_error")
    opening = f"In testing, weighted by '{data.weight}'," if data.weight else "In testing"

    def some(share: float, rows: int) -> str:
        return f"{percent(share)} of the" if data.weight else f"{share * rows:,.0f} of the {rows:,}"

    if data.positive and recall is not None and fpr is not None:
        return (
            f"{opening} it caught {some(recall, held_out.positive)} '{data.positive}' rows, and "
            f"wrongly flagged {some(fpr, held_out.total - held_out.positive)} others"
            f"{_acting_on_it(result, model)}."
        )
    if accuracy is not None:
        return f"{opening} it got {some(accuracy, held_out.total)} rows right."
    if miss is not None:
        half = f"half of its predictions of '{data.target}'"
        return f"{opening.removesuffix(',')}, {half} missed by {number(miss)} or less."
    return ""


def _acting_on_it(result: Result, model: str) -> str:
    own, words = result.models[model], ""
    if (saving := own.metrics.get("saving")) and saving.value is not None:
        gain = "saves" if saving.value >= 0 else "loses"
        words = f", which {gain} {number(abs(saving.value))} a row against flagging none"
    if own.threshold not in (None, 0, 0.5):
        words += f"; flag a row from a score of {number(own.threshold)}"
    return words


def _score(result: Result, model: str) -> str:
    value, chance = (result.models[m].metrics[result.metric].value for m in (model, BASELINE))
    against = (
        ""
        if chance is None
        else f", where {result.method.baseline or 'guessing'} gives {number(chance)}"
    )
    label = result.metric_info[result.metric].label
    settings = [other.setting for other in result.alternatives]
    on = " on new subjects" if {"group": "none"} in settings else ""
    on = " on later rows" if {"time": "none"} in settings else on
    return f"{label} ({meaning(result)}) is {number(value)}{on}{against}"


def _how_sure(result: Result, leaderboard: Leaderboard, model: str) -> str:
    score = result.models[model].metrics[result.metric]
    if raised(result, WORSE_LATELY):
        return "; that is the average of all periods, so do not expect it of the next"
    if score.next_low is not None:
        return (
            f"; that is the average so far, and the next period's should lie between "
            f"{number(score.next_low)} and {number(score.next_high)}"
        )
    if score.low is None:
        return "; how sure its score is cannot be measured here"
    between = (
        f"; on new data, expect this score between {number(score.low)} and {number(score.high)}"
    )
    corrected, value = leaderboard.corrected, score.value or 0.0
    chance = leaderboard.reported.values[BASELINE]
    if chance is not None and score.low <= chance <= (score.high or 0.0):
        return f"{between}, a range that more rows or splits would narrow"
    if model == leaderboard.best and corrected and abs(corrected - value) > leaderboard.margin / 2:
        return f"{between}, and nearer {number(corrected)} since it was picked as the best"
    return between


def _no_choice(result: Result, leaderboard: Leaderboard, model: str) -> list[str]:
    leads = leaderboard.rivals and model != leaderboard.champion
    closest = f"The best is {model}: its" if leads else f"For {model}, the"
    measured = f"{closest} {_score(result, model)}."
    bar = "the baseline" if result.method.baseline else "guessing (the baseline)"
    if result.verdict.decision == "ship_none":
        return [f"Ship none: no model does usefully better than {bar}.", measured]
    opening = f"Do not ship yet: no model is shown to beat {bar}."
    if leaderboard.reported.beats(model, BASELINE):
        return [opening, measured, "Random guesses could score that too, so it shows nothing."]
    if leaderboard.reported.pair(model, BASELINE).low is None and result.verdict.max_regret is None:
        return [opening, measured, "The rows or groups are too few to test that either way."]
    doubt = "That is no better, but too uncertain to call useless"
    if (lead := leaderboard.reported.lead(model, BASELINE)) and sum(lead) > 0:
        doubt = f"It did better than {_guessing(result)} here, but that may be luck"
    return [opening, measured, f"{doubt}: more data would tell."]


def _gist(finding: Finding, result: Result) -> str:
    """The first sentence of its evidence, as a clause."""
    sentence = re.split(r"(?<=[^.]\.) (?=[A-Z])", finding.message)[0].removesuffix(".")
    is_name = sentence.startswith(tuple(f"{name} " for name in result.models))
    return sentence if is_name else sentence[0].lower() + sentence[1:]
