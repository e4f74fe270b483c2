"""The words and figures of the class page's charts."""

from grader.render import formats
from grader.render.language import Language
from grader.term.statistics import Way


def way_label(way: Way, language: Language) -> str:
    if way.kind == "group":
        return language.say("report.way_group", name=way.name)
    return way.name or language.say(f"report.verdict_{way.kind}")


def figure(number: float | None, language: Language) -> str:
    return "–" if number is None else formats.fixed(language, number, 2).replace("-", "−")
