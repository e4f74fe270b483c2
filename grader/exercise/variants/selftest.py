"""Tries an exercise over many draws."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grader.answers.agreement import agrees, confusable
from grader.core.errors import SpecError
from grader.core.values import is_number, listed
from grader.exercise.expr.expression import EvaluationError
from grader.exercise.spec.graph import off_sheet, on_sheet
from grader.exercise.spec.model import CodeStep, Exercise, ValueStep
from grader.exercise.spec.text import Text
from grader.exercise.variants import cases
from grader.exercise.variants.drawing import Drawer, Flaw, clashes, seed_for
from grader.exercise.variants.model import Variant
from grader.exercise.variants.solving import mistaken
from grader.exercise.variants.storing import encode, readable

ENOUGH_VARIANTS = 500
_FULL_TRIALS = 12
_TELLING_REPEATS = 3
"""Fewer may be luck."""


@dataclass(frozen=True)
class Report:
    exercise: Exercise
    variants: tuple[Variant, ...]
    rejection_rate: float
    distinct: int
    """How many of `variants` differ."""
    estimated_variants: int | None
    """None if no two draws were alike, so that there are too many to tell."""
    warnings: tuple[Flaw, ...]


def selftest(exercise: Exercise, digits: int = 3, draws: int = 200) -> Report:
    """Raises SpecError for what would stop a sheet or mark it wrongly."""
    drawer = Drawer(exercise, digits)
    count = draws if exercise.draws else 1
    variants = tuple(drawer.draw(seed_for("sample", exercise.id, str(number))) for number in range(count))
    for variant in variants:
        _try_values(variant)
    for variant in variants[:_FULL_TRIALS]:
        _try_texts_and_code(variant)
    seen = Counter(map(_identity, variants))
    estimate = _estimate(seen) if exercise.draws else 1
    rate = 1 - count / drawer.attempts
    warnings = [*_undiagnosed(variants), *_guessable(variants)]
    first_draw = next((expression.place for expression in exercise.draws.values()), None)
    if count - len(seen) >= _TELLING_REPEATS and estimate is not None and estimate < ENOUGH_VARIANTS:
        warnings.append(
            Flaw(f"only about {estimate} distinct variants, so students will share numbers", first_draw)
        )
    if rate > 0.95:
        flaw = drawer.rejections.most_common(1)[0][0]
        warnings.append(Flaw(f"{rate:.0%} of draws are rejected; most often, {flaw.cause}", flaw.place))
    return Report(exercise, variants, rate, len(seen), estimate, tuple(warnings))


def _identity(variant: Variant) -> str:
    for name, value in variant.drawn.items():
        try:
            encode(value)
        except TypeError as error:
            raise SpecError(f"the draw '{name}': {error}", variant.exercise.draws[name].place) from None
    return json.dumps(encode(list(variant.drawn.values())))


def _estimate(seen: Counter[str]) -> int | None:
    """Chao's estimator of the number of kinds, from those seen once and twice."""
    times = Counter(seen.values())
    if times[1] == seen.total():
        return None
    return round(len(seen) + times[1] * (times[1] - 1) / (2 * (times[2] + 1)))


def _try_values(variant: Variant) -> None:
    for step in variant.exercise.steps:
        for route in step.routes if isinstance(step, ValueStep) else ():
            if step.name in route.names or not agrees(
                route.evaluate(variant.values), variant.values[step.name], 9
            ):
                raise SpecError(f"{route} is no other way to the answer to '{step.name}'", route.place)
        if isinstance(step, ValueStep) and step.options:
            options, answer = step.options.evaluate(variant.values), variant.values[step.name]
            if not isinstance(options, list | tuple | frozenset | dict):
                raise SpecError(f"{step.options} is not a list of labels", step.options.place)
            single = not isinstance(answer, list | tuple | frozenset | dict)
            if single and not any(agrees(answer, option, 12) for option in listed(options)):
                raise SpecError(
                    f"the answer {answer!s} is not among the options {step.options}", step.options.place
                )


def _try_texts_and_code(variant: Variant) -> None:
    exercise = variant.exercise
    for part in (*on_sheet(exercise), *off_sheet(exercise)):
        if isinstance(part, Text):
            for language in part.sources:
                part.expand(language, variant.values)
    for step in exercise.steps:
        if isinstance(step, CodeStep):
            cases.examples(variant, step)
            if cases.hidden(variant, step) != cases.hidden(variant, step):
                raise SpecError(f"the reference '{step.name}' gives different results each time", step.place)


def _undiagnosed(variants: Sequence[Variant]) -> Iterator[Flaw]:
    first = variants[0]
    for step in first.exercise.steps:
        if not isinstance(step, ValueStep):
            continue
        for mistake in step.mistakes:
            if any(mistake.name in mistaken(variant, step) for variant in variants):
                continue
            try:
                mistake.value.evaluate(first.values)
                if mistake.when:
                    mistake.when.evaluate(first.values)
            except EvaluationError as error:
                raise SpecError(f"the mistake '{mistake.name}': {error.cause}", error.place) from None
            yield Flaw(f"the mistake '{mistake.name}' of '{step.name}' never applies", mistake.value.place)
    trials = variants[:50]
    for flaw, times in Counter(flaw for variant in trials for flaw in clashes(variant)).items():
        yield Flaw(f"{flaw.cause} in {times / len(trials):.0%} of variants", flaw.place)


def _guessable(variants: Sequence[Variant]) -> Iterator[Flaw]:
    first = variants[0]
    for step in first.exercise.steps if len(variants) >= 20 else ():
        if not isinstance(step, ValueStep):
            continue
        answers = [variant.values[step.name] for variant in variants]
        texts = [json.dumps(readable(answer), ensure_ascii=False) for answer in answers]
        common, times = Counter(texts).most_common(1)[0]
        if is_number(answers[0]) and all(map(is_number, answers)):
            middle = sorted(answers)[len(answers) // 2]
            near = sum(confusable(middle, answer, first.digits_for(step)) for answer in answers)
            common, times = (f"{float(middle):.3g}", near) if near > times else (common, times)
        # With two labels, one of them suits half the class however well they are balanced.
        two_labels = len(set(texts)) <= 2 and not is_number(answers[0])
        if times / len(answers) > (0.75 if two_labels else 0.5):
            cause = (
                f"the answer {common[:60]} to '{step.name}' would suit {times / len(answers):.0%} of students"
            )
            yield Flaw(cause, step.place)
