"""Prints the spec's JSON Schema, for editors."""

import json

from evalcore.spec.model import Spec


def schema_text() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"} | Spec.model_json_schema()
    return json.dumps(schema, indent=1, ensure_ascii=False)


if __name__ == "__main__":
    print(schema_text())
