"""An expression: parsed and checked once, then evaluated exactly."""

import ast
import re
import warnings
from collections.abc import Mapping
from copy import copy
from random import Random

from grader.core.errors import Place, SpecError
from grader.core.values import Value
from grader.exercise.expr.evaluation import Evaluation, Watcher
from grader.exercise.expr.syntax import Checker
from grader.exercise.topics.registry import Function

MAX_LENGTH = 20_000


class EvaluationError(SpecError):
    """The expression has no value for these inputs."""


class BoundError(EvaluationError):
    """The expression passed a bound on size or work."""


class Expression:
    _watcher: Watcher | None = None

    def __init__(
        self, source: str, place: Place, functions: Mapping[str, Function], random: bool = False
    ) -> None:
        self.source = source.strip()
        self.place = place
        self.functions = functions
        if len(source) > MAX_LENGTH:
            raise SpecError(f"an expression may have at most {MAX_LENGTH:,} characters", place)
        checker = Checker(functions, random)
        try:
            self.tree = _parse(self.source)
            checker.visit(self.tree)
        except SyntaxError as error:
            raise SpecError(f"{self} is not an expression: {error.msg}", place) from None
        except (ValueError, OverflowError) as error:
            raise SpecError(f"in {self}: {error}", place) from None
        except (RecursionError, MemoryError):
            raise SpecError(f"{self} is nested too deeply", place) from None
        self.names = frozenset(checker.names)

    def __str__(self) -> str:
        text = " ".join(self.source.split())
        return f"`{text if len(text) <= 70 else text[:67] + '...'}`"

    def part(self, node: ast.expr) -> "Expression":
        return Expression(ast.unparse(node), self.place, self.functions)

    def watched(self, watcher: Watcher) -> "Expression":
        """A copy that passes the value of each node of `tree` through `watcher`."""
        watched = copy(self)
        watched._watcher = watcher
        return watched

    def evaluate(self, values: Mapping[str, Value], rng: Random | None = None) -> Value:
        return self.value_of(self.tree, values, rng)

    def value_of(self, node: ast.expr, values: Mapping[str, Value], rng: Random | None = None) -> Value:
        try:
            value: Value = Evaluation(self.functions, rng, self._watcher).value(node, values)
        except (OverflowError, RecursionError, MemoryError) as error:
            if "range" in str(error):  # a float overflowed, which other numbers may avoid
                raise EvaluationError(f"{self} is too large for a float", self.place) from None
            raise BoundError(f"{self} is too large to compute: {error}", self.place) from None
        except ZeroDivisionError:
            raise EvaluationError(f"{self} divides by zero", self.place) from None
        except KeyError as error:
            raise EvaluationError(
                f"{self} cannot be computed: there is no entry {error}", self.place
            ) from None
        except Exception as error:  # a course's own function may raise anything
            raise EvaluationError(f"{self} cannot be computed: {error}", self.place) from None
        return value


def _parse(source: str) -> ast.expr:
    if not source:
        raise ValueError("it is empty")
    if re.fullmatch(r"0[0-9]+", source):
        source = str(int(source))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # The brackets let an expression run over several lines.
        tree = ast.parse(f"({source.replace(chr(0xA0), ' ')}\n)", mode="eval").body
    if re.fullmatch(r"-?[0-9]+,[0-9]+", source):
        raise ValueError("a comma makes a pair; write a decimal point, or put the pair in brackets")
    return tree
