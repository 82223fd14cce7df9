"""What the reader decided, changed and left out."""

from collections import defaultdict
from dataclasses import dataclass, field

from evalcore.core.messages import Message, say_counted
from evalcore.core.notes import Finding, Repair, Severity
from evalcore.core.wording import n_cells

_LISTED = 40  # repairs of one kind; the rest are summed, so that a wide table stays readable


@dataclass
class Notes:
    decisions: list[Message] = field(default_factory=list)
    repairs: list[Repair] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    dropped: dict[str, Message] = field(default_factory=dict)

    def decide(self, decision: Message) -> None:
        self.decisions.append(decision)

    def repair(self, code: str, column: str | None, amount: int, message: Message) -> None:
        if amount:
            self.repairs.append(Repair(code, column, int(amount), message))

    def warn(
        self,
        code: str,
        column: str,
        message: Message,
        remedy: Message,
        severity: Severity = "warning",
    ) -> None:
        self.findings.append(Finding(code, severity, (column,), message, remedy))

    def add(self, other: "Notes") -> None:
        self.decisions += other.decisions
        self.repairs += other.repairs
        self.findings += other.findings
        self.dropped |= other.dropped

    def summed_repairs(self) -> tuple[Repair, ...]:
        by_code = defaultdict(list)
        for repair in self.repairs:
            by_code[repair.code].append(repair)
        repairs = []
        for code, alike in by_code.items():
            repairs += alike[:_LISTED]
            if rest := alike[_LISTED:]:
                total = sum(repair.count for repair in rest)
                message = say_counted(
                    "Likewise {cells} in {n:,} more column.",
                    "Likewise {cells} in {n:,} more columns.",
                    len(rest),
                    cells=n_cells(total),
                )
                repairs.append(Repair(code, None, total, message))
        return tuple(repairs)


def excerpt(text: str, most: int = 40) -> str:
    """A cell or a line, short and on one line, for quoting in a message."""
    text = "".join(c if c.isprintable() else " " for c in text[: most + 1])
    return text if len(text) <= most else text[:most] + "..."
