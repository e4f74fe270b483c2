from fractions import Fraction

import pytest

from tests.sandbox.submissions import notebook, why

SOURCE = """
seen = []
def f(a, times=1):
    while a is None: pass
    seen.append(a)
    return a * times
broken = 1 / 0
"""


def test_values_and_calls_share_one_process(sandbox):
    with sandbox.open(notebook(SOURCE)) as session:
        assert session.call("f", [Fraction(1, 3)], {"times": 2}) == Fraction(2, 3)
        assert session.value("seen") == [Fraction(1, 3)]
        assert session.value("broken").type == "ZeroDivisionError"
        assert session.value("unknown").type == session.call("unknown").type == "NameError"
        assert session.outcome.errors[0].line == 7


def test_a_limit_costs_one_call_until_the_budget_is_used_up(sandbox):
    with sandbox.open(notebook(SOURCE, cell_seconds=0.1, submission_seconds=0.15)) as session:
        assert session.call("f", [None]).type == "Timeout"
        assert session.call("f", [2]) == 2
        session.call("f", [None])
        assert why(session.call("f", [2])) == "limit_budget"


def test_an_argument_that_cannot_cross_is_the_callers_fault(sandbox):
    with (
        sandbox.open(notebook(SOURCE)) as session,
        pytest.raises(TypeError, match="object is no plain value"),
    ):
        session.call("f", [[object()]])
