"""A location becomes a local file of unpacked bytes."""

import bz2
import gzip
import lzma
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from evalcore.core.addresses import expand, hide_password, safe_cause
from evalcore.core.errors import InputError, nearest, suggest
from evalcore.core.messages import say
from evalcore.core.wording import quoted
from evalcore.tables.cells.limits import check_bytes

_HEAD_BYTES = 1 << 19
_PACKINGS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}


def short_name(location: str) -> str:
    return hide_password(location) if "://" in location else Path(location).name or location


@contextmanager
def local_file(location: str, head_only: bool = False) -> Iterator[Path]:
    """With `head_only`, a long file is cut at the end of a line near its start."""
    name = short_name(location)
    with ExitStack() as stack:

        def spool(stream: Any) -> Path:
            path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "table"
            with stream as source, path.open("wb") as copy:
                if head_only:
                    copy.write(source.read(_HEAD_BYTES) + source.readline(_HEAD_BYTES))
                while not head_only and (block := source.read(1 << 22)):
                    check_bytes(copy.tell() + len(block), name)
                    copy.write(block)
            return path

        path = _download(location, spool) if "://" in location else _existing(location)
        try:
            if not path.is_file():  # a pipe can be read only once
                path = spool(path.open("rb"))
            check_bytes(path.stat().st_size, name)
            if packed := _packed_stream(path, name, stack):
                path = spool(packed)
            elif head_only and _is_text(path):
                path = spool(path.open("rb"))
        except (
            NotImplementedError,
            UnicodeError,
            EOFError,
            gzip.BadGzipFile,
            zipfile.BadZipFile,
            zlib.error,
            lzma.LZMAError,
        ):
            raise InputError(
                say("{name} is cut short or damaged. Save or copy it again.", name=name)
            ) from None
        except OSError as error:
            raise InputError(
                say("{name} cannot be read: {cause}.", name=name, cause=error.strerror or error)
            ) from None
        yield path


def _is_text(path: Path) -> bool:
    """Only text can be cut short, and still be read."""
    with path.open("rb") as file:
        start = file.read(4096)
    return b"\0" not in start or start.startswith((b"\xff\xfe", b"\xfe\xff"))


def _existing(location: str) -> Path:
    path = Path(location).expanduser()
    try:
        if path.is_dir():
            raise InputError(
                say(
                    "{location} is a folder with no Parquet in it. Give the table's file.",
                    location=location,
                )
            )
        if path.exists():
            return path
        beside = [p.name for p in path.parent.iterdir()] if path.parent.is_dir() else []
    except OSError as error:
        raise InputError(
            say("{location} cannot be read: {cause}.", location=location, cause=error.strerror)
        ) from None
    hint = suggest(path.name, beside) if nearest(path.name, beside) else say("Check the path.")
    raise InputError(say("There is no file {location}. {hint}", location=location, hint=hint))


def _download(location: str, spool: Any) -> Path:
    import aiohttp
    import fsspec

    url, name = expand(location), short_name(location)
    scheme = url.partition("://")[0]
    if scheme not in fsspec.available_protocols():
        raise InputError(
            say("{name} is not the URL of a file. For a database, add --query.", name=name)
        )
    settings: dict[str, Any] = {}
    if scheme in ("http", "https"):
        patience = aiohttp.ClientTimeout(sock_connect=15, sock_read=60)
        settings = {"block_size": 0, "client_kwargs": {"timeout": patience, "trust_env": True}}
        # A signature holds for the address as it is written, so only what cannot be sent is quoted.
        url, settings["encoded"] = quote(url, safe="%/:=&?~#+!$,;'@()*[]"), True
    try:
        filesystem, path = fsspec.url_to_fs(url, **settings)
        return spool(filesystem.open(path, "rb"))
    except InputError:
        raise
    except Exception as error:  # noqa: BLE001 - each store's library has errors of its own
        cause = error.__cause__ or error
        why = say("not found") if type(cause) is FileNotFoundError else safe_cause(cause, location)
        raise InputError(
            say(
                "{name} cannot be fetched: {why}. Check the URL, and your access to it.",
                name=name,
                why=why,
            )
        ) from None


def _packed_stream(path: Path, name: str, stack: ExitStack) -> Any:
    with path.open("rb") as file:
        start = file.read(10)
    for magic, unpack in _PACKINGS.items():
        if re.match(magic, start):
            return unpack(path)
    if not start.startswith(b"PK\3\4"):
        return None
    archive = stack.enter_context(zipfile.ZipFile(path))
    check_bytes(sum(member.file_size for member in archive.infolist()), name)
    members = [m for m in archive.namelist() if not m.endswith("/") and "__MACOSX" not in m]
    if {"[Content_Types].xml", "mimetype"} & set(members):  # a workbook
        return None
    if len(members) != 1:
        raise InputError(
            say(
                "{name} holds {names}. Unpack it and give one table.",
                name=name,
                names=quoted(members),
            )
        )
    if archive.getinfo(members[0]).flag_bits & 1:
        raise InputError(say("{name} is locked with a password. Unpack it first.", name=name))
    return archive.open(members[0])
