"""Which commit of a branch is the hand-in."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from grader.course.model import LatePolicy
from grader.intake.git.history import Commit
from grader.intake.git.work import Work

_COMPARED = 100
"""How far back a late hand-in is followed to the commit that completed it."""


@dataclass(frozen=True, slots=True)
class Choice:
    commit: Commit | None
    """None if nothing was handed in."""
    reason: Literal["last", "on_time", "asked_late", "first_late", "too_late"] = "last"
    """With `on_time` and `too_late`, later work was passed over."""


def cutoff(deadline: datetime, policy: LatePolicy | None) -> datetime:
    return deadline.astimezone(UTC) + timedelta(minutes=policy.grace_minutes if policy else 0)


def choose(
    commits: Sequence[Commit],
    work_at: Callable[[Commit], Work],
    sheet: str,
    deadline: datetime | None,
    policy: LatePolicy | None,
) -> Choice:
    """`commits` are newest first.

    The last commit before the deadline counts. A later one never replaces it unasked, since a tidy-up after
    the deadline would bring a penalty. Under a late policy, a late commit counts if the student asks for
    that, or if nothing was answered on time.
    """
    tip = commits[0]
    if deadline is None or tip.time <= cutoff(deadline, policy):
        return Choice(tip if work_at(tip).exists else None)
    count = next((i for i, commit in enumerate(commits) if commit.time <= cutoff(deadline, policy)), None)
    late = commits[:count]
    on_time = commits[count] if count is not None and work_at(commits[count]).exists else None
    accepted = [commit for commit in late if policy and _earns(commit, deadline, policy)]
    if asked := next((commit for commit in accepted if _asks(commit, sheet)), None):
        return Choice(asked, "asked_late")
    if on_time and work_at(on_time).state == work_at(tip).state:
        return Choice(on_time)
    if policy and not (on_time and work_at(on_time).is_begun):
        for candidates in (accepted, late):
            if candidates and work_at(candidates[0]).is_begun:
                return Choice(_completing(candidates, work_at), "first_late")
    if on_time:
        return Choice(on_time, "on_time")
    if not work_at(tip).exists:
        return Choice(None)
    return Choice(tip, "first_late") if policy else Choice(None, "too_late")


def _earns(commit: Commit, deadline: datetime, policy: LatePolicy) -> bool:
    days = -((deadline.astimezone(UTC) - commit.time) // timedelta(days=1))
    return (policy.max_days is None or days <= policy.max_days) and days * policy.percent_per_day < 100


def _asks(commit: Commit, sheet: str) -> bool:
    return re.search(rf"\[late +{re.escape(sheet)}\]", commit.subject, re.IGNORECASE) is not None


def _completing(commits: Sequence[Commit], work_at: Callable[[Commit], Work]) -> Commit:
    """Commits for other sheets do not make this one later."""
    found = commits[0]
    for commit in commits[1:_COMPARED]:
        if work_at(commit).state != work_at(found).state:
            break
        found = commit
    return found
