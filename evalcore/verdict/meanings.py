"""What each metric means, for someone who has not met it."""

from evalcore.formats.result import Result

_ANY = {
    "accuracy": "the share of rows that it gets right",
    "error_rate": "the share of rows that it gets wrong",
    "balanced_accuracy": "the share right, with rare and common classes counted alike",
    "mcc": "its agreement with the truth, from 0 by chance to 1",
    "kappa": "its agreement with the truth, from 0 by chance to 1",
    "log_loss": "a penalty for wrong probabilities, so lower is better",
    "brier": "the squared error of its probabilities, so lower is better",
    "cost": "what its mistakes cost on average",
    "saving": "what it saves on average, over flagging no row",
    "poisson_deviance": "its miss, on a scale that suits counts, so lower is better",
    "gamma_deviance": "its miss relative to the amount, so lower is better",
    "tweedie_deviance": "its miss, on a scale that suits amounts, so lower is better",
    "pinball": "its average miss, with too low and too high priced apart",
    "rmsle": "about its typical miss as a share of the true value",
    "rmse": "its average miss, where big ones count extra",
    "mae": "the size of its average miss",
    "mse": "the average of its squared misses",
    "r2": "the share of the target's variation that it explains",
    "median_absolute_error": "the miss that half of the rows stay within",
    "mape": "its average miss as a share of the true value",
}
# {rows} is "'Yes' rows", or "each class's rows" where there are more classes.
_OF_A_CLASS = {
    "roc_auc": "how well it sorts {rows} from the rest, at best 1",
    "average_precision": "how well it puts {rows} at the top of its list",
    "precision": "how many of its calls of {rows} are right",
    "recall": "the share of {rows} that it catches",
    "f1": "a balance of catching {rows} and avoiding false alarms",
    "f_beta": "a weighted balance of catching {rows} and avoiding false alarms",
    "specificity": "how rarely it mistakes others for {rows}",
    "fpr": "how often it mistakes others for {rows}",
    "npv": "how often it is right when it rules out {rows}",
}


def meaning(result: Result) -> str:
    name, positive = result.metric, result.data.positive
    if name in _ANY:
        return _ANY[name]
    for family, text in _OF_A_CLASS.items():
        variants = ("", "_micro", "_weighted", "_ovr", "_hand_till")
        if name in (family + variant for variant in variants):
            return text.format(rows=f"'{positive}' rows" if positive else "each class's rows")
    higher = result.metric_info[name].higher_is_better
    return f"your own measure, where {'higher' if higher else 'lower'} is better"
