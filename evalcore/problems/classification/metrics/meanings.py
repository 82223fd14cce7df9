"""What the metrics that look at one class at a time mean, for someone who has not met them."""

from evalcore.core.messages import Message, say
from evalcore.core.target import Target

MACRO = say("macro")


def of_a_class(metric: str, target: Target) -> Message:
    rows = say("each class's rows")
    if target.positive is not None:
        rows = say("'{label}' rows", label=target.classes[target.positive])
    return {
        "roc_auc": say("how well it sorts {rows} from the rest, at best 1", rows=rows),
        "average_precision": say("how well it puts {rows} at the top of its list", rows=rows),
        "precision": say("how many of its calls of {rows} are right", rows=rows),
        "recall": say("the share of {rows} that it catches", rows=rows),
        "f1": say("a balance of catching {rows} and avoiding false alarms", rows=rows),
        "f_beta": say("a weighted balance of catching {rows} and avoiding false alarms", rows=rows),
        "specificity": say("how rarely it mistakes others for {rows}", rows=rows),
        "fpr": say("how often it mistakes others for {rows}", rows=rows),
        "npv": say("how often it is right when it rules out {rows}", rows=rows),
    }[metric]
