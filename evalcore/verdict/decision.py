"""What to do about a run. The refit, the gates and every page read it."""

from typing import Literal

from evalcore.core.messages import verbatim
from evalcore.core.predictions import Predictions
from evalcore.formats.result import Decision, Result, Verdict
from evalcore.statistics.leaderboard import Leaderboard
from evalcore.verdict.text import in_words
from evalcore.verdict.void import FAILING_LATELY, outage, outranked, raised, void

_WITHHELD = {
    "decision": "unproven",
    "recommended": None,
    "action": None,
    "clear": False,
    "beats_baseline": False,
    "second_test": None,
    "max_regret": None,
}


def decide(leaderboard: Leaderboard, champion: str | None) -> Verdict:
    """What the scores call for. It has no words until the `final_verdict`."""
    action: Literal["keep", "replace"] = "keep" if leaderboard.choice == champion else "replace"
    return Verdict(
        decision=_decision(leaderboard),
        best=leaderboard.best,
        clear=leaderboard.clear,
        recommended=leaderboard.recommended,
        text=verbatim(""),
        beats_baseline=leaderboard.choice in leaderboard.against_baseline.shown,
        second_test=leaderboard.against_baseline.second_test.get(leaderboard.choice or ""),
        max_regret=leaderboard.max_regret,
        corrected=leaderboard.corrected,
        champion=champion,
        action=action if leaderboard.champion and leaderboard.choice else None,
    )


def unless_vetoed(result: Result) -> Result:
    """No model is recommended on a score that a finding shows not to hold for the next rows."""
    if (
        void(result, result.choice)
        or outage(result, result.choice)
        or outranked(result, result.choice)
        or raised(result, FAILING_LATELY)
    ):
        return result.model_copy(update={"verdict": result.verdict.model_copy(update=_WITHHELD)})
    return result


def final_verdict(result: Result, leaderboard: Leaderboard, truths: Predictions) -> Verdict:
    """With any doubts, and in words. Neither the refit nor a gate changes which model is chosen."""
    doubted = result.gates_raise_doubt or any(f.severity == "serious" for f in result.findings)
    decision = result.verdict.decision
    if result.choice:
        decision = "ship_with_doubts" if doubted else "ship"
    text, cited = in_words(result, leaderboard, truths)
    places = [at for at, finding in enumerate(result.findings) if finding in cited]
    return result.verdict.model_copy(update={"decision": decision, "text": text, "cited": places})


def _decision(leaderboard: Leaderboard) -> Decision:
    if leaderboard.focus is None or leaderboard.choosing.values[leaderboard.focus] is None:
        return "no_score"
    if leaderboard.choice is None:
        return "ship_none" if leaderboard.against_baseline.useless else "unproven"
    return "ship"
