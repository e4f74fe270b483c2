"""From the generated sheets to what brings each student their own."""

from pathlib import Path

from grader.core import storage
from grader.core.errors import GraderError
from grader.core.listing import listed
from grader.course.model import Course, Sheet
from grader.course.papers import Papers
from grader.lms import mail
from grader.lms.registry import SYSTEMS
from grader.lms.upload import Attachments, Upload
from grader.pipeline.exporting import save, system_for

_SUFFIXES = (".ipynb", ".py", ".html", ".pdf")


def handout_folder(course: Course, sheet: Sheet) -> Path:
    return course.reports(sheet) / "handout"


def hand_out(course: Course, sheet: Sheet, to: str, lms_table: Path | None, sender: str | None) -> Upload:
    """`to` is a system's name, or anything else for e-mails."""
    papers = Papers(course, sheet)
    sheets = _sheets(papers)
    if to in SYSTEMS and (upload := system_for(papers, to, lms_table).hand_out(sheets)):
        save(upload, handout_folder(course, sheet), ())
        return upload
    upload = _write_mails(papers, sheets, sender)
    if to in SYSTEMS:
        cause = f"{SYSTEMS[to].title} takes no files for students before they hand in"
        upload.warnings.insert(0, f"{cause}, so these are e-mails")
    return upload


def _write_mails(papers: Papers, sheets: Attachments, sender: str | None) -> Upload:
    """One `ID.eml` for each student. Each is written at once, so the upload holds no files."""
    from_address = mail.address(sender) if sender else None
    if sender and from_address is None:
        raise GraderError(f"--from takes one address such as teacher@uni.example, not '{sender}'")
    course, sheet, written = papers.course, papers.sheet, set()
    folder = handout_folder(course, sheet)
    for owner in papers.owners.values():
        for student in owner.members:
            if message := mail.message(course, sheet, owner, student, sheets[student.id], from_address):
                storage.write(folder / f"{student.id}.eml", message)
                written.add(student.id)
    for old in folder.glob("*.eml"):
        if old.stem not in written:
            old.unlink()
    if not written:
        raise GraderError("the roster has no e-mail addresses; add a column 'email'")
    upload = Upload(steps=[mail.HOW_TO_SEND], count=len(written))
    upload.warn("no usable e-mail address in the roster", (id for id in sheets if id not in written))
    return upload


def _sheets(papers: Papers) -> Attachments:
    sheet, files = papers.sheet, {}
    for owner in papers.owners:
        paths = (
            papers.course.root / "sheets" / sheet.id / owner / (sheet.id + suffix) for suffix in _SUFFIXES
        )
        files[owner] = {path.name: path for path in paths if path.is_file()}
    if lacking := [owner for owner in files if not files[owner]]:
        raise GraderError(f"there is no sheet for {listed(lacking)}; run `grader generate {sheet.id}` first")
    return {member.id: files[owner.id] for owner in papers.owners.values() for member in owner.members}
