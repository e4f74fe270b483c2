"""Reading text as editors save it, and writing files so that an interruption loses nothing."""

import codecs
import os
from pathlib import Path

from grader.core import text
from grader.core.errors import GraderError, Place, UnfinishedError

# UTF-32 first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def decode(data: bytes) -> str:
    """Text with `\\n` line ends, from UTF-8, UTF-16, UTF-32 or Windows-1252. Raises UnicodeDecodeError."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    head = data[:200]
    if encoding is None and head.count(0) * 3 > len(head):
        encoding = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    try:
        found = data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        if encoding:
            raise
        found = data.decode("cp1252")
    return found.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: Path, limit_mb: int = 50) -> bytes:
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_size > limit_mb << 20:
                raise GraderError(f"the file is larger than the limit of {limit_mb} MB", Place(path))
            return file.read()
    except OSError as error:
        raise GraderError(f"cannot be read: {error.strerror}", Place(path)) from None


def read_text(path: Path, limit_mb: int = 50) -> str:
    try:
        return text.decode(read_bytes(path, limit_mb)).text
    except UnicodeError as error:
        raise GraderError(str(error), Place(path)) from None


def write(path: Path, content: str | bytes, *, mode: int = 0o666, durable: bool = False) -> None:
    """Replace `path` whole or not at all. `durable` also survives a power cut, for what cannot be remade."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    draft = path.with_name(f".{path.name[:100]}.{os.urandom(4).hex()}.tmp")
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    try:
        try:
            descriptor = os.open(draft, flags, mode)
        except FileNotFoundError:
            path.parent.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(draft, flags, mode)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(data)
                if durable:
                    file.flush()
                    os.fsync(descriptor)
            draft.replace(path)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
    except OSError as error:
        cause = f"cannot be written: {error.strerror}. Nothing was lost; mend that and run the command again"
        raise UnfinishedError(cause, Place(path)) from None
