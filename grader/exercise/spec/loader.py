"""From an exercise file to a checked `Exercise`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from grader.core import strict_yaml
from grader.core.errors import SpecError
from grader.exercise.spec import graph
from grader.exercise.spec.compiler import Compiler
from grader.exercise.spec.fields import validate
from grader.exercise.spec.model import Exercise
from grader.exercise.spec.schema import ExerciseKeys
from grader.exercise.topics import registry


def load_exercise(
    path: Path, solutions_dir: Path, functions: Mapping[str, registry.Function] | None = None
) -> Exercise:
    spec = Compiler(path, strict_yaml.load(path, SpecError), solutions_dir, functions or registry.functions())
    keys = validate(ExerciseKeys, spec.document, path, SpecError)
    spec = replace(spec, names=_names(keys, spec))
    draws = spec.at("draw").named_expressions(keys.draw, random=True)
    lets = spec.at("let").named_expressions(keys.let)
    steps = tuple(step.step(name, spec.at("steps", name)) for name, step in keys.steps.items())
    answers = {step.name: expression for step in steps if (expression := step.expression())}
    nodes, needs = graph.ordered(draws | lets | answers)
    symbols = {name: spec.at("symbols", name).text(symbol) for name, symbol in keys.symbols.items()}
    exercise = Exercise(
        id=path.stem,
        path=path,
        title=spec.at("title").text(keys.title or {"": path.stem.replace("_", " ")}),
        topic=keys.topic,
        text=spec.at("text").optional_text(keys.text),
        conventions=spec.at("conventions").optional_text(keys.conventions),
        notation=keys.notation,
        symbols=symbols | {step.name: step.symbol for step in steps if step.symbol},
        words=keys.words,
        given=tuple(keys.given),
        draws=draws,
        lets=lets,
        requires=spec.at("require").expressions(keys.require),
        steps=steps,
        graph=nodes,
        needs=needs,
    )
    graph.check_uses(exercise, spec.at("given").place)
    return exercise


def _names(keys: ExerciseKeys, spec: Compiler) -> frozenset[str]:
    seen: dict[str, str] = {}
    for section, names in (("draw", keys.draw), ("let", keys.let), ("steps", keys.steps)):
        for name in names:
            if name in seen:
                raise SpecError(
                    f"'{name}' is already defined in '{seen[name]}'", spec.at(section, name).place
                )
            seen[name] = section
    return frozenset(seen)
