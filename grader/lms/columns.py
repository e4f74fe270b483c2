"""Which column of a gradebook is a sheet's."""

import re

from grader.core.errors import GraderError, Place
from grader.core.listing import listed
from grader.course.spreadsheet import title_key
from grader.lms.memory import Memory
from grader.lms.system import System


def assignment_column(system: System, heading: re.Pattern[str], wanted: str) -> tuple[int, re.Match[str]]:
    """The `wanted` one, the last export's, the one called like the sheet, or the only one that is free.

    `heading` fits an assignment's column, with the groups `title` and `number`.
    """
    table, course, sheet = system.spreadsheet(), system.context.course, system.context.sheet
    key = f"{system.name}_assignment"
    titles = map(table.header.text, range(len(table.header.cells)))
    found = {column: match for column, title in enumerate(titles) if (match := heading.fullmatch(title))}
    if wanted := wanted or system.memory.texts[key]:
        whole = heading.fullmatch(wanted)
        number, title = whole.group("number", "title") if whole else (wanted, wanted)
        choices = [
            [c for c in found if number and found[c]["number"] == number],
            [c for c in found if not (whole and number) and title_key(found[c]["title"]) == title_key(title)],
        ]
    else:
        own = (title_key(sheet.id), title_key(sheet.title))
        taken = {Memory(course, other).texts[key] for other in course.sheets.values()}
        choices = [
            [c for c in found if title_key(found[c]["title"]) in own],
            [c for c in found if title_key(re.split(r":| [-–] ", found[c]["title"])[0]) in own],
            list(found) if taken.isdisjoint(match[0] for match in found.values()) else [],
        ]
    columns = next(filter(None, choices), [])
    if len(columns) != 1:
        raise GraderError(
            f"cannot tell which assignment is {wanted or sheet.id}; name it with --assignment, by title or "
            f"number. This gradebook has: {listed([match[0] for match in found.values()], 30) or 'none'}. "
            "If it is missing, publish it, export the gradebook again and give that to --lms-table",
            Place(table.path),
        )
    stored = Memory(course, sheet)
    stored.texts[key] = found[columns[0]][0]
    stored.save()
    return columns[0], found[columns[0]]
