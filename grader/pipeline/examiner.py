"""Replaced by `examination`."""

from dataclasses import dataclass

from grader.course.model import Owner
from grader.course.papers import Papers
from grader.intake.model import HandIn
from grader.pipeline.examination import Examined, examine_one
from grader.sandbox.host import Sandbox


@dataclass
class Examiner:
    papers: Papers
    policy: object
    hand_ins: dict[str, HandIn]
    cache: object
    make_sandbox: None

    def examine(self, owner: Owner, sandbox: Sandbox) -> Examined:
        return Examined(examine_one(self.papers, self.hand_ins[owner.id], sandbox))
