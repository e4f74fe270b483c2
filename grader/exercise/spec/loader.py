"""From an exercise file to a checked `Exercise`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

from grader.core.errors import Place, SpecError
from grader.exercise.expr.expression import Expression
from grader.exercise.spec import document, graph
from grader.exercise.spec.fields import validate
from grader.exercise.spec.model import CodeStep, Exercise, Mistake, RubricStep, Step, ValueStep
from grader.exercise.spec.modules import load_reference
from grader.exercise.spec.schema import CodeKeys, ExerciseKeys, RubricKeys, ValueKeys
from grader.exercise.spec.text import Text
from grader.exercise.topics import registry

_Path: TypeAlias = tuple[str | int, ...]


def load_exercise(
    path: Path, solutions_dir: Path, functions: Mapping[str, registry.Function] | None = None
) -> Exercise:
    return _Builder(path, solutions_dir, functions or registry.functions()).exercise()


class _Builder:
    def __init__(self, path: Path, solutions: Path, functions: Mapping[str, registry.Function]) -> None:
        self.path = path
        self.solutions = solutions
        self.functions = functions
        self.document = document.load(path, SpecError)
        self.keys = validate(ExerciseKeys, self.document, path, SpecError)

    def place(self, at: _Path) -> Place:
        return Place(self.path, document.line_of(self.document, at))

    def expression(self, source: str, at: _Path, random: bool = False) -> Expression:
        return Expression(source, self.place(at), self.functions, random)

    def text(self, sources: Mapping[str, str], at: _Path) -> Text:
        return Text(sources, self.place(at), self.functions)

    def optional_text(self, sources: Mapping[str, str] | None, at: _Path) -> Text | None:
        return self.text(sources, at) if sources else None

    def exercise(self) -> Exercise:
        keys = self.keys
        self.refuse_twice_defined()
        draws = {name: self.expression(source, ("draw", name), True) for name, source in keys.draw.items()}
        lets = {name: self.expression(source, ("let", name)) for name, source in keys.let.items()}
        steps = tuple(self.step(name, step) for name, step in keys.steps.items())
        nodes, needs = graph.ordered(
            draws | lets | {s.name: s.value for s in steps if isinstance(s, ValueStep)}
        )
        symbols = {name: self.text(symbol, ("symbols", name)) for name, symbol in keys.symbols.items()}
        for name, step in keys.steps.items():
            if isinstance(step, ValueKeys) and step.symbol:
                symbols[name] = self.text(step.symbol, ("steps", name, "symbol"))
        exercise = Exercise(
            id=self.path.stem,
            path=self.path,
            title=self.text(keys.title or {"": self.path.stem.replace("_", " ")}, ("title",)),
            topic=keys.topic,
            text=self.optional_text(keys.text, ("text",)),
            conventions=self.optional_text(keys.conventions, ("conventions",)),
            notation=keys.notation,
            symbols=symbols,
            words=keys.words,
            given=tuple(keys.given),
            draws=draws,
            lets=lets,
            requires=tuple(self.expression(source, ("require", i)) for i, source in enumerate(keys.require)),
            steps=steps,
            graph=nodes,
            needs=needs,
        )
        graph.check_uses(exercise, self.place(("given",)))
        return exercise

    def refuse_twice_defined(self) -> None:
        seen: dict[str, str] = {}
        for section, names in (("draw", self.keys.draw), ("let", self.keys.let), ("steps", self.keys.steps)):
            for name in names:
                if name in seen:
                    raise SpecError(
                        f"'{name}' is already defined in '{seen[name]}'", self.place((section, name))
                    )
                seen[name] = section

    def step(self, name: str, keys: ValueKeys | CodeKeys | RubricKeys) -> Step:
        at = ("steps", name)
        ask, explain = self.text(keys.ask, (*at, "ask")), self.optional_text(keys.explain, (*at, "explain"))
        common = (name, self.place(at), ask, keys.points, explain)
        if isinstance(keys, RubricKeys):
            rubric = self.text(keys.rubric, (*at, "rubric"))
            return RubricStep(*common, rubric, self.optional_text(keys.answer, (*at, "answer")))
        if isinstance(keys, CodeKeys):
            if not keys.cases and not keys.tests:
                raise SpecError(f"the coding step '{name}' needs 'cases' or 'tests'", self.place(at))
            return CodeStep(
                *common,
                reference=load_reference(self.solutions / keys.solution, name, self.place((*at, "solution"))),
                digits=keys.digits,
                examples=tuple(self.expression(s, (*at, "examples", i)) for i, s in enumerate(keys.examples)),
                cases={
                    group: self.expression(s, (*at, "cases", group), True) for group, s in keys.cases.items()
                },
                repeats=keys.repeats,
                tests=self.test_file(keys.tests, (*at, "tests")) if keys.tests else None,
            )
        return ValueStep(
            *common,
            value=self.expression(keys.value, (*at, "value")),
            digits=keys.digits,
            mistakes=tuple(
                self.mistake(mistake, keys, (*at, "mistakes", mistake)) for mistake in keys.mistakes
            ),
            options=self.expression(keys.options, (*at, "options")) if keys.options else None,
            formula=self.optional_text(keys.formula, (*at, "formula")),
            working=self.optional_text(keys.working, (*at, "working")),
            probability=keys.probability,
            routes=tuple(self.expression(s, (*at, "routes", i)) for i, s in enumerate(keys.routes)),
        )

    def mistake(self, name: str, step: ValueKeys, at: _Path) -> Mistake:
        keys = step.mistakes[name]
        value, say = self.expression(keys.value, (*at, "value")), self.text(keys.say, (*at, "say"))
        when = self.expression(keys.when, (*at, "when")) if keys.when else None
        return Mistake(name, value, say, keys.credit, when)

    def test_file(self, name: str, at: _Path) -> Path:
        for folder in (self.solutions, self.solutions.parent, self.solutions.parent / "tests"):
            if (folder / name).is_file():
                return folder / name
        raise SpecError(f"there is no test file {Place(self.solutions / name)}", self.place(at))
