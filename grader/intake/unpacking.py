"""A hand-in's files in memory, with its archives opened, within the limits."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from grader.intake import limits, names
from grader.intake.archives import TAR_SUFFIXES, ZIP_MAGIC, DamagedError, list_handed_archive
from grader.intake.folders import files_in
from grader.intake.model import HandedFile

ARCHIVES = (".zip", ".ipynb.zip", ".py.zip", *TAR_SUFFIXES)
UNKNOWN_ARCHIVES = (".rar", ".7z", ".tar.bz2", ".tar.xz")
_PERHAPS_RENAMED_ZIPS = ("", ".ipynb", ".py")
_DOCUMENTS = (".pdf", ".ipynb.pdf", ".doc", ".docx", ".odt", ".pages", ".pptx", ".heic", ".mp4", ".mov")
_PAGES = (".html", ".ipynb.html")


@dataclass
class Contents:
    files: dict[str, bytes] = field(default_factory=dict)
    """An archive's files have paths that start with the archive's own."""
    archives: dict[str, bytes] = field(default_factory=dict)
    documents: list[str] = field(default_factory=list)
    """For people, so never read."""
    refusals: list[limits.UnusableFileError] = field(default_factory=list)
    count: int = 0
    size: int = 0


def unpack(files: Sequence[HandedFile]) -> Contents:
    """Raises LimitError, or OSError if this machine cannot read a file."""
    contents = Contents()
    _take(files, contents, 0)
    return contents


def _take(files: Sequence[HandedFile], contents: Contents, depth: int) -> None:
    contents.count += len(files)
    if contents.count > limits.FILES:
        raise limits.past_limit("too_many_files", "", limits.FILES)
    wanted = _wanted(files, contents)
    for file, suffix in wanted:
        _count_size(file, suffix, contents)
    for file, suffix in wanted:
        try:
            _take_one(file, suffix, contents, depth)
        except limits.LimitError:
            raise
        except limits.UnusableFileError as refusal:
            contents.refusals.append(refusal)
        except DamagedError:
            if depth == 0:  # In the instructor's download, which is not the student's doing.
                raise
            contents.refusals.append(limits.refused("damaged_archive", file.path))


def _wanted(files: Sequence[HandedFile], contents: Contents) -> list[tuple[HandedFile, str]]:
    named = [(file, *names.split(file.path)) for file in files]
    code_stems = {stem for _, stem, suffix in named if suffix in (".ipynb", ".py")}
    wanted = []
    for file, stem, suffix in named:
        # A page named like a notebook is its printout. Any other may be data.
        if suffix in _DOCUMENTS or (suffix in _PAGES and stem in code_stems):
            contents.documents.append(file.path)
        elif suffix in UNKNOWN_ARCHIVES:
            contents.refusals.append(limits.refused("unknown_archive", file.path))
        else:
            wanted.append((file, suffix))
    return wanted


def _count_size(file: HandedFile, suffix: str, contents: Contents) -> None:
    limit = limits.TOTAL_MB if suffix in ARCHIVES else limits.FILE_MB
    if file.size > limit << 20:
        raise limits.past_limit("too_large", file.path, limit)
    contents.size += file.size
    if contents.size > limits.TOTAL_MB << 20:
        raise limits.past_limit("too_large_in_all", file.path, limits.TOTAL_MB)


def _take_one(file: HandedFile, suffix: str, contents: Contents, depth: int) -> None:
    data = file.read()
    if suffix not in ARCHIVES and not (suffix in _PERHAPS_RENAMED_ZIPS and data.startswith(ZIP_MAGIC)):
        contents.files[file.path] = data
        return
    if depth >= limits.ARCHIVE_DEPTH:
        raise limits.past_limit("too_nested", file.path, limits.ARCHIVE_DEPTH)
    listing = list_handed_archive(file.path, data)
    contents.archives[file.path] = data
    contents.refusals += [limits.refused("escaping", name) for name in listing.escaping[:10]]
    _take(files_in(listing.root, file.path), contents, depth + 1)


def listed_files(files: Sequence[HandedFile], *, open_archives: bool = True) -> list[HandedFile]:
    """What a tutor can open, documents too, with the files of the outermost archives."""
    found: list[HandedFile] = []
    room = limits.TOTAL_MB << 20
    for file in files:
        is_archive = names.split(file.path)[1] in ARCHIVES
        if not 0 < file.size <= (room if is_archive else limits.FILE_MB << 20) or len(found) >= limits.FILES:
            continue
        inside = []
        if is_archive and open_archives:
            room -= file.size
            with suppress(limits.UnusableFileError, DamagedError):
                listing = list_handed_archive(file.path, file.read())
                inside = listed_files(files_in(listing.root, file.path), open_archives=False)
        found += inside or [file]
    return found
