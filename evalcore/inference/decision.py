"""What to do about a run, decided once. Every page, the gates and the saved model read it."""

from evalcore.documents.result import Decision, Result, Verdict
from evalcore.inference.appraisal import Appraisal
from evalcore.inference.verdict import HeldOutRows, in_words
from evalcore.records import Finding


def decide(appraisal: Appraisal, findings: list[Finding]) -> Verdict:
    """All but its text."""
    return Verdict(
        decision=_decision(appraisal, findings),
        best=appraisal.best,
        clear=appraisal.clear,
        recommended=appraisal.recommended,
        text="",
        beats_baseline=appraisal.choice in appraisal.against.shown,
        max_regret=appraisal.max_regret,
        corrected=appraisal.corrected,
    )


def with_verdict(result: Result, appraisal: Appraisal, held_out: HeldOutRows) -> Result:
    """Decided on the result's own findings, and put in words."""
    result = result.model_copy(update={"verdict": decide(appraisal, result.findings)})
    verdict = result.verdict.model_copy(update={"text": in_words(result, appraisal, held_out)})
    return result.model_copy(update={"verdict": verdict})


def _decision(appraisal: Appraisal, findings: list[Finding]) -> Decision:
    if appraisal.focus is None or appraisal.choosing.values[appraisal.focus] is None:
        return "no_score"
    if appraisal.choice is None:
        return "ship_none" if appraisal.against.useless else "unproven"
    return "ship_with_doubts" if any(f.severity == "serious" for f in findings) else "ship"
