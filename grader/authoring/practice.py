"""Practising in the terminal: fresh numbers, and a verdict on each answer at once."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from grader.authoring.shelf import Shelf
from grader.core.errors import GraderError, Place
from grader.core.given import Given
from grader.core.results import StepMark
from grader.core.values import Table, is_number
from grader.exercise.expr.expression import Expression
from grader.exercise.expr.syntax import suggestion
from grader.exercise.spec.model import Exercise
from grader.exercise.topics.registry import functions
from grader.intake.model import Unreadable
from grader.intake.reading import read_file
from grader.marking.marks import calls_for, mark_function, mark_values
from grader.render.report.feedback import error_summary, group_details, judge, mistake_text, reasons
from grader.render.sheet import answers
from grader.render.text.prose import Prose
from grader.render.worked import worked
from grader.render.writers import plain
from grader.sandbox.host import Sandbox
from grader.sandbox.protocol import Job, Limits
from grader.steps.protocol import Step

_WIDTH = 96
_CALCULATOR = ("log", "log2", "log10", "exp", "sqrt", "abs", "set")


def choose(shelf: Shelf, topic: str) -> list[Exercise]:
    """The exercises of a topic, or the one of that name."""
    exercises = [item for item in shelf.exercises() if isinstance(item, Exercise)]
    wanted = re.sub(r"[ -]", "_", topic.lower())
    topics = list(dict.fromkeys(exercise.topic for exercise in exercises if exercise.topic))
    if found := [exercise for exercise in exercises if wanted in (exercise.topic, exercise.id.lower())]:
        return found
    hint = suggestion(wanted, [*topics, *(exercise.id for exercise in exercises)])
    raise GraderError(f"there is no topic '{topic}'{hint or '.'} The topics are: {', '.join(topics)}")


def typed(line: str, step: Step, true: object) -> Given:
    """What was typed, as a value. Sums like `3/5 * 2/4` are worked out; other text is read by the marker."""
    if isinstance(true, str) or (is_number(true) and re.fullmatch(r"[\d\s.,%-]+", line)):
        return line.strip("\"'")
    try:
        calculator = {name: functions()[name] for name in _CALCULATOR}
        expression = Expression(line.replace("^", "**"), step.place, calculator)
        value = expression.evaluate({name: name for name in expression.names})
    except GraderError:
        return line
    return (
        line
        if isinstance(true, frozenset) and isinstance(expression.tree, ast.Name | ast.Constant)
        else value
    )


@dataclass
class Practice:
    prose: Prose
    say: Callable[[str], None]
    ask: Callable[[str], str]
    """Raises EOFError when there is no more input."""
    given: dict[str, Given] = field(default_factory=dict)

    def run(self) -> None:
        exercise, earned, possible = self.prose.variant.exercise, 0.0, Fraction(0)
        self.say(f"\n{self.prose.plain(exercise.title)}\n")
        for text in filter(None, (exercise.text, exercise.conventions)):
            self.say(plain.write(self.prose.blocks(text), _WIDTH) + "\n")
        self.say(self.words("how", digits=self.prose.variant.digits))
        for number, step in enumerate(exercise.steps, 1):
            self.say(f"\n{number}. {plain.write(self.prose.blocks(step.ask), _WIDTH)}")
            for line in self.hints(step):
                self.say(line)
            if (points := self.attempts(step)) is not None:
                earned, possible = earned + points, possible + step.points
        language = self.prose.language
        self.say(
            "\n" + self.words("total", points=language.number(earned), of=language.number(float(possible)))
        )

    def words(self, key: str, **params: str | int) -> str:
        return self.prose.language.say(f"authoring.{key}", **params)

    def hints(self, step: Step) -> Iterator[str]:
        variant = self.prose.variant
        question, true = step.question(variant), step.solution(variant).value
        yield from (answers.example(step.name, case, variant.digits_for(step)) for case in question.examples)
        if step.runs_code:
            yield self.words("file")
        else:
            if question.options:
                yield self.words("options", options=self.prose.value_plain(list(question.options)))
            if isinstance(true, Table):
                rows, columns = (self.prose.value_plain(list(labels)) for labels in (true.rows, true.columns))
                yield self.words("table", rows=rows, columns=columns)
            elif isinstance(true, dict):
                yield self.words("mapping", keys=self.prose.value_plain(list(true)))
            if step.digits:
                yield self.words("digits", digits=step.digits)

    def attempts(self, step: Step) -> float | None:
        """The points of the last try; None for what is not marked here."""
        points = None if step.runs_code else 0.0
        while (line := self.ask(step.name).strip()) and line != "?":
            if step.by_tutor:
                break
            mark = self.mark_file(step, line) if step.runs_code else self.mark_value(step, line)
            if mark is None:
                continue
            self.feedback(step, mark)
            points = mark.points
            if mark.points == mark.max_points:
                return points
            self.say("   " + self.words("again"))
        if line:
            self.given.pop(step.name, None)
            self.say(plain.write(worked(self.prose, step), _WIDTH))
        return None if step.by_tutor else points

    def mark_value(self, step: Step, line: str) -> StepMark:
        true = step.solution(self.prose.variant).value
        value = typed(line, step, true)
        if isinstance(true, dict) and isinstance(value, list | tuple) and len(value) == len(true):
            value = dict(zip(true, value, strict=True))
        self.given[step.name] = value
        return mark_values(self.prose.variant, self.given)[step.name]

    def mark_file(self, step: Step, line: str) -> StepMark | None:
        variant, path = self.prose.variant, Path(line.strip("\"'")).expanduser()
        submission = read_file(path, names=[step.name]) if path.is_file() else None
        if submission is None or isinstance(submission, Unreadable):
            missing = self.words("no_file", file=str(Place(path)))
            self.say("   " + (self.prose.language.note(submission.cause) if submission else missing))
            return None
        job = Job(
            submission.program, (step.name,), calls_for({step.name: step.hidden_cases(variant)}), 0, Limits()
        )
        with Sandbox(unconfined=True) as sandbox:  # it is the student's own code, on their own machine
            return mark_function(variant, step, sandbox.run(job))

    def feedback(self, step: Step, mark: StepMark) -> None:
        language, text = self.prose.language, mistake_text(step, mark)
        lines = [
            language.say(judge(mark).key) + ".",
            self.prose.plain(text),
            *reasons(mark, language, text is not None),
        ]
        for group in mark.groups:
            lines += [f"{language.say(key)}: {detail}" for key, detail in group_details(group, answers=True)]
        if mark.error:
            lines.append(error_summary(mark.error))
        for line in filter(None, lines):
            self.say(f"   {line}")
