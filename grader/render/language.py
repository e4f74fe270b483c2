"""The grader's own words in a course's language, and that language's way to write numbers."""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import cache, lru_cache
from pathlib import Path

import yaml

from grader.core import storage
from grader.core.errors import GraderError, Place
from grader.core.notes import Note
from grader.core.values import Number
from grader.render import decimals

_BUNDLED = Path(__file__).with_name("translations")
_CODE = re.compile(r"[A-Za-z]{2,8}([-_][A-Za-z0-9]{1,8})*")
_PARAM = re.compile(r"\{(\w+)\}")
# The base loader reads every scalar as text, so that `no` stays a word.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Language:
    def __init__(self, code: str, own: Mapping[str, str] | None = None) -> None:
        self.code = code
        self._base = re.split("[-_]", code)[0].lower()
        self._own = dict(own or {})
        self._found: dict[str, str | None] = {}
        self.decimal_mark = self.say("format.decimal_mark")

    def say(self, key: str, /, **params: object) -> str:
        """The entry `key` with its `{params}` put in. With `count=1`, `key_one` is preferred."""
        text = self._text(key + "_one") if params.get("count") in (1, "1") else None
        if text is None:
            text = self._text(key)
        if text is None:
            # Results may come from another version. The bare key says more than a lost report.
            return " ".join([key, *(f"{name}={value}" for name, value in params.items())])
        if not params:
            return text
        return _PARAM.sub(lambda found: self._param(params.get(found[1], found[0])), text)

    def note(self, note: Note) -> str:
        return self.say(note.key, **note.params)

    def number(self, number: Number, digits: int | None = None) -> str:
        """To `digits` significant digits. By default in full, or to four if the digits never end."""
        if digits:
            written = decimals.rounded(number, digits)
        else:
            written = decimals.exactly(number) or decimals.rounded(number, 4)
        return str(written).replace(".", self.decimal_mark)

    def missing(self) -> list[str]:
        """The keys that fall back to English."""
        return [key for key in english() if self._translated(key) is None]

    def _param(self, value: object) -> str:
        return self.number(value) if isinstance(value, float | Fraction) else str(value)

    def _translated(self, key: str) -> str | None:
        area, _, name = key.partition(".")
        return self._own.get(key, _area(self._base, area).get(name))

    def _text(self, key: str) -> str | None:
        if key not in self._found:
            text = self._translated(key)
            # A translated plural reads better than an English singular.
            if text is None and self._translated(key.removesuffix("_one")) is None:
                area, _, name = key.partition(".")
                text = _area("en", area).get(name)
            self._found[key] = text
        return self._found[key]


@lru_cache(maxsize=32)
def language_for(code: str, course_root: Path | None = None) -> Language:
    """A bundled language, with whatever the course's `translations/CODE.yaml` adds or replaces."""
    if not _CODE.fullmatch(code):
        raise GraderError(f"{code!r} is not a language code such as en, de or pt-BR")
    path = course_root / "translations" / f"{code}.yaml" if course_root else None
    return Language(code, _read_own(path) if path and path.is_file() else None)


def english() -> dict[str, str]:
    """Every entry, by key."""
    areas = sorted(path.stem for path in (_BUNDLED / "en").glob("*.yaml"))
    return {f"{area}.{name}": text for area in areas for name, text in _area("en", area).items()}


@cache
def _area(code: str, area: str) -> Mapping[str, str]:
    path = _BUNDLED / code / f"{area}.yaml"
    if not area.isidentifier() or not path.is_file():
        return {}
    return yaml.load(path.read_bytes(), _LOADER) or {}


def _read_own(path: Path) -> dict[str, str]:
    text = storage.read_text(path, limit_mb=1)
    try:
        root = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        cause = f"this is not valid YAML: {error.problem}. Put each text in double quotes"
        raise GraderError(cause, Place(path, line)) from None
    except (yaml.YAMLError, RecursionError):
        raise GraderError("this is not valid YAML", Place(path)) from None
    own: dict[str, str] = {}
    for area, entries, _ in _entries(root, path):
        for name, node, place in _entries(entries, path):
            key = f"{area}.{name}"
            if key in own:
                raise GraderError(f"{key} is given twice", place)
            own[key] = _checked(key, node, place)
    return {key: text for key, text in own.items() if text}


def _entries(node: yaml.Node | None, path: Path) -> list[tuple[str, yaml.Node, Place]]:
    if node is None or node.value == "":
        return []
    if not isinstance(node, yaml.MappingNode):
        cause = "expected areas such as `sheet:`, each with indented `key: text` lines"
        raise GraderError(cause, Place(path, node.start_mark.line + 1))
    return [(str(key.value), value, Place(path, key.start_mark.line + 1)) for key, value in node.value]


def _checked(key: str, node: yaml.Node, place: Place) -> str:
    area, _, name = key.partition(".")
    entries = _area("en", area)
    plural = entries.get(name.removesuffix("_one"))
    if name not in entries and plural is None:
        from difflib import get_close_matches

        near = get_close_matches(key, english(), 1)
        raise GraderError(f"unknown key {key}" + (f"; did you mean {near[0]}?" if near else ""), place)
    if not isinstance(node, yaml.ScalarNode):
        raise GraderError(f"{key} must be a text; put it in double quotes", place)
    known = set(_PARAM.findall(f"{entries.get(name, '')} {plural}"))
    if unknown := sorted(set(_PARAM.findall(node.value)) - known):
        allowed = ", ".join(f"{{{param}}}" for param in sorted(known)) or "no placeholder"
        raise GraderError(f"{key} uses {{{unknown[0]}}}, but can use {allowed}", place)
    return str(node.value)
