"""Grades one submission in Gradescope's container. `run_autograder` starts this with its folder."""

import json
import sys
import tempfile
import time
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from grader.ci import gradescope_results as results
from grader.ci.gradescope import FORMAT, OWN_MEMORY_MB
from grader.core import storage
from grader.core.errors import GraderError, Place
from grader.core.results import StudentResult
from grader.course.loader import find_sheet, load_course
from grader.course.model import Course, Owner
from grader.course.papers import Papers
from grader.intake.folders import files_in, on_disk
from grader.intake.model import HandIn
from grader.lms.people import Directory
from grader.pipeline import inputs
from grader.pipeline.examiner import Examiner
from grader.pipeline.outcome_cache import OutcomeCache
from grader.pipeline.publishing import step_infos
from grader.render.language import Language, language_for
from grader.render.report.feedback import with_feedback
from grader.sandbox import protections
from grader.sandbox.host import Sandbox
from grader.term.policy_records import load_policy

_MEMORY_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
_LEAST_MEMORY_MB = 128


class UnknownError(Exception):
    """The submission belongs to no one variant. The message is for the student."""


def run(root: Path) -> int:
    """Anything that is raised leaves the fallback results in place, and its cause in the staff's log."""
    start = time.monotonic()
    bundle = _json(root / "source" / "bundle.json")
    if bundle["format"] != FORMAT:
        raise GraderError(f"this autograder has format {bundle['format']}; export it again")
    course = _within_memory(load_course(root / "source" / "course"))
    outcome = _outcome(root, Papers(course, find_sheet(course, bundle["sheet"])), bundle["unconfined"])
    outcome["execution_time"] = round(time.monotonic() - start)
    outcome["extra_data"]["protections"] = protections.available()
    storage.write(root / "results" / "results.json", json.dumps(outcome, allow_nan=False, indent=1) + "\n")
    return int(outcome["extra_data"]["status"] == "failed")


def _json(path: Path) -> Any:
    try:
        return json.loads(storage.read_text(path))
    except json.JSONDecodeError as error:
        raise GraderError(f"this is not JSON: {error.msg}", Place(path, error.lineno)) from None


def _within_memory(course: Course) -> Course:
    """A cell that wants too much should meet our limit and cost that cell, not have the container killed."""
    texts = [path.read_text().strip() for path in _MEMORY_LIMITS if path.is_file()]
    room = [max(_LEAST_MEMORY_MB, (int(text) >> 20) - OWN_MEMORY_MB) for text in texts if text.isdigit()]
    return replace(course, limits=replace(course.limits, memory_mb=min([course.limits.memory_mb, *room])))


def _outcome(root: Path, papers: Papers, unconfined: bool) -> results.Results:
    course, metadata = papers.course, _json(root / "submission_metadata.json")
    language = language_for(course.language, course.root)
    try:
        owner = _owner(papers, metadata.get("users") or [], language)
    except UnknownError as error:
        return results.not_graded(language, "unknown", str(error))
    lacking = [name for name, holds in protections.available().items() if not holds]
    if lacking:
        _log(f"Student code cannot be confined (lacking: {', '.join(lacking)}). {protections.remedy()}")
        if not unconfined:
            _log("To grade all the same, export the autograder again with --unconfined.")
            return results.not_graded(
                language, "failed", *map(language.say, ("ci.unconfined", "ci.tell_staff"))
            )
    result = _examined(root, papers, _hand_in(root, owner, metadata), unconfined)
    if result.status == "graded":
        paper = papers.paper(owner.id)
        guarded = with_feedback(replace(paper, sheet=replace(paper.sheet, show="verdicts")), result)
        revealing = None if paper.sheet.show == "verdicts" else result
        return results.graded(language, step_infos(papers), guarded, revealing)
    if result.status == "unreadable":
        return results.not_graded(language, "unreadable", result.cause_text, language.say("ci.hand_in_again"))
    _log(f"The grader failed: {result.fault}")
    return results.fault(language)


def _owner(papers: Papers, users: list[Mapping[str, Any]], language: Language) -> Owner:
    """By e-mail address, or by student number if Gradescope gives one. Never by name."""
    if not users:
        raise UnknownError(language.say("ci.no_student"))
    directory, owners = Directory(papers.course.roster.values()), {}
    for user in users:
        email, number = (str(user.get(key) or "").strip() for key in ("email", "sid"))
        evidence = [ids for ids in (directory.by_email(email), directory.by_id(number)) if ids]
        agreed = frozenset.intersection(*evidence) if evidence else frozenset()
        owner = papers.owner_of(min(agreed)) if len(agreed) == 1 else None
        if owner is None or not papers.record_path(owner.id).exists():
            raise UnknownError(language.say("ci.unknown_student", users=email or number or "?"))
        owners[email or number] = owner
    if len({owner.id for owner in owners.values()}) > 1:
        raise UnknownError(language.say("ci.mixed_group", users=", ".join(owners)))
    return next(iter(owners.values()))


def _hand_in(root: Path, owner: Owner, metadata: Mapping[str, Any]) -> HandIn:
    """The time of the upload, not of this run: an autograder can be run again weeks later."""
    created = datetime.fromisoformat(metadata["created_at"]) if metadata.get("created_at") else None
    when = created if created and created.tzinfo else None
    return HandIn(owner.id, tuple(files_in(on_disk(root / "submission"), "")), when, "gradescope")


def _examined(root: Path, papers: Papers, hand_in: HandIn, unconfined: bool) -> StudentResult:
    course, owner = papers.course, papers.owners[hand_in.owner]
    policy = load_policy(course, papers.sheet, papers.owners, step_infos(papers))
    hidden = [root / name for name in ("source", "submission", "results")]
    with (
        tempfile.TemporaryDirectory() as folder,
        Sandbox(hidden=hidden, data=inputs.course_data(course), unconfined=unconfined) as sandbox,
    ):
        cache = OutcomeCache(Path(folder), "", reuse=False)
        students = Examiner(papers, policy, {owner.id: hand_in}, cache, None).examine(owner, sandbox).students
    # One score serves the whole team, and an excused member's has no late penalty.
    return next((student for student in students if not student.excused), students[0])


def _log(text: str) -> None:
    """Only staff see it."""
    sys.stdout.write(ascii(text)[1:-1] + "\n")


if __name__ == "__main__":
    try:
        sys.exit(run(Path(sys.argv[1]).resolve()))
    except GraderError as fault:
        _log(f"error: {fault}")
        sys.exit(1)
