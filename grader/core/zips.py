"""Zip files that are the same whenever and wherever they are made."""

import io
import stat
import zipfile
from collections.abc import Collection, Iterable
from pathlib import Path

from grader.core.storage import read_bytes

_UNIX = 3


def zipped(entries: Iterable[tuple[str, Path | bytes]], executable: Collection[str] = ()) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, source in entries:
            entry = zipfile.ZipInfo(name, (2020, 1, 1, 0, 0, 0))
            entry.create_system = _UNIX  # Or unzip ignores the mode of a file packed on Windows.
            entry.external_attr = (stat.S_IFREG | (0o755 if name in executable else 0o644)) << 16
            data = source if isinstance(source, bytes) else read_bytes(source)
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
