"""Whose a repository or a branch is, by its name."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from grader.course.model import Owner
from grader.intake.git.work import Wanted
from grader.intake.people import Directory


class Names:
    def __init__(self, owners: Mapping[str, Owner]) -> None:
        self.exactly = Directory((), owners).owners_named

    def ends_in_one(self, name: str) -> bool:
        return bool(self.exactly(name)) or any(self._prefixed(name))

    def match(self, names: Sequence[str], wanted: Wanted) -> dict[str, set[str]]:
        """The owners that each name fits. A name for another sheet is left out.

        A prefix, as in `sheet1-ID` or `student/ID`, must plainly be one: `mary-ann` is not `ann`.
        """
        readings = {name: list(self._prefixed(name)) for name in names if not self.exactly(name)}
        uses = Counter(prefix for found in readings.values() for prefix, _ in found)
        matched = {}
        for name in names:
            plain = [
                (prefix, owners)
                for prefix, owners in readings.get(name, ())
                if uses[prefix] > 1
                or prefix.endswith("/")
                or wanted.is_named(prefix)
                or wanted.is_another(prefix)
            ]
            if not plain:
                matched[name] = self.exactly(name)
            elif not wanted.is_another(plain[0][0]):
                matched[name] = plain[0][1]
        return matched

    def _prefixed(self, name: str) -> Iterator[tuple[str, set[str]]]:
        """The shortest prefix first."""
        for separator in re.finditer(r"[-_/]", name):
            if owners := self.exactly(name[separator.end() :]):
                yield name[: separator.end()].casefold(), owners
