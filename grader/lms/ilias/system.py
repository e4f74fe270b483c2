"""ILIAS's download, multi-feedback template and status file."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from grader.course.model import Student
from grader.course.roster import LOGIN_TITLES, NUMBER_TITLES, UNSAFE_IN_NAME, Columns
from grader.course.spreadsheet import Spreadsheet, title_key
from grader.intake import names
from grader.intake.collecting import Claim
from grader.intake.entries import Entry, Label
from grader.intake.model import HandIn
from grader.intake.people import NOBODY, Ids
from grader.lms import cells
from grader.lms.ilias import folders, upload
from grader.lms.model import Person, Table
from grader.lms.system import Context, System
from grader.lms.upload import Attachments, Grades, Upload, plain_name

_SUBMITTED = ("Last Submission", "Date of Last Submission", "Letzte Abgabe", "Datum der letzten Abgabe")
_LOGINS = {title_key(title) for title in LOGIN_TITLES}


class Ilias(System):
    name, title = "ilias", "ILIAS"
    table_hint = (
        "the assignment's multi-feedback template (a zip), its status file or a list with a column Login"
    )
    options = ("lms_table", "pass_percent")
    exported = ("[Mm]ulti_[Ff]eedback*.zip", "status.*")
    own_files = (
        r"(.*/)?(([^/]+)/\3\.xlsx?"  # The list that is named after the assignment, then the plugin's files.
        r"|status\.(csv|xlsx?)|checksums\.json|README(_TEAMS)?\.md|team_\w+\.(txt|json))"
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._folders = self.memory.mappings["ilias_folders"]
        """By user id."""
        for path in self.table.folders if self.table else ():
            self._remember(path, is_template=True)
        self._rows = {match.student: match.person.row for match in self.matches}
        self._teams = {match.person.group for match in self.matches} - {""}

    def _remember(self, path: str, *, is_template: bool) -> None:
        """The plugin's download is its template too. Only it has `Team_N`; ILIAS's own has `Team N`."""
        *above, folder = path.split("/")
        number = folder.rpartition("_")[2]
        self._folders[number] = folder
        if above and f"Team_{folders.team_in(path)}" == above[-1]:
            self.memory.mappings["ilias_teams"][number] = above.pop()
        if above and above[-1] and (is_template or above[-1].lower().startswith("multi_feedback_")):
            self.memory.texts["ilias_top_folder"] = above[0 if is_template else -1]

    @classmethod
    def is_header(cls, titles: set[str]) -> bool:
        return {"teamid", "logins"} <= titles or not _LOGINS.isdisjoint(titles)

    @classmethod
    def read_table(cls, spreadsheet: Spreadsheet) -> Table:
        """A status file of members or of teams, or any list with logins."""
        team, members, user = (spreadsheet.column(title) for title in ("team_id", "logins", "usr_id"))
        columns = Columns.of(spreadsheet, NUMBER_TITLES)
        people = []
        for row in spreadsheet.rows:
            if team is not None and members is not None:
                number, logins = cells.lms_id(spreadsheet, row, row.text(team)), row.text(members)
                people += [
                    Person("", Student("", login=one), row, number) for one in re.findall("[^, ]+", logins)
                ]
            else:
                number = "" if user is None else cells.lms_id(spreadsheet, row, row.text(user))
                people.append(Person(number, columns.student(row), row))
        return Table(cls.name, spreadsheet.path, tuple(people))

    @classmethod
    def read_template(cls, path: Path) -> Table | None:
        return folders.read_template(path)

    def labels(self, name: str, is_folder: bool) -> list[Label]:
        if is_folder and folders.is_person(name):
            rest, _, number = name.rpartition("_")
            return [
                Label(self.name, number, rest, certain=any(map(self.directory.named, folders.logins(name))))
            ]
        return [Label(self.name, "", name)] if is_folder and folders.team_in(name) in self._teams else []

    def claims(self, entries: Sequence[Entry]) -> list[Claim]:
        for entry in entries:
            if (label := entry.labels[0]).number:  # One file on its own has the label of its folder.
                above = entry.path.removesuffix(entry.name)
                self._remember(f"{above}{label.name}_{label.number}", is_template=False)
        self._by_user = self._users(self._folders)
        return super().claims(entries)

    def claim(self, entry: Entry, label: Label) -> Claim:
        if label.number:
            students, doubt = self._by_user[label.number]
            return Claim(entry, students, f"ilias {label.number}", doubt)
        team = folders.team_in(label.name)
        students = frozenset(m.student for m in self.matches if m.student and m.person.group == team)
        return Claim(entry, students, entry.path, None if students else "not_in_roster")

    def _users(self, by_number: Mapping[str, str]) -> dict[str, tuple[Ids, str | None]]:
        """Whose each user id is, and any doubt. Folders are matched together, as they rule each other out."""
        decided = self.context.assignments.decided
        listed = {match.person.details.login.casefold(): match for match in self.matches}
        known = {number: match.candidates for number, match in self.by_number.items()}
        logins = {number: folders.logins(folder) for number, folder in by_number.items()}
        for number in by_number:
            rows = [listed[login] for login in map(str.casefold, logins[number]) if login in listed]
            if f"ilias {number}" in decided:
                known[number] = decided[f"ilias {number}"]
            elif len(rows) == 1 and not rows[0].person.number:
                known.setdefault(number, rows[0].candidates)
        found = {
            n: NOBODY.union(*map(self.directory.by_login, logins[n])) for n in by_number if n not in known
        }
        # One login has one user id. So a folder that can only be one student's rules them out elsewhere.
        certain = [*(ids for number, ids in found.items() if len(logins[number]) == 1), *known.values()]
        taken = NOBODY.union(*(ids for ids in certain if len(ids) == 1))
        found |= {number: ids - taken for number, ids in found.items() if len(logins[number]) > 1} | known
        counts = Counter(found.values())

        def doubt(number: str, ids: Ids) -> str | None:
            if len(ids) != 1:
                return "several" if ids else "unknown_login"
            return "contested" if counts[ids] > 1 and f"ilias {number}" not in decided else None

        return {number: (ids, doubt(number, ids)) for number, ids in found.items()}

    def dated(self, hand_in: HandIn, claims: Sequence[Claim]) -> HandIn:
        owner, late = hand_in.owner, {names.is_late(file.path) for file in hand_in.files}
        if not self.directory.owners[owner].team and any(
            folders.team_in(claim.entry.path) for claim in claims
        ):
            self.warnings["these handed in for an ILIAS team but have no team in course.yaml"].append(owner)
        if len(late) > 1:
            self.warnings["ILIAS marks only some of their files late; see which one was graded"].append(owner)
        for claim in filter(self._login_may_be_longer, claims):
            warning = "check these, as the login in the folder's name may be longer than the roster's"
            self.warnings[warning].append(f"{claim.entry.name} as {owner}")
        table = self.table and self.table.spreadsheet
        column = table.column(*_SUBMITTED) if table else None
        rows = [self._rows.get(min(claim.students)) for claim in claims]
        times = [row.text(column) if row else "" for row in rows if column is not None]
        return replace(
            super().dated(hand_in, claims), time=self.latest(owner, times), marked_late=True in late
        )

    def _login_may_be_longer(self, claim: Claim) -> bool:
        """`Abara_Jon_j_abara_7` also ends in the login `abara`. The name only quiets the warning."""
        student, logins = self.directory.students[min(claim.students)], folders.logins(claim.entry.name)
        if student.id in self._rows or claim.key in self.context.assignments.decided:
            return False
        if len(logins) < 2 or self.directory.by_login(logins[0]):
            return False
        login = next(filter(self.directory.by_login, logins), "")
        before = claim.entry.labels[0].name.removesuffix(login).strip("_").rpartition("_")[2]
        name = f"{student.name} {folders.in_ascii(student.name)}".lower()
        # ILIAS writes an underscore for a letter that it cannot spell, which cuts a word in two.
        return not {*re.findall(r"\w+", name), *re.findall("[a-z]+", name)} >= set(
            re.findall(r"\w+", before.lower())
        )

    def export(self, grades: Grades) -> Upload:
        return upload.export(self.recipients(), self.table, self.matches, grades)

    def hand_out(self, sheets: Attachments) -> Upload:
        recipients = self.recipients()
        return upload.with_zip(Upload(count=len(sheets.keys() & recipients.members)), recipients, sheets)

    def recipients(self) -> upload.Recipients:
        """A user's id is the same in every assignment, so the folders of other sheets serve too."""
        by_number = {number: folders.name_for(match.person) for number, match in self.by_number.items()}
        by_number |= self.remembered("ilias_folders")
        users = self._users(by_number).items()
        numbers = {min(ids): number for number, (ids, doubt) in users if not doubt}
        teams = {
            student: self.memory.mappings["ilias_teams"].get(numbers[student], "") for student in numbers
        }
        if not self.memory.texts["ilias_top_folder"] or any(teams.values()):  # No template says otherwise.
            teams |= {
                m.student: f"Team_{m.person.group}" for m in self.matches if m.student and m.person.group
            }
        members = {
            student: f"{teams[student]}/{UNSAFE_IN_NAME.sub('_', by_number[number])}".lstrip("/")
            for student, number in numbers.items()
        }
        if not members:
            raise self.needs_table()
        own = "multi_feedback_" + plain_name(self.context.sheet.id, "sheet").replace(" ", "_")
        return upload.Recipients(
            UNSAFE_IN_NAME.sub("_", self.memory.texts["ilias_top_folder"]) or own, members
        )
