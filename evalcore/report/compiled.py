"""Compiling a template takes ten times as long as filling it, so the code is kept between runs.

It lies with Python's own compiled files, and is written only where they would be.
"""

import sys
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket, FileSystemBytecodeCache

from evalcore.core.arrays import digest


class CompiledTemplates(FileSystemBytecodeCache):
    """Jinja notices an edited template. `module` is the file that sets how they are compiled."""

    def __init__(self, module: str) -> None:
        compiler = digest(Path(module).read_bytes(), jinja2.__version__, sys.version)
        super().__init__(str(Path(cache_from_source(module)).parent), f"%s.{compiler[:12]}.jinja")

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):  # a damaged file is compiled again
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        if not sys.dont_write_bytecode:
            with suppress(OSError):
                super().dump_bytecode(bucket)
