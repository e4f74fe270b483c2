"""How late a hand-in is, and what that costs."""

from datetime import UTC, datetime, timedelta
from fractions import Fraction

from grader.course.model import LatePolicy

_DAY = timedelta(days=1)


def days_late(time: datetime, deadline: datetime, policy: LatePolicy | None) -> int:
    """Periods of 24 hours begun since the deadline; 0 within the grace."""
    # Python subtracts two times of one zone by the wall clock, which is wrong when the clocks change.
    overdue = time.astimezone(UTC) - deadline.astimezone(UTC)
    if overdue <= timedelta(minutes=policy.grace_minutes if policy else 0):
        return 0
    return -(-overdue // _DAY)


def penalty_percent(days: int, policy: LatePolicy | None) -> Fraction:
    if policy is None or days == 0:
        return Fraction(0)
    if policy.max_days is not None and days > policy.max_days:
        return Fraction(100)
    return min(Fraction(100), days * policy.percent_per_day)
