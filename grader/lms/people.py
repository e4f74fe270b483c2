"""Finding people in the roster: by id, e-mail address or login, and never by name."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from grader.core.errors import GraderError
from grader.course.model import Student
from grader.course.roster import spreadsheet_damage
from grader.lms.model import Person, Table, key

Ids = frozenset[str]
NOBODY: Ids = frozenset()


class Directory:
    def __init__(self, students: Iterable[Student]) -> None:
        self.students = {student.id: student for student in students}
        self._index: dict[tuple[str, str], Ids] = {}
        for student in self.students.values():
            digits = student.id.lstrip("0") if student.id.isdigit() else ""
            fields = (
                ("id", student.id),
                ("email", student.email),
                ("login", student.login),
                ("digits", digits),
            )
            for kind, text in fields:
                if text:
                    known = self._find(kind, text)
                    # A placeholder that a whole class shares identifies nobody, so a few of them will do.
                    self._index[kind, text.casefold()] = known | {student.id} if len(known) < 10 else known

    def _find(self, kind: str, text: str) -> Ids:
        return self._index.get((kind, text.casefold()), NOBODY)

    def by_id(self, text: str) -> Ids:
        return self._find("id", text)

    def by_email(self, text: str) -> Ids:
        return self._find("email", text) or (self.by_id(text) if "@" in text else NOBODY)

    def by_login(self, text: str) -> Ids:
        """A roster without logins may use them as ids, and some sites log in with the address."""
        as_id = frozenset(id for id in self.by_id(text) if not self.students[id].login)
        return self._find("login", text) or as_id or self.by_email(text)

    def but_for_zeros(self, text: str) -> Ids:
        """Those whose id is this number, with any leading zeros."""
        return self._find("digits", text.lstrip("0")) if text.isdigit() else NOBODY


@dataclass(frozen=True, slots=True)
class Match:
    person: Person
    candidates: Ids
    contested: bool = False
    """Another row of the table leads to the same student."""

    @property
    def student(self) -> str | None:
        return next(iter(self.candidates)) if len(self.candidates) == 1 and not self.contested else None


def match_table(table: Table, directory: Directory, assigned: Mapping[str, str | None]) -> list[Match]:
    """`assigned` maps the assignment file's keys to a student's id, or to None for nobody."""
    stripped = {
        field: not any(getattr(person.details, field).startswith("0") for person in table.people)
        for field in ("id", "login")
    }
    fixed = [key(table.system, person.number) in assigned for person in table.people]
    found = [
        NOBODY if by_hand else _candidates(person, table, directory, stripped)
        for person, by_hand in zip(table.people, fixed, strict=True)
    ]
    if not any(found) and table.system != "moodle":  # Then the roster may use the system's own ids.
        found = [NOBODY if person.details.id else directory.by_id(person.number) for person in table.people]
    for index, person in enumerate(table.people):
        if fixed[index]:
            found[index] = frozenset(filter(None, [assigned[key(table.system, person.number)]]))
    return _with_contests(table, found, fixed)


def _with_contests(table: Table, found: list[Ids], fixed: list[bool]) -> list[Match]:
    claims: dict[Ids, set[tuple[bool, str | int]]] = defaultdict(set)
    for person, ids, by_hand in zip(table.people, found, fixed, strict=True):
        claims[ids].add((by_hand, person.number or person.row.line))
    return [
        Match(person, ids, contested=len(ids) == 1 and len(claims[ids]) > 1 and not by_hand)
        for person, ids, by_hand in zip(table.people, found, fixed, strict=True)
    ]


def _candidates(person: Person, table: Table, directory: Directory, stripped: Mapping[str, bool]) -> Ids:
    """Every identifier that the roster knows must agree."""
    details = person.details
    exact = {
        "id": directory.by_id(details.id),
        "login": directory.by_login(details.login),
        "email": directory.by_email(details.email),
    }
    # In a column without any leading zero, a spreadsheet may have dropped them.
    padded = {
        field: directory.but_for_zeros(getattr(details, field)) for field in stripped if stripped[field]
    }
    evidence = [ids for field in exact if (ids := exact[field] | padded.get(field, NOBODY))]
    agreed = frozenset.intersection(*evidence) if evidence else NOBODY
    if len(agreed) == 1 and any(agreed <= ids for ids in exact.values()):
        return agreed
    for field, ids in padded.items():
        if lost := sorted((ids & agreed) - exact[field]):
            raise GraderError(
                _lost_zeros(getattr(details, field), lost[0], table, person), table.place(person)
            )
    if not evidence and (damage := spreadsheet_damage(details.id) or spreadsheet_damage(details.login)):
        raise GraderError(damage, table.place(person))
    return agreed or NOBODY.union(*exact.values())


def _lost_zeros(text: str, roster_id: str, table: Table, person: Person) -> str:
    return (
        f"the id {text} may be the roster's {roster_id} after a spreadsheet dropped the leading zeros. "
        "Use the file as it was downloaded, add e-mail addresses or logins to the roster, or write "
        f'`"{key(table.system, person.number)}": ID` under `assign:` in records/SHEET/assign.yaml'
    )
