"""The class page's charts, as bars that a template draws. Every bar comes with its figure as text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grader.render import formats
from grader.render.language import Language
from grader.term.statistics import StepStatistics, Way, distribution

COMMONEST = 3
"""Ways to fail a step that are shown without unfolding."""
_WEAK_DISCRIMINATION = 0.1


@dataclass(frozen=True, slots=True)
class Bar:
    label: str
    count: int
    size: float
    """In percent of the room that the chart has."""
    kind: str = ""
    """A CSS class, or the tag by which the table finds these students."""


@dataclass(frozen=True, slots=True)
class StepChart:
    name: str
    exercise: str
    remarks: list[str]
    success: str
    outcomes: list[Bar]
    difficulty: str
    discrimination: str
    weak: bool
    ways: list[Bar]


def histogram(shares: Sequence[float]) -> list[Bar]:
    counts = distribution(shares)
    tallest = max(*counts, 1)
    return [Bar(f"{10 * at}–{10 * at + 10}", n, round(100 * n / tallest, 1)) for at, n in enumerate(counts)]


def way_label(way: Way, language: Language) -> str:
    if way.kind == "mistake" and way.name:
        return way.name
    if way.kind == "group":
        return language.say("report.way_group", name=way.name)
    return way.name or language.say(f"report.verdict_{way.kind}")


def _figure(number: float | None, language: Language) -> str:
    return "–" if number is None else formats.fixed(language, number, 2).replace("-", "−")


def step_chart(numbers: StepStatistics, tags: Mapping[tuple[str, Way], str], language: Language) -> StepChart:
    step, marked, r, telling = numbers.step, numbers.marked, numbers.discrimination, numbers.telling

    def bar(label: str, count: int, kind: str) -> Bar:
        return Bar(label, count, round(100 * count / (marked + numbers.awaiting), 1), kind)

    shares = {"full": numbers.full, "partly": numbers.partly, "none": marked - numbers.full - numbers.partly}
    shares["open"] = numbers.awaiting
    remarks = [language.say("report.points", count=formats.points(language, step.max_points))]
    if numbers.policy:
        remarks.append(language.say(f"report.verdict_{numbers.policy}"))
    if numbers.awaiting:
        remarks.append(language.say("report.not_marked", count=numbers.awaiting))
    return StepChart(
        name=step.name,
        exercise=step.exercise,
        remarks=remarks,
        success=formats.percent(language, numbers.full / marked) if telling else "–",
        outcomes=[bar(language.say(f"report.outcome_{key}"), n, key) for key, n in shares.items() if n],
        difficulty=_figure(numbers.difficulty if telling else None, language),
        discrimination=_figure(r if telling else None, language),
        weak=telling and r is not None and r < _WEAK_DISCRIMINATION,
        ways=[bar(way_label(way, language), count, tags[step.name, way]) for way, count in numbers.ways],
    )
