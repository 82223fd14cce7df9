"""The decision, in plain words."""

from collections.abc import Sequence

from evalcore.documents.result import Verdict
from evalcore.inference.appraisal import Appraisal
from evalcore.inference.standing import GUESS_PROOF
from evalcore.records import BASELINE, Finding
from evalcore.wording import listing, number, span


def write_verdict(
    appraisal: Appraisal, findings: Sequence[Finding], failed: Sequence[str]
) -> Verdict:
    sentences = _decision(appraisal)
    doubts = [
        f for f in findings if f.severity == "serious" and f.code != "no_better_than_baseline"
    ]
    if doubts:
        codes = listing(dict.fromkeys(finding.code for finding in doubts))
        warning = f"Do not trust these scores yet ({codes}). {doubts[0].message}"
        if appraisal.beat_baseline:
            sentences = [f"{warning} Taken at face value,", *sentences]
        else:
            sentences.append(warning)
    if failed:
        sentences.append(
            f"{listing(failed)} failed, and {'was' if len(failed) == 1 else 'were'} not compared."
        )
    return Verdict(
        best=appraisal.best,
        clear=appraisal.clear,
        recommended=appraisal.recommended,
        text=" ".join(sentences),
        beats_baseline=bool(appraisal.beat_baseline),
        corrected=appraisal.corrected,
    )


def _decision(appraisal: Appraisal) -> list[str]:
    metric, best = appraisal.metric, appraisal.best
    models = [name for name in appraisal.order if name != BASELINE]
    if not models:
        return ["No model finished, so nothing beats the baseline."]
    if best is None or appraisal.choosing.values[models[0]] is None:
        reason = appraisal.scores[models[0]][metric.name].reason
        return [f"No model can be ranked: {metric.label} is undefined, because {reason}."]
    if not appraisal.beat_baseline:
        return _nothing_works(appraisal, models[0])
    lead = f"{best} leads on {metric.label} ({_score(appraisal, best)})"
    if appraisal.reported is not appraisal.choosing:
        score = appraisal.scores[best][metric.name]
        lead = (
            f"{best} led on validation. On the untouched test rows it has {metric.label} "
            f"{number(score.value)} ({span(score.low, score.high)})"
        )
    sentences = [_against_rivals(appraisal, lead, best), _advice(appraisal, best)]
    value = appraisal.reported.values[best]
    if appraisal.corrected is not None and number(appraisal.corrected) != number(value):
        sentences.append(
            f"Allowing for its being the best of {len(models)}, expect about "
            f"{number(appraisal.corrected)} from {best}."
        )
    return sentences


def _nothing_works(appraisal: Appraisal, leader: str) -> list[str]:
    baseline = appraisal.reported.values.get(BASELINE)
    against = f", against {number(baseline)}" if baseline is not None else ""
    if baseline is not None and appraisal.reported.beats(leader, BASELINE):
        against += ", but random guesses can do that too"
    closest = f"{appraisal.metric.label} ({_score(appraisal, leader)}){against}"
    return [
        "No model beats the baseline by more than chance allows.",
        f"{leader} comes closest on {closest}.",
        "Ship none of them yet: more rows or better features come first.",
    ]


def _against_rivals(appraisal: Appraisal, lead: str, best: str) -> str:
    standing = appraisal.reported
    others = [name for name in appraisal.order if name != best]
    if appraisal.clear:
        whom = "every other model; next is " if len(others) > 1 else "the "
        return f"{lead}, and clearly beats {whom}{others[0]} ({_gap(appraisal, best, others[0])})."
    if ahead := [name for name in others if standing.beats(name, best)]:
        return f"{lead}, but there {ahead[0]} does better ({_gap(appraisal, best, ahead[0])})."
    level = [
        name
        for name in others
        if not (best in appraisal.beat_baseline if name == BASELINE else standing.beats(best, name))
    ]
    rival = appraisal.recommended if appraisal.recommended in level else level[0]
    gap = _gap(appraisal, best, str(rival))
    if standing.pair(best, str(rival)).p_value is None:
        return f"{lead}, but it cannot be compared with {rival} ({gap})."
    if standing.beats(best, str(rival), adjusted=False):
        return (
            f"{lead}. Its lead over {rival} ({gap}) is not certain, given how many pairs were "
            "compared."
        )
    rest = [name for name in level if name != rival]
    also = f" or from {listing(rest, most=3, last='or')}" if rest else ""
    return f"{lead}, but the data cannot tell it from {rival} ({gap}){also}."


def _advice(appraisal: Appraisal, best: str) -> str:
    choice = appraisal.recommended
    if appraisal.reported is not appraisal.choosing:
        beaten = any(appraisal.reported.beats(name, best) for name in appraisal.order)
        if beaten or best not in appraisal.beat_baseline:
            return "The test rows do not bear validation out: settle it with kfold, or more rows."
        return f"Choose {best}."
    if choice == best:
        why = "none is simpler" if appraisal.simplest else "the simpler models trail too far"
        return f"Choose {best}." if appraisal.clear else f"Choose {best}: it leads, and {why}."
    if appraisal.choosing.beats(best, str(choice), adjusted=False):
        return f"Choose {choice}: it is simpler, and behind by less than your margin."
    return f"Choose {choice}: it is simpler."


def _score(appraisal: Appraisal, model: str) -> str:
    score = appraisal.scores[model][appraisal.metric.name]
    return f"{number(score.value)}, {span(score.low, score.high)}"


def _gap(appraisal: Appraisal, a: str, b: str) -> str:
    pair = appraisal.reported.pair(a, b)
    if pair.difference is None or pair.low is None or pair.high is None:
        met = pair.difference is None and b == BASELINE and a in appraisal.beat_baseline
        return f"on {GUESS_PROOF.label}" if met else str(pair.reason)
    sign = 1 if pair.a == a else -1
    low, high = sorted((sign * pair.low, sign * pair.high))
    return f"{number(sign * pair.difference, signed=True)}, {span(low, high, signed=True)}"
