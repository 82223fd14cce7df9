"""The decision in a few sentences: any alarm, what to ship, how good it is, and what to look at."""

from typing import NamedTuple

from evalcore.core.messages import Message, say, say_counted, verbatim
from evalcore.core.notes import Finding
from evalcore.core.predictions import BASELINE, Predictions
from evalcore.core.wording import listing, number, sentences
from evalcore.formats.changes import GateResult
from evalcore.formats.result import Result
from evalcore.statistics.blocks import BLOCKED_T
from evalcore.statistics.leaderboard import Leaderboard
from evalcore.verdict.advice import advice, guessing
from evalcore.verdict.measured import Measured, without_labels
from evalcore.verdict.void import FAILING_LATELY, WORSE_LATELY, outage, outranked, raised, void

_RESTATING = "no_better_than_baseline"


class Words(NamedTuple):
    text: Message
    cited: tuple[Finding, ...] = ()  # those whose first sentence is in it


def in_words(result: Result, leaderboard: Leaderboard, truths: Predictions) -> Words:
    """`truths` has each held-out row once."""
    if (model := leaderboard.focus) is None:
        return Words(
            say("No model finished, so there is nothing to ship. The errors are listed below.")
        )
    if result.data.rows and result.verdict.decision == "no_score":
        return Words(
            say(
                "No model can be ranked: {metric} is undefined, because {why}.",
                metric=leaderboard.metric.label,
                why=leaderboard.scores[model][result.metric].reason,
            )
        )
    alarms, failed = _alarms(result, leaderboard), _failed_models(result)
    alarmed = bool(alarms.cited) or result.gates_raise_doubt
    body = _body(result, leaderboard, model, truths, alarmed)
    if alarms.text:
        return Words(sentences(alarms.text, body, failed), alarms.cited)
    cited = [f for f in result.findings if f.severity != "info" and f.code != _RESTATING][:1]
    notes = sentences(failed, *(first_sentence(finding.message) for finding in cited))
    look = say("Look first at this: {notes}", notes=notes) if notes else None
    return Words(sentences(body, look), tuple(cited))


def first_sentence(message: Message) -> Message:
    """Of a message that `sentences` made. Any other is taken whole."""
    message = verbatim(message)
    if message.id != sentences().id or not (parts := message.values["parts"]):
        return message
    return first_sentence(parts[0])


def _body(
    result: Result, leaderboard: Leaderboard, model: str, truths: Predictions, alarmed: bool
) -> Message:
    if not result.data.rows:
        return without_labels(result, result.verdict.champion or model)
    measured = Measured(result, leaderboard, model, truths.target)
    if leaderboard.choice is None:
        return _no_choice(result, leaderboard, model, measured)
    if void(result, model) or outranked(result, model):
        return sentences(say("No model is recommended until that is settled."), measured.named())
    if result.choice is None:
        return sentences(say("No model is recommended until that is explained."), measured.named())
    chosen = result.models[model]
    return sentences(
        advice(result, leaderboard, model, alarmed),
        say("It is {blend}.", blend=chosen.estimator) if chosen.members else None,
        truths.target.kind.scoring.plain_sentence(result, model, truths),
        measured.its(),
        measured.how_sure(),
    )


def _no_choice(result: Result, leaderboard: Leaderboard, model: str, measured: Measured) -> Message:
    score = measured.named()
    if leaderboard.rivals and model != leaderboard.champion:
        score = sentences(say("The best is {model}.", model=model), measured.its())
    bar = say("the baseline") if result.method.baseline else say("guessing (the baseline)")
    if result.verdict.decision == "ship_none":
        useless = say("Ship none: no model does usefully better than {baseline}.", baseline=bar)
        return sentences(useless, score)
    tests = leaderboard.reported
    if tests.values[BASELINE] is None:
        why = leaderboard.scores[BASELINE][result.metric].reason
        doubt = say("The baseline has no score: {why}.", why=why)
    elif outdone := leaderboard.against_baseline.outdone.get(model):
        values = {"baseline": outdone[0], "score": number(outdone[1])}
        doubt = say("It must also match {baseline}, which gives {score}.", **values)
    elif alone := [n for n in leaderboard.order if n in leaderboard.against_baseline.only_alone]:
        doubt = say(
            "Alone, {model} would pass, but trying more models raised the bar: among {tried}, "
            "one is likelier to pass by luck. More data would tell.",
            model=alone[0],
            tried=len({model, *leaderboard.rivals} - {*leaderboard.blends}),
        )
    elif tests.beats(model, BASELINE):
        doubt = say("Random guesses could score that too, so it shows nothing.")
    elif (pair := tests.pair(model, BASELINE)).low is None and pair.test == BLOCKED_T:
        doubt = say("That cannot be tested either way: {why}.", why=pair.reason)
    elif pair.low is None and result.verdict.max_regret is None:
        doubt = say("The rows or groups are too few to test that either way.")
    elif (lead := tests.lead(model, BASELINE)) and sum(lead) > 0:
        doubt = say(
            "It did better than {baseline} here, but that may be luck: more data would tell.",
            baseline=guessing(result),
        )
    else:
        doubt = say("That is no better, but too uncertain to call useless: more data would tell.")
    unproven = say("Do not ship yet: no model is shown to beat {baseline}.", baseline=bar)
    return sentences(unproven, score, doubt)


def _alarms(result: Result, leaderboard: Leaderboard) -> Words:
    """An outage comes first, as it explains the rest."""
    model = leaderboard.focus
    silent = outage(result, model) or outage(result, result.verdict.champion)
    voided = void(result, leaderboard.choice)
    lead = say("Do not trust these scores yet.")
    if voided:
        doubt: Finding | None = voided.finding
    elif doubt := raised(result, FAILING_LATELY):
        lead = say("{model} does not hold up in the latest period.", model=model)
    elif doubt := outranked(result, model):
        lead = say("The choice depends on what the models are for.")
    elif not (doubt := result.distrust) and (doubt := raised(result, WORSE_LATELY)):
        lead = say("{model} does worse in the latest period.", model=model)
    text = sentences(
        first_sentence(silent.message) if silent else None,
        _failed_gates(result),
        sentences(lead, first_sentence(doubt.message)) if doubt else None,
    )
    return Words(text, tuple(filter(None, (silent, doubt))))


def _failed_gates(result: Result) -> Message | None:
    def about(gate: GateResult) -> Message:
        if not (info := result.metric_info.get(gate.metric)):
            return say("how far the data has drifted")
        if gate.model is None:
            return say("the {metric} of the models", metric=info.label)
        return say("the {metric} of {model}", metric=info.label, model=gate.model)

    if not (failed := [gate for gate in result.gates if not gate.passed]):
        return None
    return say_counted(
        "The run failed a gate, on {about}.",
        "The run failed {n} gates, on {about}.",
        len(failed),
        about=listing(dict.fromkeys(map(about, failed)), most=2),
    )


def _failed_models(result: Result) -> Message | None:
    if not (failed := [name for name, found in result.models.items() if found.status == "failed"]):
        return None
    return say("{models} failed and could not be compared.", models=listing(failed, most=3))
