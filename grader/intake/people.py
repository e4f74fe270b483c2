"""Finding people in the roster: by id, e-mail address, login or team."""

import re
from collections.abc import Iterable, Mapping

from grader.course.model import Owner, Student

Ids = frozenset[str]
NOBODY: Ids = frozenset()


class Directory:
    def __init__(self, students: Iterable[Student], owners: Mapping[str, Owner] | None = None) -> None:
        self.owners = owners or {}
        members = [(member, owner) for owner in self.owners.values() for member in owner.members]
        self.owner_of = {member.id: owner.id for member, owner in members}
        self.students = {student.id: student for student in (*(member for member, _ in members), *students)}
        self._index: dict[tuple[str, str], Ids] = {}
        for student in self.students.values():
            digits = student.id.lstrip("0") if student.id.isdigit() else ""
            fields = {"id": student.id, "email": student.email, "login": student.login, "digits": digits}
            for kind, text in fields.items():
                # A placeholder that a whole class shares identifies nobody, so a few of them will do.
                if text and len(known := self._find(kind, text)) < 10:
                    self._index[kind, text.casefold()] = known | {student.id}
        for member, owner in members:
            for name in (owner.name, owner.id) if owner.team else ():
                self._index["team", name.casefold()] = self.by_team(name) | {member.id}

    def _find(self, kind: str, text: str) -> Ids:
        return self._index.get((kind, text.casefold()), NOBODY)

    def by_id(self, text: str) -> Ids:
        return self._find("id", text)

    def by_team(self, text: str) -> Ids:
        return self._find("team", text)

    def by_email(self, text: str) -> Ids:
        return self._find("email", text) or (self.by_id(text) if "@" in text else NOBODY)

    def by_login(self, text: str) -> Ids:
        """A roster without logins may use them as ids, and some sites log in with the address."""
        as_id = frozenset(id for id in self.by_id(text) if not self.students[id].login)
        return self._find("login", text) or as_id or self.by_email(text)

    def but_for_zeros(self, text: str) -> Ids:
        """Those whose id is this number, with any leading zeros."""
        return self._find("digits", text.lstrip("0")) if text.isdigit() else NOBODY

    def named(self, name: str) -> Ids:
        """Whom the name of a file, folder or repository stands for."""
        name = name.strip()
        return self.by_id(name) or self.by_team(name) or self.by_login(name)

    def owners_named(self, name: str) -> set[str]:
        return {self.owner_of[id] for id in self.named(name) if id in self.owner_of}

    def hinted(self, name: str) -> Ids:
        """Whose an unmatched name might be. Only for the instructor to read."""
        words = {*re.split(r"[\W_]+", name), *re.split(r"[\s/]+", name), *re.findall(r"\d+", name)}
        return NOBODY.union(*map(self.named, words)) or NOBODY.union(*map(self.but_for_zeros, words))
