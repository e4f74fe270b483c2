"""A student's repository as nothing but objects and branch names.

git never opens the repository itself. It runs in an empty one of ours, which has a copy of the branch
names and reads the student's object files. So it sees none of their configuration, hooks, attributes,
replacements or grafts, and nothing is ever checked out.
"""

import os
import re
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from grader.core.errors import UnfinishedError

NOT_FETCHED = "grader-not-fetched"
"""A file that `grader fetch` leaves in a clone that it could not bring up to date."""
LISTING_BYTES = 16 << 20
_SECONDS = 120
_STORED_FILES = 500_000
_NAME_FILES = ("HEAD", "packed-refs", "shallow")
_NAME_FOLDERS = ("refs/heads", "refs/remotes", "reftable")
# The commit graph and the index of packs are caches that could contradict the objects.
_CONFIG = """[core]
repositoryformatversion = 1
bare = true
commitGraph = false
multiPackIndex = false
[protocol]
allow = never
[extensions]
"""


class RepositoryError(OSError):
    """The clone cannot be read. It is the instructor's copy, so this is not the student's fault."""


class TooLongError(RepositoryError):
    """git had more to say than was allowed."""


@dataclass(frozen=True, slots=True)
class Store:
    git: str
    folder: Path
    sha256: bool


def git_folder(path: Path) -> Path | None:
    """Where a working copy or a bare repository keeps its objects, or claims to."""
    if os.path.lexists(path / ".git"):
        return path / ".git"
    is_bare = all(os.path.lexists(path / name) for name in ("HEAD", "objects"))
    return path if is_bare or os.path.lexists(path / NOT_FETCHED) else None


def find_git() -> str:
    if git := shutil.which("git"):
        return git
    raise UnfinishedError("git is needed to read repositories, but is not installed or not on PATH")


def checked_store(git: str, folder: Path) -> Store:
    """Refuses a repository in which anything leads elsewhere."""
    if folder.is_symlink() or not folder.is_dir():
        raise RepositoryError(f"its {folder.name} points to another place, which is not followed; clone it")
    if os.path.lexists(folder / NOT_FETCHED):
        raise RepositoryError("the repository could not be fetched; run `grader fetch` again")
    if not (folder / "objects").is_dir():
        raise RepositoryError("the repository has no objects; clone it again")
    for path in _plain_files(folder, "objects"):
        if path.name.lower() == "alternates" and path.stat().st_size:
            raise RepositoryError(
                "the repository borrows objects from another, which is not followed; "
                "clone it without --shared and --reference"
            )
    config = b"".join(_small(path) for path in _plain_files(folder, "config"))
    return Store(git, folder, re.search(rb"(?im)^\s*objectformat\s*=\s*sha256", config) is not None)


def _plain_files(folder: Path, name: str) -> Iterator[Path]:
    parts = name.split("/")
    if any(folder.joinpath(*parts[:depth]).is_symlink() for depth in range(1, len(parts) + 1)):
        raise _link(name)
    top = folder / name
    if top.is_file():
        yield top
    elif top.exists() and not top.is_dir():
        raise _link(name)
    waiting, seen = [top] if top.is_dir() else [], 0
    while waiting:
        with os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if (seen := seen + 1) > _STORED_FILES:
                    raise RepositoryError(f"the repository is stored in more than {_STORED_FILES} files")
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(Path(entry.path))
                elif entry.is_file(follow_symlinks=False):
                    yield Path(entry.path)
                else:
                    raise _link(Path(entry.path).relative_to(folder).as_posix())


def _link(name: str) -> RepositoryError:
    return RepositoryError(f"the repository's {name} is a link or a special file, which is not followed")


def _small(path: Path) -> bytes:
    if path.stat().st_size > LISTING_BYTES:
        raise RepositoryError(f"the repository's {path.name} is larger than {LISTING_BYTES >> 20} MB")
    return path.read_bytes()


@dataclass(frozen=True, slots=True)
class View:
    store: Store
    folder: Path

    @property
    def shallow(self) -> bool:
        return (self.folder / "shallow").exists()

    def has_objects(self) -> bool:
        return any(path.parent.name != "info" for path in _plain_files(self.store.folder, "objects"))

    def ask(self, *arguments: str, given: bytes = b"", limit: int = LISTING_BYTES) -> bytes:
        """git's output, which is empty if it answers no."""
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
            stdin.write(given)
            stdin.seek(0)
            command = [self.store.git, *arguments]
            with subprocess.Popen(
                command,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
                cwd=self.folder,
                env=self._variables(),
            ) as process:
                output = _output(process, limit)
            stderr.seek(0)
            complaint = stderr.read(300).decode("utf-8", "replace").strip().partition("\n")[0]
        if len(output) > limit:
            raise TooLongError(f"the output of git {arguments[0]} is longer than {limit >> 20} MB")
        if process.returncode not in (0, 1) or (process.returncode and complaint):
            cause = complaint or f"git {arguments[0]} was stopped"
            raise RepositoryError(
                f"the repository is damaged or incomplete; clone it again in full ({cause})"
            )
        return output

    def _variables(self) -> dict[str, str]:
        needed = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        return needed | {
            "HOME": str(self.folder),
            "LC_ALL": "C",
            "GIT_DIR": str(self.folder),
            "GIT_OBJECT_DIRECTORY": str(self.store.folder / "objects"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_NO_REPLACE_OBJECTS": "1",
            "GIT_ALLOC_LIMIT": "512m",
        }


def _output(process: "subprocess.Popen[bytes]", limit: int) -> bytes:
    assert process.stdout
    watchdog = threading.Timer(_SECONDS, process.kill)
    watchdog.start()
    try:
        output: bytes = process.stdout.read(limit + 1)
        if len(output) <= limit:
            process.wait()
        return output
    finally:
        watchdog.cancel()
        watchdog.join()
        process.kill()


@contextmanager
def viewed(store: Store, *, branches: bool) -> Iterator[View]:
    with tempfile.TemporaryDirectory(prefix="grader-git-") as name:
        folder = Path(name)
        (folder / "refs").mkdir()
        (folder / "HEAD").write_bytes(b"ref: refs/heads/main\n")
        for part in (*_NAME_FILES, *_NAME_FOLDERS) if branches else ():
            for path in _plain_files(store.folder, part):
                copy = folder / path.relative_to(store.folder)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(_small(path))
        extensions = ["objectformat = sha256\n"] if store.sha256 else []
        if (tables := folder / "reftable" / "tables.list").exists():
            if not re.fullmatch(rb"(\w[\w.-]*\n)*", tables.read_bytes()):
                raise _link("reftable/tables.list")
            extensions.append("refstorage = reftable\n")
        (folder / "config").write_text(_CONFIG + "".join(extensions), encoding="ascii")
        yield View(store, folder)
