"""`--help` is one screen, with what a first run needs. `--help TOPIC` gives the rest."""

import inspect
import re
from collections.abc import Iterable
from itertools import pairwise

import click

from evalcore.core.errors import suggest
from evalcore.core.seam.declaring import NOT_FOR_ALL, declared_keys, keys_of
from evalcore.core.seam.problem import Problem
from evalcore.core.seam.registry import PROBLEMS
from evalcore.resampling.options import SplitOptions
from evalcore.spec.model import Spec
from evalcore.spec.shorthand import Shorthand
from evalcore.tables.options import FileOptions

_FIRST = {
    "target": "The column to predict.",
    "truth": "The column of true labels or numbers.",
    "scores": "Columns of scores for the positive class.",
    "predictions": "Columns of predicted labels or numbers.",
    "probabilities": "A column for each class, or their prefix.",
    "drop": "Columns to leave out.",
    "group": "A column of subjects, such as patients.",
    "time": "A column that orders the rows in time.",
    "models": "Models to compare, such as linear,forest.",
    "metric": "The metric that ranks them, such as f1 or mae.",
    "save_model": "Keep the model to ship, for `foldwise predict`.",
    "language": "en, or zh for Chinese.",
    "out": "The folder of reports. Default: reports.",
    "no_prefect": "Start no Prefect server: the same numbers, sooner.",
}
_RUNNING = ("name", "trial", "language", "show_rows", "timeout", "dask")
_OF_KINDS = {*NOT_FOR_ALL, *(key for keys in declared_keys() for key in keys.model_fields)}
# An option is under the first that lists it.
_TOPICS: dict[str, tuple[str, Iterable[str]]] = {
    "table": (
        "formats, columns and missing cells",
        (
            *("target", "truth", "problem", "drop", "features", "types", "missing"),
            *FileOptions.model_fields,
        ),
    ),
    "splits": (
        "folds, test sets, subjects and time",
        (
            *("method", "group", "time", "series", "id", "fold", "test_data", "duplicates"),
            *SplitOptions.model_fields,
        ),
    ),
    "models": (
        "what is compared, tuned and saved",
        ("models", "tune", "inner_folds", "save_model", "unanswered", *Shorthand.model_fields),
    ),
    "judging": (
        "metrics, weights, segments, periods and drift",
        [key for key in ("metric", *Spec.model_fields) if key not in {*_RUNNING, *_OF_KINDS}],
    ),
    "running": (
        "names, output, workers and the cache",
        (*_RUNNING, "out", "as_json", "summary", "jobs", "no_cache", "no_prefect"),
    ),
}
_ASKED = "foldwise.topic"


class ByTopic(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        for flag, following in pairwise(args):
            if flag in ctx.help_option_names and following.isalpha():
                ctx.meta[_ASKED] = following
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        records = {
            str(option.name): record
            for option in self.params
            if (record := option.get_help_record(ctx))
        }
        left = dict(records)
        shared = {
            topic: [left.pop(key) for key in keys if key in left]
            for topic, (_, keys) in _TOPICS.items()
        }
        topics = [*(topic for topic in shared if shared[topic]), *PROBLEMS]
        if not (asked := ctx.meta.get(_ASKED)):
            _first_screen(ctx, formatter, records, topics)
            return
        if asked not in (*topics, "all"):
            raise click.UsageError(f"Unknown topic '{asked}'. {suggest(asked, topics)}", ctx)
        for topic in topics if asked == "all" else [asked]:
            with formatter.section(topic):
                if topic in shared:
                    formatter.write_dl(shared[topic])
                else:
                    _of_a_kind(PROBLEMS[topic], formatter, records)


def _first_screen(
    ctx: click.Context,
    formatter: click.HelpFormatter,
    records: dict[str, tuple[str, str]],
    topics: list[str],
) -> None:
    with formatter.section("Start here"):
        formatter.write_dl([(records[k][0], text) for k, text in _FIRST.items() if k in records])
    with formatter.section(f"More, with `{ctx.command_path} --help TOPIC`"):
        shared = [(topic, about) for topic, (about, _) in _TOPICS.items() if topic in topics]
        formatter.write_dl([*shared, ("all", "every option")])
    with formatter.section("Each kind of problem is a topic too"):
        formatter.write_text(", ".join(PROBLEMS))


def _of_a_kind(
    kind: Problem, formatter: click.HelpFormatter, records: dict[str, tuple[str, str]]
) -> None:
    about = inspect.getdoc(keys) or "" if (keys := kind.declares("keys", "Keys")) else ""
    named = dict.fromkeys((*re.findall(r"`(\w+)`", about), *keys_of(kind)))
    formatter.write_text(about)
    formatter.write_paragraph()
    formatter.write_text(f"Metrics: {', '.join(kind.scoring.metrics)}.")
    formatter.write_text(f"By default, {kind.scoring.featured.ranking[0]} ranks the models.")
    if own := [records[key] for key in named if key in records]:
        formatter.write_paragraph()
        formatter.write_dl(own)
