"""Takes names and ids out of what a tutor sees."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from grader.course.model import Owner

HIDDEN = "▒▒▒"
_WORD = re.compile(r"(?:[^\W\d_][\u0300-\u036f]*)+|\d+(?:\.\d+)*")
_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+")
_ABOUT_A_PERSON = re.compile(rf"(?i){HIDDEN}|(?<![a-z])(id|matri|matr\b|student|name|author|autor|team)")
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


class Names:
    """Hides anybody's id, login, address and full name, and each part of the writers' own names."""

    def __init__(self, owners: Iterable[Owner]) -> None:
        self._phrases: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        for owner in owners:
            for member in owner.members:
                names = [*_spellings(member.name), *(name[::-1] for name in _spellings(member.name))]
                ids = [*_spellings(member.id), *_spellings(member.login), *_spellings(member.id.lstrip("0"))]
                # A classmate's short id, or a name of one word, is too likely to be part of an answer.
                for phrase in (*(n for n in names if len(n) > 1), *(i for i in ids if len("".join(i)) > 4)):
                    self._phrases[phrase[0]].add(phrase)

    def hide(self, text: str, writers: Iterable[Owner]) -> str:
        own: set[tuple[str, ...]] = set()
        for owner in writers:
            own.update(_spellings(owner.id), _spellings(owner.name))
            for member in owner.members:
                own.update(_spellings(member.id), _spellings(member.login))
                own.update((word,) for name in _spellings(member.name) for word in name if len(word) > 1)
        short = {phrase for phrase in own if _could_be_an_answer("".join(phrase))}
        lines = (self._line(line, own - short) for line in _EMAIL.sub(HIDDEN, text).split("\n"))
        return "\n".join(self._line(line, short) if _ABOUT_A_PERSON.search(line) else line for line in lines)

    def _line(self, line: str, own: set[tuple[str, ...]]) -> str:
        found = list(_WORD.finditer(line))
        words = tuple(_folded(word[0]) for word in found)
        parts, done, at = [], 0, 0
        while at < len(words):
            phrases = (*own, *self._phrases.get(words[at], ()))
            length = max((len(each) for each in phrases if words[at : at + len(each)] == each), default=0)
            if length:
                parts += [line[done : found[at].start()], HIDDEN]
                done = found[at + length - 1].end()
            at += length or 1
        return "".join(parts) + line[done:]


def _could_be_an_answer(text: str) -> bool:
    return len(text) < (5 if text.isdigit() else 2)


def _spellings(name: str) -> set[tuple[str, ...]]:
    """As words, for `Müller` also `Mueller`."""
    name = unicodedata.normalize("NFC", name).casefold()
    forms = (name, name.translate(_SPELLED_OUT))
    return {words for form in forms if (words := tuple(map(_folded, _WORD.findall(form))))}


def _folded(word: str) -> str:
    if word.isascii():
        return word.lower()
    return "".join(
        char for char in unicodedata.normalize("NFD", word.casefold()) if not unicodedata.combining(char)
    )
