"""One hand-in from all the parcels of an owner."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from grader.intake import names
from grader.intake.folders import Folder, files_in
from grader.intake.model import HandedFile, HandIn
from grader.lms.matching import Claim
from grader.lms.model import Label
from grader.lms.survey import Parcel
from grader.lms.timing import Stamp


@dataclass(frozen=True, slots=True)
class Claimed:
    parcel: Parcel
    claim: Claim

    @property
    def label(self) -> Label | None:
        return self.parcel.labels[0] if self.parcel.labels else None

    @property
    def sender(self) -> str:
        """Alike for the parcels of one upload."""
        return self.label.number if self.label else self.parcel.path


def files_of(parts: Sequence[Claimed]) -> list[list[HandedFile]]:
    """For each part. Uploads of several people keep their folders, so that their names cannot clash."""
    apart = len({part.sender for part in parts}) > 1
    taken: set[str] = set()
    found = []
    for part in parts:
        item, label = part.parcel.item, part.label
        prefix = "" if not apart else f"{label.name}_{label.number}" if label else part.parcel.path
        own_name = label.file.lstrip(".") if label else ""
        if isinstance(item, Folder):
            path = "/".join(filter(None, (prefix, own_name)))
        else:
            name = first = own_name or part.parcel.name
            while (prefix + name) in taken:
                name = names.numbered(first, len(taken) + 1) if name == first else "_" + name
            taken.add(prefix + name)
            path = f"{prefix}/{name}" if prefix and label else prefix or name
        found.append(files_in(item, path))
    return found


def checksum(files: Sequence[HandedFile]) -> str:
    listing = sorted(f"{file.path.rpartition('/')[2]} {file.size}" for file in files)
    return f"{zlib.crc32('/'.join(listing).encode()):08x}"


def hand_in(
    owner: str, parts: Sequence[Claimed], files: Sequence[HandedFile], stamps: Sequence[Stamp]
) -> HandIn:
    """It is as late as its latest part, and its time is unknown if any part's is."""
    labels = [part.label for part in parts if part.label]
    times = [stamp.time for stamp in stamps if stamp.time]
    time = max(times, key=lambda time: time.timestamp()) if len(times) == len(parts) else None
    source = labels[0].system if labels else None
    late = any(label.late for label in labels) or any(stamp.late for stamp in stamps)
    late = late or (source == "ilias" and any(names.is_late(file.path) for file in files))
    return HandIn(owner, tuple(files), time, source, late)
