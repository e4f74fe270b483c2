"""All that a sheet says, in order and in no particular format."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import get_args

from grader.course.model import Paper
from grader.exercise.variants.model import Case
from grader.render.language import Language, language_for
from grader.render.literals import literal
from grader.render.math.atoms import one_line
from grader.render.sheet import answers
from grader.render.sheet.shapes import Kind, Shape, shape_of
from grader.render.text import document
from grader.render.text.document import Blocks, Node
from grader.render.text.prose import Prose
from grader.render.worked import reasoning
from grader.sandbox.protocol import Limits
from grader.steps.protocol import Question, Step

_EXPLAINED = tuple(kind for kind in get_args(Kind) if kind != "any")


@dataclass(frozen=True)
class Task:
    name: str
    number: str
    points: str
    ask: Blocks
    """With a coding step's examples."""
    expected: Node
    """The name to define and the kind of answer."""
    shape: Shape
    digits: int
    cases: tuple[Case, ...]
    code: str
    """The blank answer, or the solved one."""
    calculation: Blocks
    explanation: Blocks


@dataclass(frozen=True)
class Part:
    """An exercise."""

    key: str
    heading: Node
    points: str
    text: Blocks
    conventions: Blocks
    given: str
    tasks: tuple[Task, ...]
    prose: Prose


@dataclass(frozen=True)
class Content:
    language: Language
    solved: bool
    course: str
    title: str
    owner: str
    facts: str
    rules: Blocks
    """How answers are written and marked."""
    parts: tuple[Part, ...]
    limits: Limits


def content_of(paper: Paper, solved: bool) -> Content:
    language = language_for(paper.course.language, paper.course.root)
    parts = tuple(_part(Prose(variant, language), n, solved) for n, variant in enumerate(paper.variants, 1))
    kinds = frozenset(kind for part in parts for task in part.tasks for kind in task.shape.kinds())
    title = one_line(paper.sheet.title or paper.sheet.id)
    return Content(
        language=language,
        solved=solved,
        course=one_line(paper.course.title),
        title=language.say("sheet.solution_title", title=title) if solved else title,
        owner=one_line(_owner(paper, language)),
        facts=_facts(paper, language),
        rules=() if solved else _rules(language, paper.course.digits, kinds),
        parts=parts,
        limits=paper.course.limits,
    )


def _owner(paper: Paper, language: Language) -> str:
    owner = paper.owner
    if owner.team:
        members = ", ".join(member.name or member.id for member in owner.members)
        return language.say("sheet.team", name=owner.name or owner.id, members=members)
    return f"{owner.name} ({owner.id})" if owner.name and owner.name != owner.id else owner.id


def _facts(paper: Paper, language: Language) -> str:
    facts = [_points(language, sum((step.points for _, _, step in paper.steps()), Fraction()))]
    if deadline := paper.sheet.deadline:
        local = deadline.astimezone(paper.course.timezone) if paper.course.timezone else deadline
        parts = {
            "year": local.year,
            "month": f"{local:%m}",
            "day": f"{local:%d}",
            "time": f"{local:%H:%M %Z}",
        }
        facts.append(language.say("sheet.due", **parts).strip())
    return " · ".join(facts)


@lru_cache(maxsize=256)
def _points(language: Language, points: Fraction) -> str:
    return language.say("sheet.points", count=points)


@lru_cache(maxsize=256)
def _rules(language: Language, digits: int, kinds: frozenset[str]) -> Blocks:
    lines = [language.say(f"sheet.write_{kind}", digits=digits) for kind in _EXPLAINED if kind in kinds]
    general = language.say("sheet.rules", count=digits)
    listing = document.bullets(document.paragraph(document.with_code(line)) for line in lines)
    return (document.paragraph(document.with_code(general)), listing)


def _part(prose: Prose, number: int, solved: bool) -> Part:
    exercise, language = prose.variant.exercise, prose.language
    return Part(
        key=prose.variant.key,
        heading=document.span(
            language.say("sheet.exercise", number=number), " ", document.run_in(prose.blocks(exercise.title))
        ),
        points=_points(language, sum((step.points for step in exercise.steps), Fraction())),
        text=prose.blocks(exercise.text),
        conventions=document.led_by(language.say("sheet.conventions"), prose.blocks(exercise.conventions)),
        given=answers.given(prose.variant),
        tasks=tuple(_task(prose, step, f"{number}.{n}", solved) for n, step in enumerate(exercise.steps, 1)),
        prose=prose,
    )


def _task(prose: Prose, step: Step, number: str, solved: bool) -> Task:
    variant = prose.variant
    name, shape, digits = variant.name(step), shape_of(variant, step), variant.digits_for(step)
    question = step.question(variant)
    shown = "\n".join(answers.example(name, case, digits) for case in question.examples)
    return Task(
        name=name,
        number=number,
        points=_points(prose.language, step.points),
        ask=prose.blocks(step.ask) + (Node("fence", shown),) * bool(shown),
        expected=_expected(prose, name, shape, question),
        shape=shape,
        digits=digits,
        cases=question.examples,
        code=answers.solved(prose, step) if solved else question.stub or answers.outline(prose, name, shape),
        calculation=reasoning(prose, step) if solved else (),
        explanation=prose.blocks(step.explain) if solved else (),
    )


def _expected(prose: Prose, name: str, shape: Shape, question: Question) -> Node:
    language = prose.language
    parts: list[Node | str] = [Node("code", name), ": ", described(language, shape)]
    if shape.title and shape.item and shape.item.title:
        rows, columns = (one_line(prose.notation.word(part.title)) for part in (shape, shape.item))
        parts += ["; ", language.say("sheet.axes", rows=rows, columns=columns)]
    if options := [Node("code", option) for option in choices(prose, shape)]:
        parts += ["; ", language.say("sheet.options"), " ", document.joined(options, ", ")]
    for note in question.notes:
        parts += ["; ", language.note(note)]
    return document.span(*parts)


def choices(prose: Prose, shape: Shape) -> list[str]:
    """The labels that the answer or its items may be, as Python."""
    while shape.item:
        shape = shape.item
    return [literal(answers.as_written(prose, option)) for option in shape.options or ()]


def described(language: Language, shape: Shape) -> str:
    """Such as "a list of numbers"."""
    item = shape.item.item if shape.kind == "table" and shape.item else shape.item
    if item is None or item.kind == "any":
        return language.say(f"sheet.kind_{shape.kind}")
    return language.say(f"sheet.kind_{shape.kind}_of", items=language.say(f"sheet.items_{item.kind}"))
