"""Whose each parcel of a download is."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grader.course.model import Course, Owner, Sheet
from grader.course.spreadsheet import title_key
from grader.lms import canvas, ilias, moodle
from grader.lms.assignments import load_assignments
from grader.lms.model import Label, Person, Table, key
from grader.lms.people import NOBODY, Directory, Ids, Match, match_table
from grader.lms.survey import Parcel


@dataclass(frozen=True, slots=True)
class Claim:
    """The students that a parcel may be from. With a `doubt`, it is given to none of them."""

    students: Ids
    key: str
    """For the assignment file."""
    doubt: str | None = None
    """A message of the area `lms`."""
    person: Person | None = None
    ignored: bool = False


class Matcher:
    def __init__(
        self, course: Course, sheet: Sheet, owners: Mapping[str, Owner], table: Table | None
    ) -> None:
        members = {member.id: member for owner in owners.values() for member in owner.members}
        self.directory = Directory((members | dict(course.roster)).values())
        self.owner_of = {member.id: owner.id for owner in owners.values() for member in owner.members}
        self._teams = {
            name.casefold(): frozenset(member.id for member in owner.members)
            for owner in owners.values()
            if owner.team
            for name in (owner.name, owner.id)
        }
        self.assignments = load_assignments(course, sheet, lambda text: min(self._by_id(text), default=None))
        self.table = table
        self.matches = match_table(table, self.directory, self.assignments.decided) if table else []
        self.by_number = {match.person.number: match for match in self.matches if match.person.number}
        self._by_student = {match.student: match.person for match in self.matches}
        self._groups: dict[str, list[Match]] = defaultdict(list)
        for match in self.matches:
            if match.person.group:
                self._groups[moodle.name_key(match.person.group)].append(match)
        self._ilias: dict[str, Ids] = {}
        self._contested: set[str] = set()

    def _by_id(self, name: str) -> Ids:
        return self.directory.by_id(name) or self._teams.get(name.casefold(), NOBODY)

    def students_named(self, name: str) -> Ids:
        """For a name in the plain layout: an id, a team, or the roster's login or e-mail address."""
        name = name.strip()
        return self._by_id(name) or self.directory.by_login(name)

    def students_hinted(self, name: str) -> Ids:
        """Whose an unmatched name might be. Only for the instructor to read."""
        words = {*re.split(r"[\W_]+", name), *re.split(r"[\s/]+", name), *re.findall(r"\d+", name)}
        exact = NOBODY.union(*map(self.students_named, words))
        return exact or NOBODY.union(*map(self.directory.but_for_zeros, words))

    def ilias_users(self, folders: Mapping[str, str]) -> dict[str, str]:
        """The student for each user id. All folders are matched together, since they rule each other out."""
        known = {number: match.candidates for number, match in self.by_number.items() if self._has("ilias")}
        for number in folders:
            if key("ilias", number) in self.assignments.decided:
                known[number] = frozenset(filter(None, [self.assignments.decided[key("ilias", number)]]))
        by_login = {
            match.person.details.login.casefold(): match for match in self.matches if self._has("ilias")
        }
        for number, folder in folders.items():
            listed = [by_login[login] for login in ilias.logins(folder.casefold()) if login in by_login]
            if number not in known and len(listed) == 1 and not listed[0].person.number:
                known[number] = listed[0].candidates
        self._ilias = ilias.match_folders(folders, self.directory, known)
        self._contested = {
            number
            for number in ilias.contested(self._ilias)
            if key("ilias", number) not in self.assignments.decided
        }
        return {
            number: min(ids)
            for number, ids in self._ilias.items()
            if len(ids) == 1 and number not in self._contested
        }

    def _has(self, system: str) -> bool:
        return self.table is not None and self.table.system == system

    def claim(self, parcel: Parcel) -> Claim:
        claim = self._unassisted(parcel)
        for name in (parcel.path, claim.key):
            if name in self.assignments.decided:
                student = self.assignments.decided[name]
                return Claim(frozenset(filter(None, [student])), name, None, claim.person, student is None)
        return claim

    def _unassisted(self, parcel: Parcel) -> Claim:
        if parcel.named:
            return Claim(parcel.named, parcel.path, "misplaced" if parcel.misplaced else None)
        if len(parcel.labels) > 1:
            readings = (self.by_number[label.number].candidates for label in parcel.labels)
            return Claim(NOBODY.union(*readings), parcel.path, "several")
        if parcel.labels and parcel.labels[0].system == "ilias":
            return self._ilias_person(parcel.labels[0])
        if parcel.labels:
            return self._listed(parcel.labels[0], parcel)
        if parcel.team in self._groups and self._has("ilias"):
            return self._group(self._groups[parcel.team], parcel.path)
        return Claim(self.students_hinted(parcel.path), parcel.path, "nobody")

    def _ilias_person(self, label: Label) -> Claim:
        students = self._ilias.get(label.number, NOBODY)
        doubt = "contested" if label.number in self._contested else "several" if len(students) > 1 else None
        person = self._by_student.get(min(students)) if students and self._has("ilias") else None
        return Claim(students, key("ilias", label.number), doubt if students else "unknown_login", person)

    def _listed(self, label: Label, parcel: Parcel) -> Claim:
        name = key(label.system, label.number or label.name)
        if not self._has(label.system):
            return Claim(self.students_hinted(parcel.path), name, "no_table")
        match = self.by_number.get(label.number)
        if label.system == "moodle" and self._is_group_folder(label, match):
            # Its number is the group's id, which may be anybody's participant id as well.
            group = moodle.name_key(label.name)
            name = key("moodle", f"group {label.number or label.name}")
            if group in self._groups:
                return self._group(self._groups[group], name)
            team = self._teams.get(label.name.casefold(), NOBODY)
            return Claim(team, name, None if team else "unknown_group")
        if match is None:
            return Claim(NOBODY, name, "anonymous" if label.number.startswith("anon") else "not_in_table")
        if label.system == "canvas" and not match.candidates and canvas.is_test_student(match.person):
            return Claim(NOBODY, name, ignored=True)
        return Claim(match.candidates, name, _doubt(match), match.person)

    def _is_group_folder(self, label: Label, match: Match | None) -> bool:
        """Older releases write `Group-Member` with the member's number, which is no group's folder."""
        name = moodle.name_key(label.name)
        if match and title_key(match.person.details.name) == title_key(name):
            return False
        if name in self._groups or label.name.casefold() in self._teams or not label.number:
            return True
        return bool(self._groups) and not (
            match and name.startswith(moodle.name_key(match.person.group) + "-")
        )

    def _group(self, members: Sequence[Match], name: str) -> Claim:
        students = frozenset(match.student for match in members if match.student)
        return Claim(students, name, None if students else "not_in_roster", members[0].person)


def _doubt(match: Match) -> str | None:
    if match.student:
        return None
    return "contested" if match.contested else "several" if match.candidates else "not_in_roster"
