"""The flags of `results.json`, sorted into kinds and put into the course's language."""

import re
from dataclasses import dataclass

from grader.render.language import Language

_KINDS = {
    kind: re.compile(pattern, re.DOTALL)
    for kind, pattern in {
        "copied": r"copied",
        "missing_package": r"missing_package",
        "worked_at_home": r"worked_at_home",
        "late": r"late: (?P<days>\d+) days?",
        "late_in_lms": r"late in the LMS, .*",
        "time_replaced": r"recorded time replaces \w+'s (?P<detail>.*)",
        "stale": r"stale tutor's mark[^:]*: (?P<detail>.*)",
        "above_maximum": r"tutor's mark above the maximum[^:]*: (?P<detail>.*)",
        "other_maximum": r"tutor's mark given under another maximum: (?P<detail>.*)",
        "other_automatic": r"automatic mark changed since the tutor's: (?P<detail>.*)",
        "unused": r"tutor's mark not used: (?P<detail>.*)",
    }.items()
}
_ROUTINE = ("copied", "missing_package", "late", "time_replaced", "stale")


@dataclass(frozen=True, slots=True)
class Flag:
    kind: str
    detail: str = ""
    routine: bool = False
    """It asks for nothing, or the page reports its cause in a place of its own."""

    def __str__(self) -> str:
        return f"{self.kind}: {self.detail}" if self.detail else self.kind


def worded(flag: str, language: Language) -> Flag:
    """A flag that has no translation stands as it is."""
    for kind, pattern in _KINDS.items():
        if found := pattern.fullmatch(flag):
            parts = found.groupdict("")
            detail = (
                language.say("report.days", count=parts["days"])
                if "days" in parts
                else parts.get("detail", "")
            )
            return Flag(language.say(f"report.flag_{kind}"), detail, kind in _ROUTINE)
    return Flag(flag)
