"""The files of one hand-in, from all the entries of its owner."""

from collections.abc import Sequence

from grader.intake import names
from grader.intake.entries import Entry
from grader.intake.folders import Folder, files_in
from grader.intake.model import HandedFile


def files_of(entries: Sequence[Entry]) -> list[list[HandedFile]]:
    """For each entry. Uploads of several people keep their folders, so that their names cannot clash."""
    apart = len({entry.label.number if entry.label else entry.path for entry in entries}) > 1
    taken: set[str] = set()
    found = []
    for entry in entries:
        label = entry.label
        prefix = "" if not apart else f"{label.name}_{label.number}".lstrip("_") if label else entry.path
        own_name = label.file.lstrip(".") if label else ""
        if isinstance(entry.item, Folder):
            path = "/".join(filter(None, (prefix, own_name)))
        else:
            name = first = own_name or entry.name
            while (prefix + name) in taken and not (label and label.time):
                name = names.numbered(first, len(taken) + 1) if name == first else "_" + name
            taken.add(prefix + name)
            path = f"{prefix}/{name}" if prefix and label else prefix or name
        found.append(files_in(entry.item, path))
    return found
