"""From a folder, a download or one file to each owner's hand-in. It lists, and reads no submission."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from grader.core.errors import GraderError, Place
from grader.core.listing import listed
from grader.core.notes import note
from grader.core.results import Stray
from grader.course.model import Course, Owner, Sheet
from grader.intake import names
from grader.intake.folders import Folder, files_in, on_disk
from grader.intake.model import HandIn, Intake
from grader.lms import bundling
from grader.lms.bundling import Claimed
from grader.lms.matching import Claim, Matcher
from grader.lms.memory import Memory, load_memory, remembered_table, save_memory
from grader.lms.model import TABLES, TITLES, Table
from grader.lms.remarks import remarks
from grader.lms.survey import Parcel, Survey, open_download
from grader.lms.tables import read_table
from grader.lms.timing import Clock


def collect(
    path: Path,
    course: Course,
    sheet: Sheet,
    owners: Mapping[str, Owner],
    lms_table: Path | None = None,
    student: str | None = None,
) -> Intake:
    """With `student`, only that student's hand-in, which is all of `path` unless it holds a class's work."""
    if path.is_dir() and course.root.resolve().is_relative_to(path.resolve()):
        raise GraderError(
            "this folder holds the course itself; name the folder with the hand-ins", Place(path)
        )
    memory = load_memory(course, sheet)
    given = read_table(lms_table) if lms_table else None
    table = given if given and given.spreadsheet else remembered_table(course, sheet, memory) or given
    matcher = Matcher(course, sheet, owners, table)
    only = _owner_named(student, matcher, sheet) if student else None
    parcels, escaping = _parcels(path, matcher, only)
    _note_names(parcels, given, memory)
    matcher.ilias_users(memory.ilias_folders)
    claimed = [
        Claimed(parcel, matcher.claim(parcel)) for parcel in parcels if not _is_list(parcel, path, lms_table)
    ]
    single = not _holds_class(claimed, path)
    if only and single:
        claimed = [_given_to(part, owners[only]) for part in claimed]
    _check_table(claimed, matcher, given, path)
    by_owner, strays = _sort_out(claimed, matcher)
    if only:
        by_owner = {only: by_owner[only]} if only in by_owner else {}
    clock = Clock(course, sheet, table)
    hand_ins = _hand_ins(by_owner, clock, memory, fresh=table is given)
    save_memory(course, sheet, memory, given)
    matcher.assignments.offer({part.claim.key: _comment(part) for part in strays})
    warnings = [*clock.warnings(), *remarks(by_owner, hand_ins, owners, matcher)]
    warnings += clock.disagreements(hand_ins, owners)
    warnings += _closing_remark(len(strays), bool(hand_ins), matcher.assignments.path)
    outside = [Stray(name, note("lms.escaping")) for name in escaping]
    return Intake(hand_ins, (*map(_stray, strays), *outside), tuple(warnings), single)


def _owner_named(student: str, matcher: Matcher, sheet: Sheet) -> str:
    found = {matcher.owner_of.get(id) for id in matcher.students_named(student)}
    owner = found.pop() if len(found) == 1 else None
    if owner is None:
        raise GraderError(f"{student} is neither a student's id nor a team of {sheet.id}")
    return owner


def _parcels(path: Path, matcher: Matcher, only: str | None) -> tuple[list[Parcel], list[str]]:
    is_canvas = matcher.table is not None and matcher.table.system == "canvas"
    people = {number: match.person for number, match in matcher.by_number.items() if is_canvas}
    survey = Survey(path, matcher.students_named, people)
    named = path.resolve() if path.name in ("", "..") else path.absolute()
    whole = survey.parcel(names.clean(named.name), on_disk(path))
    try:
        root, escaping = open_download(path)
    except GraderError:
        if path.is_file() and (whole.named or only):
            return [whole], []  # One student's damaged zip, which makes that hand-in unreadable.
        raise
    if isinstance(root, Folder):
        inside = survey.parcels(root)
        is_one_hand_in = all(parcel.loose or parcel.named == whole.named != frozenset() for parcel in inside)
        return ([whole], []) if is_one_hand_in and (only or not whole.loose) else (inside, escaping)
    folder = survey.parcel(names.clean(named.parent.name), on_disk(named.parent))
    return [replace(whole, named=folder.named, labels=folder.labels) if whole.loose else whole], []


def _holds_class(claimed: Sequence[Claimed], path: Path) -> bool:
    return len(claimed) != 1 or claimed[0].parcel.item != on_disk(path)


def _given_to(part: Claimed, owner: Owner) -> Claimed:
    members = frozenset(member.id for member in owner.members)
    person = part.claim.person if part.claim.students <= members else None
    return Claimed(part.parcel, Claim(members, part.parcel.path, None, person))


def _is_list(parcel: Parcel, path: Path, lms_table: Path | None) -> bool:
    """The table, if it lies among the hand-ins, or the one that ILIAS names after the assignment."""
    folder, _, name = parcel.path.rpartition("/")
    if not parcel.loose or isinstance(parcel.item, Folder):
        return False
    if lms_table and name == lms_table.name and (path / parcel.path).resolve() == lms_table.resolve():
        return True
    return name in (f"{folder.rpartition('/')[2]}{suffix}" for suffix in (".xlsx", ".xls"))


def _note_names(parcels: Sequence[Parcel], given: Table | None, memory: Memory) -> None:
    """What the way back needs. A file is handed back to Canvas under the id of one that was handed in."""
    for parcel in parcels:
        label = parcel.labels[0] if len(parcel.labels) == 1 else None
        if label and label.system == "ilias":
            memory.ilias_folders[label.number] = f"{label.name}_{label.number}"
        elif label and label.attachment:
            memory.canvas_attachments[label.number] = label.attachment
    if given:
        memory.ilias_folders |= given.folders
        memory.ilias_top_folder = given.top_folder or memory.ilias_top_folder


def _check_table(claimed: Sequence[Claimed], matcher: Matcher, given: Table | None, path: Path) -> None:
    """A missing or wrong table would make the whole class absent."""
    table, matches = matcher.table, matcher.matches
    claimed = [part for part in claimed if not part.claim.ignored]
    labelled = [part for part in claimed if part.label]
    if not labelled or labelled[0].label is None or any(part.claim.doubt is None for part in claimed):
        return
    system = labelled[0].label.system
    doubts = {part.claim.doubt for part in labelled}
    if given and given.system != system:
        cause = (
            f"this is not a table from {TITLES[system]}, where the download is from; give {TABLES[system]}"
        )
        raise GraderError(cause, Place(given.path))
    if doubts == {"no_table"}:
        cause = (
            f"a {TITLES[system]} download does not say who is who; add --lms-table FILE with {TABLES[system]}"
        )
        raise GraderError(cause, Place(path))
    if table and doubts <= {"not_in_table", "unknown_group"}:
        cause = (
            f"nobody in the download is in this table; give --lms-table {TABLES[system]} that belongs to it"
        )
        raise GraderError(cause, Place(table.path))
    if table and doubts == {"not_in_roster"} and not any(match.candidates for match in matches):
        raise GraderError(_why_nobody(table), Place(table.path))


def _why_nobody(table: Table) -> str:
    if any(person.details.id or person.details.email or person.details.login for person in table.people):
        return "nobody in this table is in the roster; `grader roster FILE` adds them"
    return (
        "this table has no student numbers, e-mail addresses or logins. If marking is anonymous, reveal "
        "the identities and download it again; `grader review --hide-names` keeps them from tutors"
    )


def _sort_out(claimed: Sequence[Claimed], matcher: Matcher) -> tuple[dict[str, list[Claimed]], list[Claimed]]:
    by_owner: dict[str, list[Claimed]] = defaultdict(list)
    strays = []
    for part in (part for part in claimed if not part.claim.ignored):
        found = {matcher.owner_of.get(student, "") for student in part.claim.students}
        doubt = part.claim.doubt or ("several" if len(found) > 1 else "not_issued" if "" in found else None)
        if doubt is None:
            by_owner[found.pop()].append(part)
        elif files_in(part.parcel.item, ""):
            strays.append(_doubted(part, doubt))
    for owner, parts in list(by_owner.items()):
        # `sheet1/ID` and `sheet2/ID` are not one hand-in.
        plain = [
            part for part in parts if part.parcel.named and part.claim.key not in matcher.assignments.decided
        ]
        if len(plain) > 1 and len({part.parcel.path.rpartition("/")[0] for part in plain}) > 1:
            strays += [_doubted(part, "twice") for part in plain]
            by_owner[owner] = [part for part in parts if part not in plain]
    return {owner: parts for owner, parts in by_owner.items() if parts}, strays


def _doubted(part: Claimed, doubt: str) -> Claimed:
    return Claimed(part.parcel, replace(part.claim, doubt=doubt))


def _hand_ins(
    by_owner: Mapping[str, list[Claimed]], clock: Clock, memory: Memory, fresh: bool
) -> dict[str, HandIn]:
    hand_ins = {}
    for owner, all_parts in by_owner.items():
        filled = [
            (part, files)
            for part, files in zip(all_parts, bundling.files_of(all_parts), strict=True)
            if files
        ]
        parts, files = [part for part, _ in filled], [file for _, files in filled for file in files]
        outdated = False
        if any(part.label and part.label.system == "moodle" for part in parts):
            checksum = bundling.checksum(files)
            if fresh or owner not in memory.moodle_contents:
                memory.moodle_contents[owner] = checksum
            outdated = memory.moodle_contents[owner] != checksum
        if files:
            stamps = [clock.stamp(owner, part.claim.person, outdated) for part in parts if part.claim.person]
            hand_ins[owner] = bundling.hand_in(owner, parts, files, stamps)
    return hand_ins


def _stray(part: Claimed) -> Stray:
    return Stray(part.parcel.path, note(f"lms.{part.claim.doubt}"), tuple(sorted(part.claim.students)))


def _comment(part: Claimed) -> str:
    path = "" if part.parcel.path == part.claim.key else part.parcel.path[:200]
    perhaps = f"perhaps {listed(sorted(part.claim.students), 5)}" if part.claim.students else ""
    return "; ".join(filter(None, (path, perhaps))) or "whose?"


def _closing_remark(strays: int, found: bool, assignments: Path) -> list[str]:
    if strays:
        return [
            f"{strays} of the entries match nobody or several; say whose they are in {Place(assignments)}"
        ]
    return [] if found else ["no hand-in was found; the plain layout is ID/FILE.ipynb or ID.ipynb, or .py"]
