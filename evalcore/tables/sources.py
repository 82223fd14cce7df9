"""Where a table comes from."""

import re


def hide_password(location: str) -> str:
    return re.sub(r"(://[^:/@]*:)(?!\$\{\w+\}@).*@", r"\1***@", location)
