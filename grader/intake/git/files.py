"""The files of a commit, listed but not read."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from grader.core.notes import note
from grader.intake import limits, names
from grader.intake.folders import Barred, PackedFolder, files_in
from grader.intake.git.store import RepositoryError, Store, TooLongError, View, viewed
from grader.intake.model import HandedFile

_FILE_MODES = (b"100644", b"100755", b"100664")
_SUBMODULE = b"160000"
_SMALL = 1 << 20
_TOGETHER = 20 << 20
_LFS = b"version https://git-lfs.github.com/spec/"


@dataclass(frozen=True, slots=True)
class Blob:
    id: str
    size: int


@dataclass(frozen=True, slots=True)
class GitFile:
    path: str
    store: Store
    blob: Blob
    together: tuple[Blob, ...] = ()
    """The commit's small files, which one call of git reads for all."""

    @property
    def size(self) -> int:
        return self.blob.size

    def read(self) -> bytes:
        data = _read(self.store, self.together or (self.blob,))[self.blob.id]
        if data.startswith(_LFS):
            raise limits.UnusableFileError(note("ci.lfs", file=self.path), self.path)
        return data


def files_of(view: View, commit: str) -> list[HandedFile]:
    too_many: list[HandedFile] = [Barred("", "too_many_files", limits.FILES)]
    try:
        # With the folders, or a few nested empty ones could keep git busy without a line of output.
        lines = view.ask("ls-tree", "-r", "-t", "-l", "-z", commit).split(b"\0")[:-1]
    except TooLongError:
        return too_many
    if len(lines) > limits.ARCHIVE_ENTRIES:
        return too_many
    root = PackedFolder()
    escaping: list[HandedFile] = []
    for line in lines:
        head, _, raw = line.partition(b"\t")
        mode, kind, id, size = head.split()
        path = names.clean(raw.decode("utf-8", "surrogateescape"))
        parts = path.replace("\\", "/").split("/")
        if kind == b"blob" and not size.isdigit():
            raise RepositoryError(f"the repository lacks the content of {path}; clone it without --filter")
        if {"", ".", ".."} & set(parts):
            escaping.append(Barred(path, "escaping"))
        elif mode in _FILE_MODES:
            root.add(parts, GitFile("", view.store, Blob(id.decode(), int(size))))
        elif kind != b"tree":
            root.add(parts, Barred("", "submodule", area="ci") if mode == _SUBMODULE else Barred("", "link"))
    return [*files_in(root, ""), *escaping[:10]]


def read_together(files: Sequence[HandedFile]) -> list[HandedFile]:
    """The same files, of which the small ones are read in one go."""
    small: dict[Blob, None] = {}
    room = _TOGETHER
    for file in files:
        if isinstance(file, GitFile) and file.size <= min(room, _SMALL):
            small[file.blob] = None
            room -= file.size
    together = tuple(small)
    return [
        replace(file, together=together) if isinstance(file, GitFile) and file.blob in small else file
        for file in files
    ]


@lru_cache(maxsize=4)
def _read(store: Store, blobs: tuple[Blob, ...]) -> Mapping[str, bytes]:
    wanted = "".join(f"{blob.id}\n" for blob in blobs).encode()
    with viewed(store, branches=False) as view:
        limit = sum(blob.size + 100 for blob in blobs)
        output = io.BytesIO(view.ask("cat-file", "--batch", given=wanted, limit=limit))
    found = {}
    for blob in blobs:
        header = output.readline().split()
        found[blob.id] = output.read(blob.size)
        if header != [blob.id.encode(), b"blob", b"%d" % blob.size] or output.read(1) != b"\n":
            raise RepositoryError(f"the repository lacks the object {blob.id}; clone it again in full")
    return found
