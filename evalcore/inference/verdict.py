"""The decision in three or four sentences: what to ship, how good, how sure, what to look at."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from evalcore.documents.result import Result
from evalcore.inference.appraisal import Appraisal
from evalcore.inference.meanings import meaning
from evalcore.inference.standing import ALPHA
from evalcore.inference.void import void
from evalcore.records import BASELINE, Finding
from evalcore.wording import listing, number, percent

_RESTATING = "no_better_than_baseline"
FAILING_LATELY, WORSE_LATELY = "failing_lately", "worse_lately"


@dataclass(frozen=True)
class HeldOutRows:
    """Each counted once, however often it was held out."""

    total: int
    positive: int


def in_words(result: Result, appraisal: Appraisal, held_out: HeldOutRows) -> str:
    findings = [f for f in result.findings if f.severity != "info" and f.code != _RESTATING]
    model, decision, distrust = appraisal.focus, result.verdict.decision, result.distrust
    alarms = _failed_gates(result)
    if model is None:
        return "No model finished, so there is nothing to ship. The errors are listed below."
    if not result.data.rows:
        sentences = _without_labels(result, result.verdict.champion or model)
    elif decision == "no_score":
        reason = appraisal.scores[model][result.metric].reason
        return f"No model can be ranked: {appraisal.metric.label} is undefined, because {reason}."
    elif appraisal.choice is None:
        sentences = _no_choice(result, appraisal, model)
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
        advice = _advice(result, appraisal, model)
        sentences = [
            f"If that is harmless, {advice}." if distrust or alarms else f"{_capital(advice)}.",
            _in_rows(result, model, held_out),
            f"Its {_score(result, model)}{_how_sure(result, appraisal, model)}.",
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


def _advice(result: Result, appraisal: Appraisal, model: str) -> str:
    champion, standing, label = appraisal.champion, appraisal.reported, appraisal.metric.label
    if not champion:
        return f"choose {model}: {_why(result, appraisal, model)}"
    if model != champion:
        ends = standing.lead(model, champion)
        if not ends or ends[0] <= 0:
            bar = _guessing(result)
            return f"replace {champion} with {model}: only {model} is shown to beat {bar}"
        gain, low, high = (
            _gap(appraisal, g or 0, round) for g in (standing.gain(model, champion), *ends)
        )
        return (
            f"replace {champion} with {model}: it is clearly better, by {gain} in {label} "
            f"(between {low} and {high})"
        )
    if not appraisal.rivals or (appraisal.clear and model == appraisal.best):
        return f"keep {model}: {_why(result, appraisal, model)}"
    if appraisal.max_regret is None:
        return f"keep {model}: the rows or groups are too few to show that another model is better"
    rival = appraisal.rivals[0]
    why = f"{rival} scores better, but" if (standing.gain(rival, model) or 0) > 0 else rival
    bound = _gap(appraisal, appraisal.max_regret, math.ceil)
    enough = " by enough" if standing.beats(rival, model, adjusted=False) else ""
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


def _why(result: Result, appraisal: Appraisal, model: str) -> str:
    standing, rivals, label = appraisal.reported, appraisal.rivals, appraisal.metric.label
    if not rivals:
        confirmed = model in appraisal.against.shown
        return f"it beats {_guessing(result)}" + ("" if confirmed else " on the validation rows")
    regret, whom = appraisal.max_regret, rivals[0] if len(rivals) == 1 else "any other model"
    bound = f"{whom} could be at most {_gap(appraisal, regret or 0.0, math.ceil)} better in {label}"
    if ahead := [name for name in rivals if standing.beats(name, model, adjusted=False)]:
        if standing is not appraisal.choosing:
            return f"it led on the validation rows, though {ahead[0]} does better on the test rows"
        if appraisal.complexity[model] < appraisal.complexity[ahead[0]]:
            return f"it is simpler, and the lead of {ahead[0]} is real but tiny: {bound}"
    pairs = {name: standing.pair(model, name) for name in rivals}
    if appraisal.clear and model == appraisal.best:
        runner_up = min(rivals, key=lambda name: abs(pairs[name].difference or 0))
        gap = abs(pairs[runner_up].difference or 0)
        if gap < appraisal.margin:
            tiny = _gap(appraisal, gap, round)
            return f"its lead over {runner_up} is real but tiny, at {tiny} in {label}"
        return f"it is clearly better than {listing(rivals, most=3)}"
    if regret is None:
        return "it scores best, though the rows or groups are too few to compare the models"
    leader = next(name for name in appraisal.order if name != BASELINE)
    equals = [name for name in rivals if (pairs[name].p_negligible or 0) >= 1 - ALPHA]
    if model == leader:
        why = "it scores best" if standing is appraisal.choosing else "it won the validation round"
    elif leader in appraisal.against.shown:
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


def _gap(appraisal: Appraisal, gap: float, rounded: Callable[[float], int]) -> str:
    """To no more places than the scores are shown with."""
    if appraisal.metric.prices or not appraisal.metric.bounded:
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


def _how_sure(result: Result, appraisal: Appraisal, model: str) -> str:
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
    corrected, value = appraisal.corrected, score.value or 0.0
    chance = appraisal.reported.values[BASELINE]
    if chance is not None and score.low <= chance <= (score.high or 0.0):
        return f"{between}, a range that more rows or splits would narrow"
    if model == appraisal.best and corrected and abs(corrected - value) > appraisal.margin / 2:
        return f"{between}, and nearer {number(corrected)} since it was picked as the best"
    return between


def _no_choice(result: Result, appraisal: Appraisal, model: str) -> list[str]:
    leads = appraisal.rivals and model != appraisal.champion
    closest = f"The best is {model}: its" if leads else f"For {model}, the"
    measured = f"{closest} {_score(result, model)}."
    bar = "the baseline" if result.method.baseline else "guessing (the baseline)"
    if result.verdict.decision == "ship_none":
        return [f"Ship none: no model does usefully better than {bar}.", measured]
    opening = f"Do not ship yet: no model is shown to beat {bar}."
    if appraisal.reported.beats(model, BASELINE):
        return [opening, measured, "Random guesses could score that too, so it shows nothing."]
    if appraisal.reported.pair(model, BASELINE).low is None and result.verdict.max_regret is None:
        return [opening, measured, "The rows or groups are too few to test that either way."]
    doubt = "That is no better, but too uncertain to call useless"
    if (lead := appraisal.reported.lead(model, BASELINE)) and sum(lead) > 0:
        doubt = f"It did better than {_guessing(result)} here, but that may be luck"
    return [opening, measured, f"{doubt}: more data would tell."]


def _gist(finding: Finding, result: Result) -> str:
    """The first sentence of its evidence, as a clause."""
    sentence = re.split(r"(?<=[^.]\.) (?=[A-Z])", finding.message)[0].removesuffix(".")
    is_name = sentence.startswith(tuple(f"{name} " for name in result.models))
    return sentence if is_name else sentence[0].lower() + sentence[1:]
