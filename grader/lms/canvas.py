"""Canvas's download and gradebook."""

import re
from collections.abc import Mapping

from grader.course.model import Student
from grader.course.roster import EMAIL_TITLES
from grader.course.spreadsheet import Row, Spreadsheet, title_key
from grader.lms import cells
from grader.lms.model import Label, Person

_ANONYMOUS = re.compile(
    r"((?i:late)_)?(anon_[A-Za-z0-9]+)_(?:([0-9]+)_(.+)|((?:text|link)\.html))", re.DOTALL
)
_NAMED = re.compile(r"(\w*?)_((?i:late)_)?([0-9]+)_(?:([0-9]+)_(.+)|((?:text|link)\.html))", re.DOTALL)
_NAME_WITH_NUMBER = re.compile(r"(\w*?_[0-9]+)_()([0-9]+)_(?:([0-9]+)_(.+)|((?:text|link)\.html))", re.DOTALL)


def labels(name: str, people: Mapping[str, Person]) -> list[Label]:
    """How the file's name can be read. A group `team_3` gives two readings, and the gradebook decides."""
    if name.count("_") < 2:
        return []
    if found := _ANONYMOUS.fullmatch(name):
        return [Label("canvas", found[2], "", found[4] or found[5], bool(found[1]), found[3] or "")]
    first = _named(_NAMED.fullmatch(name))
    if first is None:
        return []
    second = _named(_NAME_WITH_NUMBER.fullmatch(name))
    if second is None or second.name != f"{first.name}_{first.number}" or second.number not in people:
        return [first]
    if first.number not in people:
        return [second]
    own_name = sorted(title_key(people[first.number].details.name)) == sorted(title_key(first.name))
    return [first] if own_name else [first, second]


def _named(found: re.Match[str] | None) -> Label | None:
    if found is None:
        return None
    return Label("canvas", found[3], found[1], found[5] or found[6], bool(found[2]), found[4] or "")


def is_header(titles: set[str]) -> bool:
    names = "student" in titles or {"lastname", "firstname"} <= titles
    return names and "id" in titles and not titles.isdisjoint({"section", "sisloginid", "sisuserid"})


def people(table: Spreadsheet) -> tuple[Person, ...]:
    user, number, login = (table.column(title) for title in ("ID", "SIS User ID", "SIS Login ID"))
    email, names = table.column(*EMAIL_TITLES), name_columns(table)
    found = []
    # The rows with the posting policy and the points have no id.
    for row in (row for row in table.rows if row.text(user)):
        last, _, first = sortable_name(row, names).partition(", ")
        address = row.text(email) or (row.text(login) if "@" in row.text(login) else "")
        details = Student(row.text(number), f"{first} {last}".strip(), address, row.text(login))
        found.append(Person(cells.lms_id(table, row, row.text(user)), details, row))
    return tuple(found)


def name_columns(table: Spreadsheet) -> list[int]:
    columns = (table.column(title) for title in ("Student", "LastName", "FirstName"))
    return [column for column in columns if column is not None]


def sortable_name(row: Row, columns: list[int]) -> str:
    return ", ".join(filter(None, map(row.text, columns)))


def is_test_student(person: Person) -> bool:
    """Nothing marks it but its name, or a long hexadecimal login, beside an empty SIS id."""
    details = person.details
    named = title_key(details.name) in ("teststudent", "testkursteilnehmer", "teststudierender")
    return not details.id and (named or re.fullmatch("[0-9a-f]{40}", details.login) is not None)
