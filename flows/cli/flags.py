"""Flags made from the fields of a spec, and the options that commands share."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import click
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from evalcore.core.options import split_commas
from evalcore.locale.languages import LANGUAGES
from evalcore.store.remote import place
from foldwise.flows.cli.topics import ByTopic

Command = TypeVar("Command", bound=Callable[..., Any])

_PAIRS = {"types": "COLUMN=TYPE,..", "baseline": "lag=N|column=NAME", "costs": "fp=N,fn=N"}

out_option = click.option(
    "--out",
    metavar="FOLDER",
    callback=lambda context, flag, given: place(given),
    default="reports",
    show_default=True,
    help="The folder of reports, or an address such as s3://bucket/reports.",
)
json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print only the result, as JSON, on standard output."
)
language_option = click.option(
    "--language", type=click.Choice(LANGUAGES), help="zh is Chinese. Default: the run's own."
)
summary_option = click.option(
    "--summary",
    type=click.File("wb", lazy=False),
    metavar="FILE",
    help="Write the run's summary.md to this file too, even if a gate fails.",
)
jobs_option = click.option(
    "--jobs", type=int, metavar="N", help="The number of worker processes. Default: every core."
)
cache_option = click.option("--no-cache", is_flag=True, help="Neither reuse nor store folds.")
prefect_option = click.option(
    "--no-prefect", is_flag=True, help="Run the same steps with no Prefect server."
)


class Evaluating(ByTopic):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`--save-model` may stand bare, even just before the table."""
        args = ["--save-model=false" if arg == "--no-save-model" else arg for arg in args]
        try:
            return super().parse_args(ctx, list(args))
        except click.MissingParameter:
            return super().parse_args(ctx, [a + "=true" * (a == "--save-model") for a in args])


@dataclass(frozen=True)
class Common:
    out: Path
    as_json: bool
    jobs: int | None
    no_cache: bool
    no_prefect: bool


def common_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets them as one `common` argument."""

    @wraps(command)
    def gathered(**given: Any) -> None:
        command(common=Common(**{f.name: given.pop(f.name) for f in fields(Common)}), **given)

    return out_option(json_option(jobs_option(cache_option(prefect_option(gathered)))))


def spec_flags(keys: Mapping[str, FieldInfo]) -> Callable[..., Any]:
    """Values stay text, and None when not given: the spec checks them and words the errors."""

    def decorate(command: Command) -> Command:
        for key in reversed([*keys]):
            if flag := _flag(key, keys[key]):
                command = flag(command)
        return command

    return decorate


def _flag(key: str, field: FieldInfo) -> Callable[[Command], Command] | None:
    name, text = key.replace("_", "-"), field.description or ""
    named = list(_named_in(field.annotation))
    choices = [one for one in named if isinstance(one, str)]
    text += f" One of: {', '.join(choices)}{', or a number' * (int in named)}." if choices else ""
    if key in _PAIRS:
        return click.option(f"--{name}", metavar=_PAIRS[key], callback=_pairs, help=text)
    if key != "models" and any(isinstance(k, type) and issubclass(k, BaseModel) for k in named):
        return None
    if key == "save_model":
        return click.option(
            f"--{name}", is_flag=False, flag_value="true", metavar="[NAME]", help=text
        )
    if bool in named:
        return click.option(f"--{name}/--no-{name}", default=None, help=text)
    many = key == "models" or list in named
    metavar = "A,B,.." if many else "TEXT" if choices or str in named else "N"
    return click.option(f"--{name}", metavar=metavar, help=text)


def _named_in(annotation: Any) -> Iterator[Any]:
    """Every type and literal value that an annotation names."""
    origin, args = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        yield from args
        return
    yield origin or annotation
    for arg in args[:1] if origin is Annotated else args:
        yield from _named_in(arg)


def _pairs(context: click.Context, flag: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    pairs = [item.rpartition("=") for item in split_commas(text)]
    if not all(column for column, _, _ in pairs):
        raise click.BadParameter(f"Write {flag.metavar}.")
    return {column.strip(): value.strip() for column, _, value in pairs}
