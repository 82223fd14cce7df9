"""A nested race against scikit-learn's nested grid search, and its halving search."""

import json
import sys

import yaml
from harness import (
    WORKLOAD,
    alternate,
    argument_parser,
    median_seconds,
    meets,
    need_workload,
    open_bench,
)

GOALS = {"grid": 0.3, "halving": 0.7}


def main() -> int:
    arguments, peer = argument_parser(__doc__).parse_args(), WORKLOAD / "tuning_by_hand.py"
    need_workload()
    with open_bench(arguments) as bench:
        # The script searches scikit-learn's bare class, which the short name is not.
        spec, file = yaml.safe_load((WORKLOAD / "tuning.yaml").read_text()), bench.folder / "t.yaml"
        spec["models"]["boosting"]["estimator"] = "sklearn.ensemble.HistGradientBoostingClassifier"
        file.write_text(yaml.safe_dump(spec | {"data": str(WORKLOAD / spec["data"])}))
        contenders = {
            "foldwise": lambda: bench.foldwise(file),
            "grid": lambda: bench.python(peer, "grid"),
            "halving": lambda: bench.python(peer, "halving"),
        }
        runs = alternate(contenders, arguments.rounds)
    ours = median_seconds(runs["foldwise"])
    met = [meets(f"foldwise / {n}", ours / median_seconds(runs[n]), g) for n, g in GOALS.items()]
    auc = json.loads(runs["foldwise"][0].output)["models"]["boosting"]["metrics"]["roc_auc"][
        "value"
    ]
    print(f"  AUC {auc:.4f};", *(f"{name} {float(runs[name][0].output):.4f};" for name in GOALS))
    return 0 if all(met) and auc > float(runs["grid"][0].output) - 0.002 else 1


if __name__ == "__main__":
    sys.exit(main())
