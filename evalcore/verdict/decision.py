"""What to do about a run, decided once. Every page, the gates and the saved model read it."""

from evalcore.formats.result import Decision, Result, Verdict
from evalcore.statistics.leaderboard import Leaderboard
from evalcore.verdict.text import FAILING_LATELY, HeldOutRows, in_words, raised
from evalcore.verdict.void import void

_WITHHELD = {
    "decision": "unproven",
    "recommended": None,
    "action": None,
    "clear": False,
    "beats_baseline": False,
    "max_regret": None,
}


def decide(leaderboard: Leaderboard, champion: str | None, doubted: bool = False) -> Verdict:
    """All but its text."""
    action = "keep" if leaderboard.choice == champion else "replace"
    return Verdict(
        decision=_decision(leaderboard, doubted),
        best=leaderboard.best,
        clear=leaderboard.clear,
        recommended=leaderboard.recommended,
        text="",
        beats_baseline=leaderboard.choice in leaderboard.against.shown,
        max_regret=leaderboard.max_regret,
        corrected=leaderboard.corrected,
        champion=champion,
        action=action if leaderboard.champion and leaderboard.choice else None,
    )


def with_verdict(result: Result, leaderboard: Leaderboard, held_out: HeldOutRows) -> Result:
    """Decided on the result's own findings and gates, and put in words."""
    doubted = not result.gates_passed or any(f.severity == "serious" for f in result.findings)
    verdict = decide(leaderboard, result.verdict.champion, doubted)
    if void(result, leaderboard.choice) or raised(result, FAILING_LATELY):
        verdict = verdict.model_copy(update=_WITHHELD)
    text = in_words(result.model_copy(update={"verdict": verdict}), leaderboard, held_out)
    return result.model_copy(update={"verdict": verdict.model_copy(update={"text": text})})


def _decision(leaderboard: Leaderboard, doubted: bool) -> Decision:
    if leaderboard.focus is None or leaderboard.choosing.values[leaderboard.focus] is None:
        return "no_score"
    if leaderboard.choice is None:
        return "ship_none" if leaderboard.against.useless else "unproven"
    return "ship_with_doubts" if doubted else "ship"
