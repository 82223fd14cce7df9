"""What a saved model keeps of the table that it came from, beside the rules for its cells."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from evalcore.core.dataset import Dataset
from evalcore.handover.as_trained import form_of
from evalcore.spec.model import Spec
from evalcore.spec.recording import STORED_SPEC
from evalcore.store.remote import read_file

LAYOUT_KEYS = ("separator", "header", "sheet")


def origin_of(spec: Spec, dataset: Dataset) -> dict[str, Any]:
    keys = {key: getattr(spec, key) for key in ("id", "language", *LAYOUT_KEYS)}
    keys["encoding"] = spec.encoding or dataset.raw.top_rows.encoding
    if frame := dataset.raw.user_frame:
        keys["forms"] = {label: form_of(column) for label, column in frame.features.items()}
    return keys


def origin_beside(model_file: Path) -> Mapping[str, Any]:
    """An older model keeps none, but may lie in its run's folder."""
    with suppress(yaml.YAMLError):
        if isinstance(
            keys := yaml.safe_load(read_file(model_file.parent / STORED_SPEC) or ""), dict
        ):
            return keys
    return {}
