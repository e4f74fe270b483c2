"""The folders that student code works in."""

import errno
import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from grader.sandbox import folders
from grader.sandbox.protocol import Program

_COPIED_BYTES = 256 * 1024
"""Larger data files are linked, not copied for each student."""
_BAD_NAME = (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ)


class Scratch:
    """One temporary folder for a sandbox: read-only data, caches, and a work folder for each live process."""

    def __init__(self, data: Mapping[str, bytes], link_data: bool) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="grader-")).resolve()
        self.shared = self.root / "shared"
        self.shared.mkdir()
        self._data = data
        self._linked = {path for path, content in data.items() if link_data and len(content) > _COPIED_BYTES}
        for path in self._linked:
            _write(self.shared, f"data/{path}", data[path])
        self._free: list[Path] = []
        self._made = 0

    def take(self) -> Path:
        if self._free:
            return self._free.pop()
        self._made += 1
        folder = self.root / f"work-{self._made}"
        folder.mkdir(0o700)
        return folder

    def give_back(self, folder: Path) -> None:
        try:
            folders.empty(str(folder))
        except OSError:
            return  # It is not used again.
        self._free.append(folder)

    def fill(self, folder: Path, program: Program) -> dict[str, Any]:
        """Write the hand-in and the course's data. Returns what the student's process must know of them."""
        main = PurePosixPath(program.file)
        home = main.parent if _is_safe(program.file) else PurePosixPath()
        if home.parts and not _make(folder / home):
            home = PurePosixPath()
        written = [path for path, content in program.files.items() if _write(folder, path, content)]
        if program.kind == "module" and program.cells:
            _write(folder, str(home / main.name), program.cells[0].source.encode(errors="replace"))
        for path, content in self._data.items():
            if str(home / path) not in program.files:
                link = self.shared / "data" / path if path in self._linked else None
                written += [str(home / path)] if _write(folder, str(home / path), content, link) else []
        # Of several files with one name, the one nearest to the graded file is meant.
        others = sorted(
            map(PurePosixPath, set(written) - {program.file}), key=lambda p: (p.parent != home, p)
        )
        helpers = [path for path in others if path.suffix == ".py"]
        return {
            "scratch": str(folder),
            "folder": str(folder / home),
            "file": str(folder / home / main.name),
            "helpers": [path.stem for path in helpers if path.parent == home],
            "helper_folders": sorted(
                {str(folder / up) for p in helpers for up in p.parents[:2] if up != home}
            ),
            "by_name": {path.name: str(folder / path) for path in reversed(others)},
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


def has_room(folder: Path) -> bool:
    return shutil.disk_usage(folder).free > 2**20
