"""The words for codes that documents store. Code compares the code, and shows its Message."""

from evalcore.core.messages import Message, say, say_counted

SEVERITIES = {"serious": say("Serious"), "warning": say("Warning"), "info": say("Note")}
FITS = {"underfit": say("underfit"), "good": say("good"), "overfit": say("overfit")}
# Of a model's status, a gate, and a run that gave no report.
OUTCOMES = {
    "passed": say("passed"),
    "unchecked": say("not checked"),
    "failed": say("failed"),
    "refused": say("refused"),
    "crashed": say("crashed"),
}
COLUMN_TYPES = {
    "numeric": say("numeric"),
    "categorical": say("categorical"),
    "datetime": say("datetime"),
    "text": say("text"),
    "sparse": say("sparse matrix"),
}
SPLIT_PARTS = {"validation": say("validation"), "test": say("test")}
INGREDIENTS = {
    "data": say("data"),
    "spec": say("spec"),
    "libraries": say("libraries"),
    "model": say("model"),
    "code": say("code"),
    "split": say("split"),
}
PAIR_TESTS = {
    "blocked_t": say("a paired t test over origins, which allows for their overlap"),
    "corrected_t": say("Nadeau and Bengio's corrected t"),
    "delong": say("DeLong's"),
    "jackknife": say("the infinitesimal jackknife"),
    "mcnemar": say("McNemar's"),
    "paired_bootstrap": say("a paired bootstrap"),
    "paired_t": say("a paired t test over groups"),
}


def n_features_of(column_type: str, n: int) -> Message:
    return {
        "numeric": say_counted("{n:,} numeric feature", "{n:,} numeric features", n),
        "categorical": say_counted("{n:,} categorical feature", "{n:,} categorical features", n),
        "datetime": say_counted("{n:,} datetime feature", "{n:,} datetime features", n),
        "text": say_counted("{n:,} text feature", "{n:,} text features", n),
        "sparse": say_counted("{n:,} sparse matrix", "{n:,} sparse matrices", n),
    }[column_type]
