from tests.sandbox.submissions import notebook


def notes(outcome):
    return [note.key for note in outcome.notes]


def test_cells_that_only_work_as_they_were_run(sandbox):
    outcome = sandbox.run(notebook("x = n / 4", "n = 2", counts=[2, 1]))
    assert (outcome.values, outcome.errors) == ({"x": 0.5}, ())


def test_the_same_with_the_counts_cleared(sandbox):
    cells = "y = ...", "z = y + 1", "x = g()", "def g(): return n", "y = x * 2", "n = 3"
    outcome = sandbox.run(notebook(*cells))
    assert (outcome.values, notes(outcome)) == ({"x": 3, "y": 6, "z": 7}, ["sandbox.order_needed"])


def test_where_both_orders_run_the_one_that_the_student_saw_comes_first(sandbox):
    outcome = sandbox.run(notebook("n = 1", "x = n", "n = 2", counts=[1, 3, 2]))
    assert (outcome.values, outcome.alternative.values) == ({"x": 2}, {"x": 1})
    assert notes(outcome) == ["sandbox.order_executed"]


def test_counts_from_several_sessions_are_not_trusted(sandbox):
    outcome = sandbox.run(notebook("n = 1", "x = n", "n = 2", "pass", counts=[1, 3, 2, 2]))
    assert (outcome.values, outcome.alternative.values) == ({"x": 1}, {"x": 2})


def test_a_setup_cell_that_was_run_again_last(sandbox):
    outcome = sandbox.run(notebook("n = 1", "x = n", "n = 2", "y = n", counts=[9, 2, 3, 4]))
    assert outcome.values == {"x": 1, "y": 2}


def test_a_cell_that_was_never_run_adds_answers_but_changes_none(sandbox):
    outcome = sandbox.run(notebook("x = 1", "x = 0\ny = 2", counts=[1, None]))
    assert outcome.values == {"x": 1, "y": 2}
    assert outcome.alternative.values == {"x": 0, "y": 2}


def test_an_order_that_changes_nothing_is_not_mentioned(sandbox):
    outcome = sandbox.run(notebook("x = 1", "y = 2", "y = 2", counts=[3, 2, 1]))
    assert (outcome.values, outcome.alternative, outcome.notes) == ({"x": 1, "y": 2}, None, ())


def test_a_circle_of_needs_is_an_error(sandbox):
    assert sandbox.run(notebook("x = y", "y = x")).failures.keys() == {"x", "y"}
