"""What each submission's code gave last time, so that grading again reruns only what changed."""

import json
from dataclasses import dataclass
from pathlib import Path

from grader.core.arrays import Array
from grader.core.code_errors import CodeError, Obstacle
from grader.core.codec import CodecError, decode_records, encode_records
from grader.core.digests import digest
from grader.core.given import Frame, Opaque
from grader.core.notes import Note
from grader.core.results import Group
from grader.core.storage import write
from grader.pipeline.execution import Execution
from grader.sandbox.protocol import Encounter, Job, Outcome

FORMAT = 2
_RECORDS = (Execution, Outcome, Encounter, Obstacle, CodeError, Note, Group, Frame, Opaque, Array)


@dataclass(frozen=True)
class Entry:
    path: Path
    key: str
    reuse: bool

    def load(self) -> Execution | None:
        if not self.reuse:
            return None
        try:
            stored = json.loads(self.path.read_bytes())
            fits = (stored["format"], stored["key"]) == (FORMAT, self.key)
            execution = decode_records(stored["run"], _RECORDS) if fits else None
        except (OSError, ValueError, KeyError, TypeError):
            return None
        return execution if isinstance(execution, Execution) else None

    def save(self, execution: Execution) -> None:
        try:
            encoded = encode_records(execution)
        except CodecError:  # too large to keep, so the code runs again next time
            return
        write(self.path, json.dumps({"format": FORMAT, "key": self.key, "run": encoded}))


@dataclass(frozen=True)
class OutcomeCache:
    folder: Path
    setting: str
    """A digest of all that a job does not hold and that may change its outcome."""
    reuse: bool = True

    def entry(self, owner: str, job: Job) -> Entry:
        return Entry(self.folder / f"{owner}.json", digest(self.setting, job), self.reuse)
