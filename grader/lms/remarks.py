"""What a download leaves open, for the instructor to check."""

import re
from collections.abc import Mapping, Sequence

from grader.core.listing import listed
from grader.course.model import Owner
from grader.intake import names
from grader.intake.model import HandIn
from grader.lms import ilias
from grader.lms.bundling import Claimed
from grader.lms.matching import Matcher


def remarks(
    parts: Mapping[str, Sequence[Claimed]],
    hand_ins: Mapping[str, HandIn],
    owners: Mapping[str, Owner],
    matcher: Matcher,
) -> list[str]:
    ids = [id for id, hand_in in hand_ins.items() if hand_in.time_source == "ilias"]
    points = {
        "check these, as Moodle's worksheet has another name for their number": [
            f"{part.parcel.name} as {id}"
            for id in hand_ins
            for part in parts[id]
            if _has_other_name(part, matcher)
        ],
        "these handed in for an ILIAS team but have no team in course.yaml": [
            id for id in ids if not owners[id].team and any(part.parcel.team for part in parts[id])
        ],
        "ILIAS marks only some of their files late; see which one was graded": [
            id for id in ids if len({names.is_late(file.path) for file in hand_ins[id].files}) > 1
        ],
        "check these, as the login in the folder's name may be longer than the roster's": [
            f"{part.parcel.name} as {id}" for id in ids for part in parts[id] if _may_be_longer(part, matcher)
        ],
    }
    return [f"{remark}: {listed(found)}" for remark, found in points.items() if found]


def _has_other_name(part: Claimed, matcher: Matcher) -> bool:
    """A team's folder carries the group's id. Without the column Group, that passes for a participant's."""
    label, person = part.label, part.claim.person
    if not label or label.system != "moodle" or not person or person.group:
        return False
    if part.claim.key in matcher.assignments.decided or label.name.startswith(("Participant", "Teilnehmer")):
        return False
    # Only ASCII letters survive every spreadsheet.
    folder, row = (re.sub("[^a-z ]", "", name.lower()).split() for name in (label.name, person.details.name))
    return bool(folder and row) and set(folder).isdisjoint(row)


def _may_be_longer(part: Claimed, matcher: Matcher) -> bool:
    """`Abara_Jon_j_abara_7` also ends in the login `abara`. The name decides nothing; it only quiets this."""
    if not part.label or part.claim.person or part.claim.key in matcher.assignments.decided:
        return False
    logins = ilias.logins(part.parcel.name)
    if len(logins) < 2 or matcher.directory.by_login(logins[0]):
        return False
    login = next(filter(matcher.directory.by_login, logins), "")
    student = matcher.directory.students[min(part.claim.students)]
    before = part.label.name.removesuffix(login).strip("_").rpartition("_")[2]
    words = {*_words(student.name), *_words(ilias.in_ascii(student.name))}
    # ILIAS writes an underscore for a letter that it cannot spell, which cuts a word in two.
    words.update(re.findall("[a-z]+", student.name.lower()))
    return not words.issuperset(_words(before))


def _words(name: str) -> list[str]:
    return re.findall(r"\w+", name.lower())
