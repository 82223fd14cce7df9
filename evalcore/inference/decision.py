"""What to do about a run, decided once. Every page, the gates and the saved model read it."""

from evalcore.documents.result import Decision, Result, Verdict
from evalcore.inference.appraisal import Appraisal
from evalcore.inference.verdict import FAILING_LATELY, HeldOutRows, in_words, raised
from evalcore.inference.void import void

_WITHHELD = {
    "decision": "unproven",
    "recommended": None,
    "action": None,
    "clear": False,
    "beats_baseline": False,
    "max_regret": None,
}


def decide(appraisal: Appraisal, champion: str | None, doubted: bool = False) -> Verdict:
    """All but its text."""
    action = "keep" if appraisal.choice == champion else "replace"
    return Verdict(
        decision=_decision(appraisal, doubted),
        best=appraisal.best,
        clear=appraisal.clear,
        recommended=appraisal.recommended,
        text="",
        beats_baseline=appraisal.choice in appraisal.against.shown,
        max_regret=appraisal.max_regret,
        corrected=appraisal.corrected,
        champion=champion,
        action=action if appraisal.champion and appraisal.choice else None,
    )


def with_verdict(result: Result, appraisal: Appraisal, held_out: HeldOutRows) -> Result:
    """Decided on the result's own findings and gates, and put in words."""
    doubted = not result.gates_passed or any(f.severity == "serious" for f in result.findings)
    verdict = decide(appraisal, result.verdict.champion, doubted)
    if void(result, appraisal.choice) or raised(result, FAILING_LATELY):
        verdict = verdict.model_copy(update=_WITHHELD)
    text = in_words(result.model_copy(update={"verdict": verdict}), appraisal, held_out)
    return result.model_copy(update={"verdict": verdict.model_copy(update={"text": text})})


def _decision(appraisal: Appraisal, doubted: bool) -> Decision:
    if appraisal.focus is None or appraisal.choosing.values[appraisal.focus] is None:
        return "no_score"
    if appraisal.choice is None:
        return "ship_none" if appraisal.against.useless else "unproven"
    return "ship_with_doubts" if doubted else "ship"
