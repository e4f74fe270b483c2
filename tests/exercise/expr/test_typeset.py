import re
from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from grader.core.errors import Place
from grader.core.values import Table
from grader.exercise.expr import typeset
from grader.exercise.expr.expression import EvaluationError, Expression
from grader.exercise.topics.registry import functions

VALUES = {
    "a": 3, "b": -2, "c": Fraction(1, 4), "xs": [1, 2], "many": list(range(50)), "s": frozenset({1, 2}),
    "t": Table(("r",), ("k",), ((7,),)),
}  # fmt: skip


class Bare:
    separator = ", "

    def symbol(self, name):
        return name

    def word(self, text):
        return text

    def value(self, value):
        return (
            rf"\frac{{{value.numerator}}}{{{value.denominator}}}" if type(value) is Fraction else str(value)
        )


def expression(source):
    return Expression(source, Place("sample.yaml"), functions())


@pytest.mark.parametrize(
    ("source", "formula", "working"),
    [
        ("(a + b) / a", r"\frac{a + b}{a}", r"\frac{3 + (-2)}{3}"),
        ("a - (a - c)", "a - (a - c)", r"3 - (3 - \frac{1}{4})"),
        ("c ** 2 * b", r"{c}^{2} \cdot b", r"{(\frac{1}{4})}^{2} \cdot (-2)"),
        ("a if b > 0 else -a", "-a", "-3"),
        ("len(many) / a", r"\frac{|many|}{a}", r"\frac{50}{3}"),
        ("len(s - s)", r"|s \setminus s|", "0"),
        ("sum(x * a for x in xs)", r"\sum_{x \in xs} x \cdot a", r"1 \cdot 3 + 2 \cdot 3"),
        ("sum(many)", r"\sum many", None),
        ("1 + sum(many)", r"1 + \sum many", "1 + 1225"),
        ('t["r", "k"] + 1', "t[r, k] + 1", "7 + 1"),
        ("log(a, 2)", r"\log_{2}(a)", r"\log_{2}(3)"),
        ("[x / a for x in xs]", None, r"(\frac{1}{3}, \frac{2}{3})"),
        ("{x for x in many if x > a}", None, None),
        ("row_sums(t)", "row sums(t)", None),
        ("1 + max(*xs)", None, None),
    ],
)
def test_formula_and_working(source, formula, working):
    found = [setter(expression(source), VALUES, Bare()) for setter in (typeset.formula, typeset.working)]
    assert [tex and re.sub(r"\\left|\\right", "", tex) for tex in found] == [formula, working]


def test_each_entry_of_a_mapping_gets_its_working():
    found = typeset.entries(expression("{x: x + a for x in xs}"), VALUES, Bare())
    assert found == {1: "1 + 3", 2: "2 + 3"}


ARITHMETIC = st.recursive(
    st.sampled_from(["a", "b", "c", "2"]),
    lambda inner: st.one_of(
        st.builds("({}) {} ({})".format, inner, st.sampled_from("+-*/"), inner),
        st.builds(
            str.format, st.sampled_from(["-({})", "({}) ** 2", "sum([{0}, {0}])", "prod([{0}, b])"]), inner
        ),
        st.builds("harmonic_mean({}, {})".format, inner, inner),
    ),
    max_leaves=6,
)


def as_python(tex):
    code = re.sub(r"\\left|\\right", "", tex).replace(r"\cdot", "*").replace("^", "**")
    while r"\frac" in code or "{" in code:
        code, count = re.subn(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))", code)
        # Braces only group for TeX; a reader does not see them.
        code = code if count else re.sub(r"\{([^{}]*)\}\*\*\{2\}", r"\1**2", code)
    return re.sub(r"\d+", r"Fraction(\g<0>)", code)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(ARITHMETIC)
def test_the_brackets_keep_the_meaning(source):
    try:
        value = expression(source).evaluate(VALUES)
    except EvaluationError:
        assume(False)
    names = {"Fraction": Fraction, "a": Fraction(3), "b": Fraction(-2), "c": Fraction(1, 4)}
    for setter in (typeset.formula, typeset.working):
        try:
            assert eval(as_python(setter(expression(source), VALUES, Bare())), names) == value
        except ZeroDivisionError:  # the function defines 0/0; its formula does not
            assert "harmonic_mean" in source
