import math
from fractions import Fraction as F

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.core.errors import Place, SpecError
from grader.exercise.expr.expression import BoundError, EvaluationError, Expression
from grader.exercise.topics.registry import functions


def value(source, **values):
    return Expression(source, Place("spec.yaml", 7), functions()).evaluate(values)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("0.1 + 0.2", F(3, 10)),
        ("4 / 2", F(2)),
        ("7 // 2", 3),
        ("2 ** -2", F(1, 4)),
        ("1e-3", F(1, 1000)),
        ("010", 10),
        ("1 +\n  2", 3),
        ("log(8, 2)", 3.0),
        ("round(5 / 2)", 3),
        ("round(-0.125, 2)", F(-13, 100)),
        ("mean([1, 2])", F(3, 2)),
        ("no", "no"),
        ("[yes, true]", ["yes", "true"]),
        ("argmax({'a': 1, 'b': 2})", "b"),
        ("[w for w in {'b', 'c', 'a'}]", ["a", "b", "c"]),
        ("normalize(table('ab', 'xy', [[1, 3], [1, 1]]), 'columns')['a', 'y']", F(3, 4)),
        ("[10, 20, 30][4 / 2]", 30),
    ],
)
def test_exact_value_and_type(source, expected):
    result = value(source)
    assert (result, type(result)) == (expected, type(expected))


@pytest.mark.parametrize(
    "source",
    [
        "[(a, b) for a in range(4) for b in range(a) if (a + b) % 2]",
        "{k: v * 2 for k, v in {'a': 1, 'b': 2}.items()}",
        "1 < 2 <= 2 != 3 and not 4 in [1] or 0",
        "[*range(3), *[7]][1:-1]",
        "sorted({1, 2, 3} - {2} | {9}, reverse=True)",
        "' '.join('A b'.lower().split()[::-1])",
        "[[x * y for y in range(x)] for x in range(3)]",
        "sum(i * x for i, x in enumerate([5, 6])) if all([1, True]) else -1",
        "dict(zip('ab', reversed([1, 2]))).get('c', max(3, 4))",
    ],
)
def test_agrees_with_python(source):
    assert value(source) == eval(source)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    st.recursive(
        st.sampled_from(["1", "2", "7", "0.25", "0.1", "30"]),
        lambda inner: st.tuples(inner, st.sampled_from("+-*/"), inner).map(lambda p: f"({''.join(p)})"),
        max_leaves=8,
    )
)
def test_arithmetic_agrees_with_sympy(source):
    try:
        result = value(source)
    except EvaluationError as error:
        assert "divides by zero" in error.cause
    else:
        assert sympy.Rational(result) == sympy.sympify(source, rational=True)


def test_logarithm_of_a_number_too_small_for_a_float():
    assert value("log(1 / 10 ** 400)") == pytest.approx(-400 * math.log(10))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("__import__('os')", "unknown function"),
        ("x.__class__", "not allowed"),
        ("'{0.__class__}'.format(1)", "not allowed"),
        ("__builtins__", "not allowed"),
        ("(lambda: 1)()", "only listed functions"),
        ("f'{x}'", "f-string"),
        ("sqr(2)", "did you mean 'sqrt'"),
        ("sqrt(1, 2)", "too many"),
        ("randint(1, 6)", "only in 'draw' and 'cases'"),
        ("1 +", "not an expression"),
        ("0,5", "decimal point"),
        ("b'x'", "not allowed"),
        ("(" * 500 + "1" + ")" * 500, "not an expression"),
        ("+".join(["1"] * 5000), "nested too deeply"),
    ],
)
def test_refused_when_loaded(source, cause):
    with pytest.raises(SpecError, match=cause) as caught:
        Expression(source, Place("spec.yaml", 7), functions())
    assert str(caught.value).startswith("spec.yaml:7: ")


@pytest.mark.parametrize(
    "source",
    [
        "9 ** 9 ** 9",
        "range(10 ** 12)",
        "[0] * 10 ** 10",
        "'a' * 10 ** 10",
        "[[0] * 100000] * 100000",
        "sum(1 for a in range(99999) for b in range(99999))",
        "[0 for a in range(99999) if a in range(99999)]",
        "sum([1 / n for n in range(1, 99999)])",
        "factorial(10 ** 6)",
        "prod([10 ** 1000] * 9999)",
    ],
)
def test_endless_work_is_cut_off(source):
    with pytest.raises(BoundError):
        value(source)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("1 / 0", "divides by zero"),
        ("log(0)", "positive"),
        ("(-1) ** 0.5", "not a real number"),
        ("exp(1000)", "too large for a float"),
        ("argmax([1, 1])", "tied"),
        ("2 ^ 3", r"write \*\*"),
        ("1 if false else 2", "not a condition"),
        ("sum({1: 5})", r"\.values\(\)"),
        ("{'a': 1}['b']", "no entry 'b'"),
    ],
)
def test_what_has_no_value_says_why(source, cause):
    with pytest.raises(EvaluationError, match=cause):
        value(source)
