"""From the generated sheets to what brings each student their own."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from grader.core import storage
from grader.core.errors import GraderError
from grader.core.listing import listed
from grader.course.model import Course, Owner, Sheet
from grader.course.papers import Papers
from grader.lms import ilias_upload, mail, moodle_upload
from grader.lms.recipients import Recipients
from grader.lms.upload import Attachments, Upload

_SUFFIXES = (".ipynb", ".py", ".html", ".pdf")


def handout_folder(course: Course, sheet: Sheet) -> Path:
    return course.reports(sheet) / "handout"


def hand_out(
    course: Course, sheet: Sheet, system: Literal["moodle", "ilias"], lms_table: Path | None
) -> Upload:
    owners = Papers(course, sheet).owners
    sheets = _sheets(course, sheet, owners)
    recipients = Recipients(course, sheet, owners, system, lms_table)
    if system == "ilias":
        upload = ilias_upload.hand_out(recipients.ilias_folders(), sheets)
    else:
        recipients.spreadsheet()
        upload = moodle_upload.hand_out(recipients.matches, sheets)
    for name, data in upload.files.items():
        storage.write(handout_folder(course, sheet) / name, data)
    return upload


def write_mails(course: Course, sheet: Sheet, sender: str | None) -> Upload:
    """One `ID.eml` for each student. Each is written at once, so the upload holds no files."""
    from_address = mail.address(sender) if sender else None
    if sender and from_address is None:
        raise GraderError(f"--from takes one address such as teacher@uni.example, not '{sender}'")
    owners = Papers(course, sheet).owners
    sheets = _sheets(course, sheet, owners)
    folder = handout_folder(course, sheet)
    written = set()
    members = [(owner, member) for owner in owners.values() for member in owner.members]
    for owner, student in members:
        if message := mail.message(course, sheet, owner, student, sheets[student.id], from_address):
            storage.write(folder / f"{student.id}.eml", message)
            written.add(student.id)
    for old in folder.glob("*.eml"):
        if old.stem not in written:
            old.unlink()
    if not written:
        raise GraderError("the roster has no e-mail addresses; add a column 'email'")
    step = (
        "Open each .eml file in your mail program and send it, or pipe it to `sendmail -t`. Nothing was sent."
    )
    upload = Upload(steps=[step], count=len(written))
    upload.warn("no usable e-mail address in the roster", (id for id in sheets if id not in written))
    return upload


def _sheets(course: Course, sheet: Sheet, owners: Mapping[str, Owner]) -> Attachments:
    files = {}
    for owner in owners.values():
        paths = (course.root / "sheets" / sheet.id / owner.id / (sheet.id + suffix) for suffix in _SUFFIXES)
        files[owner.id] = {path.name: path for path in paths if path.is_file()}
    if lacking := [id for id in owners if not files[id]]:
        raise GraderError(f"there is no sheet for {listed(lacking)}; run `grader generate {sheet.id}` first")
    return {member.id: files[owner.id] for owner in owners.values() for member in owner.members}
