"""The folders that student code works in."""

import errno
import os
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from grader.core.text import decode
from grader.sandbox import folders
from grader.sandbox.protocol import Limits, Program

_COPIED_BYTES = 256 * 1024
"""A larger data file is linked, and copied only for a student who writes to it."""
_SAMPLED_BYTES = 2**20
_BAD_NAME = (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ)


class Scratch:
    """One temporary folder for a sandbox: read-only data, caches, and a home for each live process."""

    def __init__(self, data: Mapping[str, bytes], urls: Mapping[str, str], link_data: bool) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="grader-")).resolve()
        self.shared = self.root / "shared"
        self.shared.mkdir()
        self._data, self._encodings = data, _encodings(data)
        self._urls = {url: str(self.shared / "data" / path) for url, path in urls.items()}
        self._linked = {path for path, content in data.items() if link_data and len(content) > _COPIED_BYTES}
        try:
            for path in {*self._linked, *urls.values()}:
                _write(self.shared, f"data/{path}", data[path])
        except OSError:
            self.remove()
            raise
        self._free: list[Path] = []
        self._made = 0

    def take(self) -> Path:
        if self._free:
            return self._free.pop()
        self._made += 1
        folder = self.root / f"run-{self._made}"
        folder.mkdir(0o700)
        (folder / "work").mkdir()
        return folder

    def give_back(self, folder: Path) -> None:
        try:
            # Making `work` anew for each student would be slow.
            if os.listdir(folder) == ["work"] and not (folder / "work").is_symlink():  # noqa: PTH208
                folders.empty(str(folder / "work"))
            else:
                folders.empty(str(folder))
                (folder / "work").mkdir()
        except OSError:
            return  # It is not used again.
        self._free.append(folder)

    def fill(self, scratch: Path, program: Program, limits: Limits) -> dict[str, Any]:
        """Write the hand-in and the course's data. Returns what the student's process must know of them."""
        work, main = scratch / "work", PurePosixPath(program.file)
        folder = main.parent if _is_safe(program.file) else PurePosixPath()
        if folder.parts and not _make(work / folder):
            folder = PurePosixPath()
        written = [path for path, content in program.files.items() if _write(work, path, content)]
        if program.kind == "module" and program.cells:
            _write(work, str(folder / main.name), program.cells[0].source.encode(errors="replace"))
        data = {str(folder / path): path for path in self._data if str(folder / path) not in program.files}
        # Another program would not know to copy a link before it writes.
        links = {} if limits.processes else {path: self.shared / "data" / path for path in self._linked}
        written += [at for at, path in data.items() if _write(work, at, self._data[path], links.get(path))]
        helpers = [PurePosixPath(path) for path in written if path.endswith(".py") and path != program.file]
        encodings = _encodings(program.files) | {
            at: self._encodings[path] for at, path in data.items() if path in self._encodings
        }
        allowed = (limits.disk_mb << 20) + sum(len(self._data[path]) for path in links)
        return {
            "scratch": str(scratch),
            "shared": str(self.shared),
            "work": str(work),
            "folder": str(work / folder),
            "file": str(work / folder / main.name),
            "files": written,
            "data": list(data),
            "urls": self._urls,
            "encodings": {str(work / path): encoding for path, encoding in encodings.items()},
            "helpers": [path.stem for path in helpers if path.parent == folder],
            "helper_folders": sorted(
                {str(work / up) for p in helpers for up in p.parents[:2] if up != folder}
            ),
            "disk_bytes": folders.size(str(scratch), 2**40) + allowed,
            "file_bytes": (limits.disk_mb << 20) + max(map(len, self._data.values()), default=0),
        }

    def remove(self) -> None:
        folders.remove(str(self.root))


def _is_safe(path: str) -> bool:
    pure = PureWindowsPath(path) if os.name == "nt" else PurePosixPath(path)
    return bool(pure.parts) and not pure.anchor and ".." not in pure.parts


def _make(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as fault:
        _raise_if_ours(fault)
        return False
    return True


def _write(folder: Path, path: str, content: bytes, link: Path | None = None) -> bool:
    """False if no file can have this name."""
    target = folder / path
    if not _is_safe(path) or ("/" in path and not _make(target.parent)):
        return False
    try:
        if link:
            target.symlink_to(link)
        else:
            with target.open("xb") as file:
                file.write(content)
    except (OSError, ValueError) as fault:
        _raise_if_ours(fault)
        return False
    return True


def _raise_if_ours(fault: Exception) -> None:
    if isinstance(fault, OSError) and fault.errno not in _BAD_NAME:
        raise fault


def _encodings(files: Mapping[str, bytes]) -> dict[str, str]:
    """Of the files that are not Unicode. On Windows, `open` reads them without being told."""
    found = {}
    for path, content in files.items():
        sample = content if len(content) < _SAMPLED_BYTES else content[:_SAMPLED_BYTES].rpartition(b"\n")[0]
        with suppress(UnicodeError):
            if not sample.isascii() and b"\0" not in sample and not (decoded := decode(sample)).is_unicode:
                found[path] = decoded.encoding
    return found
