"""Tries an exercise over many draws."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from grader.core.errors import SpecError
from grader.exercise.spec.graph import texts
from grader.exercise.spec.model import Exercise
from grader.exercise.variants.drawing import Drawer, clashes, seed_for
from grader.exercise.variants.model import Flaw, Variant
from grader.exercise.variants.storing import encode

ENOUGH_VARIANTS = 500
_FULL_TRIALS = 12
_TELLING_REPEATS = 3
"""Fewer may be luck."""


@dataclass(frozen=True)
class Report:
    variants: tuple[Variant, ...]
    draws: int
    rejection_rate: float
    distinct: int
    """How many of the draws differ."""
    estimated_variants: int | None
    """None if no two draws were alike, so that there are too many to tell."""
    warnings: tuple[Flaw, ...]


def selftest(exercise: Exercise, digits: int = 3, draws: int = 200) -> Report:
    """Raises SpecError for what would stop a sheet or mark it wrongly."""
    drawer = Drawer(exercise, digits)
    # What steps draw, such as the order of choices, makes no other exercise of it.
    own = [name for name in exercise.draws if name.isidentifier()]
    count = draws if own else 1
    variants = tuple(drawer.draw(seed_for("sample", exercise.id, str(number))) for number in range(count))
    warnings = [flaw for step in exercise.steps for flaw in step.check(variants)]
    for variant, text in product(variants[:_FULL_TRIALS], texts(exercise)):
        for language in text.sources:
            text.expand(language, variant.values)
    seen = Counter(tuple(_recorded(variant, name) for name in own) for variant in variants)
    estimate = _estimate(seen) if own else 1
    rate = 1 - count / drawer.attempts
    warnings += _unavoided(variants[:50])
    first_draw = next((expression.place for expression in exercise.draws.values()), None)
    if count - len(seen) >= _TELLING_REPEATS and estimate is not None and estimate < ENOUGH_VARIANTS:
        warnings.append(
            Flaw(f"only about {estimate} distinct variants, so students will share numbers", first_draw)
        )
    if rate > 0.95:
        flaw = drawer.rejections.most_common(1)[0][0]
        warnings.append(Flaw(f"{rate:.0%} of draws are rejected; most often, {flaw.cause}", flaw.place))
    return Report(variants, count, rate, len(seen), estimate, tuple(warnings))


def _recorded(variant: Variant, name: str) -> str:
    try:
        return json.dumps(encode(variant.drawn[name]))
    except TypeError as error:
        raise SpecError(f"the draw '{name}': {error}", variant.exercise.draws[name].place) from None


def _estimate(seen: Counter[tuple[str, ...]]) -> int | None:
    """Chao's estimator of the number of kinds, from those seen once and twice."""
    times = Counter(seen.values())
    if times[1] == seen.total():
        return None
    return round(len(seen) + times[1] * (times[1] - 1) / (2 * (times[2] + 1)))


def _unavoided(variants: Sequence[Variant]) -> Iterator[Flaw]:
    for flaw, times in Counter(flaw for variant in variants for flaw in clashes(variant)).items():
        yield Flaw(f"{flaw.cause} in {times / len(variants):.0%} of variants", flaw.place)
