"""A run is named after its source, unless whoever started it typed a name."""

from functools import cache
from pathlib import Path

import coolname
from coolname.loader import load_config
from prefect.context import FlowRunContext

from evalcore.core.addresses import stem_of
from evalcore.core.wording import listing

# The form's field comes filled in with one of these, a hyphen, and an animal.
_FORM_ADJECTIVES = {
    *("Awesome", "Ergonomic", "Fantastic", "Generic", "Gorgeous", "Handcrafted", "Handmade"),
    *("Incredible", "Intelligent", "Licensed", "Practical", "Refined", "Rustic", "Sleek"),
    *("Small", "Tasty", "Unbranded"),
}


def run_name() -> str:
    context = FlowRunContext.get()
    assert context and context.flow_run and context.parameters
    run, given = context.flow_run, context.parameters
    if run.deployment_id and not is_made_up(run.name):
        return run.name
    if "specs" in given:
        return f"batch of {listing(map(stem_of, given['specs']), most=3)}"
    return str(given["name"] or given["options"].get("name") or stem_of(given["source"]))


def is_made_up(name: str) -> bool:
    """Prefect keeps no record of whether it chose a name, so its own words must tell."""
    adjective, _, animal = name.partition("-")
    if adjective in _FORM_ADJECTIVES:
        return animal.istitle() and len(animal) <= 6
    return adjective in _server_words("adj_any") and animal in _server_words("subj")


@cache
def _server_words(kind: str) -> set[str]:
    lists = load_config(str(Path(coolname.__file__).with_name("data")))
    return {word for name in lists[kind]["lists"] for word in lists[name]["words"]}  # type: ignore
