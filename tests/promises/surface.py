"""Every name that a user's program may rely on, as sorted lines of text."""

import inspect

import evalcore
from evalcore.spec.model import ScoreSpec, Spec
from foldwise.flows.cli import main


def flags():
    return sorted(
        f"{name} {flag}"
        for name, command in main.commands.items()
        for parameter in command.params
        for flag in (*parameter.opts, *parameter.secondary_opts)
        if flag.startswith("-")
    )


def keys_of(model):
    """Paths such as `models.*.grid`, and the words that a key accepts."""
    schema = model.model_json_schema()

    def walk(node, path):
        node = schema["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node
        yield from (f"{path} = {word}" for word in node.get("enum", []))
        for key, inner in node.get("properties", {}).items():
            yield f"{path}.{key}"
            yield from walk(inner, f"{path}.{key}")
        for inner in node.get("anyOf", []):
            yield from walk(inner, path)
        for inner in (node.get("items"), node.get("additionalProperties")):
            if isinstance(inner, dict):
                yield from walk(inner, f"{path}.*")

    return sorted({line.removeprefix(".") for line in walk(schema, "")})


def parameters(name, function):
    """With their places and defaults, since a caller may rely on either."""
    return [
        f"{name} {place} {p.name}" + ("" if p.default is p.empty else f" = {p.default!r}")
        if p.kind is p.POSITIONAL_OR_KEYWORD
        else f"{name} {p.kind.name.lower()} {p.name}"
        for place, p in enumerate(inspect.signature(function).parameters.values())
    ]


def flow_parameters():
    from foldwise.flows.batch import batch
    from foldwise.flows.evaluate import evaluate
    from foldwise.flows.score import score

    return [line for flow in (evaluate, score, batch) for line in parameters(flow.name, flow.fn)]


def python_names():
    members = [name for name in vars(evalcore.Evaluation) if not name.startswith("_")]
    return [
        *evalcore.__all__,
        *(f"Evaluation.{name}" for name in sorted(members) if name != "pickled_model"),
        *parameters("evaluate", evalcore.evaluate),
        *parameters("score", evalcore.score),
        *parameters("save", evalcore.Evaluation.save),
    ]


def surface():
    from evalcore.checks.registry import CODES
    from evalcore.formats.batch import BatchSummary
    from evalcore.formats.result import Result
    from evalcore.metrics.registry import METRICS
    from evalcore.models.catalog import CATALOG

    return {
        "flags": flags(),
        "spec keys": keys_of(Spec),
        "score keys": keys_of(ScoreSpec),
        "flow parameters": flow_parameters(),
        "result keys": keys_of(Result),
        "batch keys": [key for key in keys_of(BatchSummary) if ".result." not in key],
        "python": python_names(),
        "metrics": sorted(METRICS),
        "short names": sorted(CATALOG),
        "finding codes": sorted(CODES),
    }
