"""Draws until a variant is a good one."""

import hmac
import json
from collections import Counter
from collections.abc import Mapping
from random import Random

from grader.core.errors import SpecError
from grader.core.values import Value
from grader.exercise.expr.expression import BoundError, EvaluationError
from grader.exercise.spec.model import Exercise
from grader.exercise.variants.model import Flaw, Variant
from grader.exercise.variants.solving import holds, refuse_odd_answers

MAX_ATTEMPTS = 2000
_PROBES = 150


def seed_for(secret: str, *parts: str) -> str:
    return hmac.new(secret.encode(), json.dumps(parts).encode(), "sha256").hexdigest()[:32]


class Drawer:
    def __init__(self, exercise: Exercise, digits: int, prefix: str = "") -> None:
        self.exercise = exercise
        self.digits = digits
        self.prefix = prefix
        self.attempts = 0
        self.rejections: Counter[Flaw] = Counter()
        self._unavoidable: int | None = None
        # A condition is tried as soon as its names have values, so that a bad draw costs little.
        position = {name: index for index, name in enumerate(exercise.graph)}
        self._due = [(max((position.get(n, -1) for n in c.names), default=-1), c) for c in exercise.requires]

    def draw(self, seed: str, kept: Mapping[str, Value] | None = None) -> Variant:
        """The first good variant for `seed`. Values in `kept` were issued already and stay."""
        kept = kept or {}
        settled = self.exercise.draws.keys() <= kept.keys()
        flaws: Counter[Flaw] = Counter()
        best: tuple[int, Variant] | None = None
        for attempt in range(1 if settled else MAX_ATTEMPTS):
            self.attempts += 1
            variant = self._attempt(seed, attempt, kept)
            found = [variant] if isinstance(variant, Flaw) else clashes(variant)
            if isinstance(variant, Variant):
                if not found or settled or len(found) <= self._floor():
                    return variant
                if best is None or len(found) < best[0]:
                    best = (len(found), variant)
            flaws[found[0]] += 1
            self.rejections[found[0]] += 1
        if best:
            return best[1]
        flaw = flaws.most_common(1)[0][0]
        prelude = "" if settled else f"no usable variant in {MAX_ATTEMPTS:,} draws; most often, "
        raise SpecError(prelude + flaw.cause, flaw.place)

    def _attempt(self, seed: str, attempt: int, kept: Mapping[str, Value]) -> Variant | Flaw:
        exercise = self.exercise
        values: dict[str, Value] = {}
        try:
            if flaw := self._unmet(-1, values):
                return flaw
            for index, (name, expression) in enumerate(exercise.graph.items()):
                if name not in exercise.draws:
                    values[name] = expression.evaluate(values)
                elif name in kept:
                    values[name] = kept[name]
                else:
                    values[name] = expression.evaluate(
                        values, Random(int(seed_for(seed, name, str(attempt)), 16))
                    )
                if flaw := self._unmet(index, values):
                    return flaw
            refuse_odd_answers(exercise, values)
        except BoundError:
            raise
        except EvaluationError as error:
            return Flaw(error.cause, error.place)
        drawn = {name: values[name] for name in exercise.draws}
        return Variant(exercise, self.prefix, self.digits, seed_for(seed, "cases"), drawn, values)

    def _unmet(self, index: int, values: Mapping[str, Value]) -> Flaw | None:
        for due, condition in self._due:
            if due == index and not holds(condition, values):
                return Flaw(f"the `require` condition {condition} is not met", condition.place)
        return None

    def _floor(self) -> int:
        """The fewest clashes that the exercise allows: two labels, say, leave room for one mistake only."""
        if self._unavoidable is None:
            counts: list[int] = []
            for attempt in range(MAX_ATTEMPTS):
                variant = self._attempt("probe", attempt, {})
                if isinstance(variant, Variant):
                    counts.append(len(clashes(variant)))
                    if not counts[-1] or len(counts) == _PROBES:
                        break
            self._unavoidable = min(counts, default=0)
        return self._unavoidable


def clashes(variant: Variant) -> list[Flaw]:
    return [flaw for step in variant.exercise.steps for flaw in step.clashes(variant)]


def sample(exercise: Exercise, number: int, digits: int = 3, prefix: str = "") -> Variant:
    """A variant that belongs to no student, the same for the same `number`."""
    return Drawer(exercise, digits, prefix).draw(seed_for("sample", exercise.id, str(number)))
