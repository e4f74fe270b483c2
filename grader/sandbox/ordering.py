"""In which order the cells of a notebook are run: top to bottom, as the student ran them, or as they need."""

from dataclasses import replace
from typing import NamedTuple

from grader.core.code_errors import CodeError
from grader.core.notes import note
from grader.sandbox.attempts import Attempts, Order
from grader.sandbox.protocol import Outcome, Program
from grader.sandbox.replies import Report


class OrderedRun(NamedTuple):
    order: Order
    outcome: Outcome


def as_executed(program: Program) -> Order | None:
    """By the execution counts, with the cells that were never run at the end. None if they tell nothing."""
    counts = {i: cell.execution_count for i, cell in enumerate(program.cells) if cell.execution_count}
    never_run = tuple(i for i in range(len(program.cells)) if i not in counts)
    executed = sorted(counts, key=counts.__getitem__)
    if not counts or (
        executed == sorted(executed) and not any(program.cells[i].source.strip() for i in never_run)
    ):
        return None
    return Order((*executed, *never_run), never_run)


def best_run(attempts: Attempts) -> OrderedRun:
    program = attempts.job.program
    downwards, executed = Order(tuple(range(len(program.cells)))), as_executed(program)
    report = attempts.run(downwards, _moved(executed) if executed else ())
    first = _repaired(attempts, downwards, report)
    if executed is None or attempts.over_budget:
        return first
    if not report.order_matters and (executed.cells == downwards.cells or not _has_errors(report.outcome)):
        return first
    second = _repaired(attempts, executed, attempts.run(executed))
    if _answers(first.outcome) == _answers(second.outcome):
        return first
    counts = [cell.execution_count for cell in program.cells if cell.execution_count]
    # A count that occurs twice is left from an earlier session. An order that fails is not the whole story.
    is_credible = len(set(counts)) == len(counts) and second.order == executed
    second = _noted(second, "sandbox.order_executed")
    runs = [second, first] if is_credible else [first, second]
    best, other = sorted(runs, key=lambda run: _gaps(attempts, run.outcome))
    return OrderedRun(best.order, replace(best.outcome, alternative=other.outcome))


def _moved(executed: Order) -> tuple[int, ...]:
    ran = [index for index in executed.cells if index not in executed.never_run]
    return executed.never_run if ran == sorted(ran) else executed.cells


def _repaired(attempts: Attempts, order: Order, report: Report) -> OrderedRun:
    """If a cell needs a name that a later one defines, try them the other way round."""
    run = OrderedRun(order, report.outcome)
    if (
        report.working_order in (None, order.cells)
        or attempts.over_budget
        or not _gaps(attempts, run.outcome)
    ):
        return run
    working = Order(report.working_order or (), order.never_run)
    outcome = attempts.run(working).outcome
    if _gaps(attempts, outcome) < _gaps(attempts, run.outcome):
        return _noted(OrderedRun(working, outcome), "sandbox.order_needed")
    return run


def _noted(run: OrderedRun, key: str) -> OrderedRun:
    return OrderedRun(run.order, replace(run.outcome, notes=(*run.outcome.notes, note(key))))


def _has_errors(outcome: Outcome) -> bool:
    return bool(outcome.errors) or any(isinstance(result, CodeError) for result in outcome.returns)


def _gaps(attempts: Attempts, outcome: Outcome) -> int:
    unanswered = [
        name in outcome.failures or outcome.values.get(name, ...) is ... for name in attempts.job.names
    ]
    return sum(unanswered) + sum(isinstance(result, CodeError) for result in outcome.returns)


def _answers(outcome: Outcome) -> object:
    returns = [None if isinstance(result, CodeError) else [result] for result in outcome.returns]
    return outcome.values, outcome.failures.keys(), returns
