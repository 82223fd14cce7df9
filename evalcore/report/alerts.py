"""The red boxes under the verdict. Each reason, and each piece of advice, is given once."""

from evalcore.core.messages import Message, say, say_counted
from evalcore.core.wording import sentences
from evalcore.formats.result import Result
from evalcore.report.plain import failed_gates
from evalcore.verdict.text import first_sentence
from evalcore.verdict.void import void

Alert = tuple[Message, Message]  # its first words, in bold, and the rest


def of_findings(result: Result) -> list[Alert]:
    voids = (void(result, gate.model) for gate in result.gates if not gate.passed)
    advised = [voided.finding for voided in voids if voided]  # by the gate's own message
    cited = [found for at, found in enumerate(result.findings) if at in result.verdict.cited]
    alerts = []
    for found in (found for found in result.findings if found.severity == "serious"):
        told = found in cited and first_sentence(found.message) == found.message
        if not (told or found.code == "no_better_than_baseline"):  # which is the verdict itself
            alerts.append((say("Serious."), sentences(found.message, found.remedy)))
        elif found not in advised:
            alerts.append((say("What to do."), found.remedy))
    return alerts


def of_gates(result: Result) -> list[Alert]:
    return [
        (say_counted("Gate failed.", "{n:,} gates failed.", n), why)
        for why, n in failed_gates(result).items()
    ]
