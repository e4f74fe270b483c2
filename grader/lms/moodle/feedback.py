"""The zip of feedback files, which brings students their sheets and their reports."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from grader.core.errors import Place
from grader.core.zips import zipped
from grader.lms.matching import Match
from grader.lms.system import System
from grader.lms.upload import Attachments, Upload, plain_name

Groups: TypeAlias = Mapping[str, Sequence[Match]]
_GROUP = re.compile(r"moodle group ([0-9]+)")


def feedback_zip(
    moodle: System, groups: Groups, attachments: Attachments, result: Upload
) -> tuple[bytes, int]:
    """The zip, and how many students it reaches."""
    folders = _folders(moodle, groups, attachments, result)
    # The trailing underscore suits old and new releases.
    entries = [
        (f"{folder}_assignsubmission_file_/{name}", path)
        for folder, students in folders.items()
        for name, path in attachments[students[0]].items()
    ]
    return zipped(entries), sum(map(len, folders.values()))


def _folders(
    moodle: System, groups: Groups, attachments: Attachments, result: Upload
) -> dict[str, list[str]]:
    """The students that each name and number reaches. In a team assignment, the number is a group's id."""
    # Older releases name a team's folder after each member, and know no other number.
    if not groups or moodle.remembered("moodle_teams").get("folders") == "members":
        return {
            f"{plain_name(match.person.details.name, 'Participant')}_{match.person.number}": [match.student]
            for match in moodle.matches
            if match.student and match.student in attachments
        }
    owner_of, ids = moodle.directory.owner_of, moodle.remembered("moodle_groups")
    decided = moodle.context.assignments.decided.items()
    by_hand = {
        owner_of.get(min(who)): found[1] for key, who in decided if who and (found := _GROUP.fullmatch(key))
    }
    folders, mixed = {}, []
    for name, members in groups.items():
        owners = {owner_of[match.student] for match in members if match.student in owner_of}
        students = [match.student for match in members if match.student and match.student in attachments]
        students.sort(key=moodle.context.sheet.excused.__contains__)
        if len(owners) > 1:
            mixed += students
        elif students and (number := by_hand.get(min(owners)) or ids.get(name)):
            folders[f"{plain_name(members[0].person.group, 'Group')}_{number}"] = students
    reached = {*mixed, *(student for students in folders.values() for student in students)}
    listed = {match.student for match in moodle.matches}
    result.warn("their Moodle group is not one team here, and would share its files, so they get none", mixed)
    result.warn(
        "Moodle sends a team's files by the group's id, which only a download shows. Write "
        f'`"moodle group ID": TEAM` under `assign:` in {Place(moodle.context.assignments.path)}, '
        "or use e-mail. These get no file",
        (student for student in attachments if student in listed and student not in reached),
    )
    return folders
