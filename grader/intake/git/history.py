"""Branches and commits."""

from dataclasses import dataclass
from datetime import UTC, datetime

from grader.intake import names
from grader.intake.git.store import RepositoryError, View

_LAST_SECOND = int(datetime(2999, 1, 1, tzinfo=UTC).timestamp())
USUAL_DEFAULTS = ("main", "master")


@dataclass(frozen=True, slots=True)
class Commit:
    id: str
    time: datetime
    """The committer's date, which is whatever the committer's computer said."""
    subject: str = ""


@dataclass(frozen=True, slots=True)
class Branch:
    name: str
    tip: Commit
    is_head: bool = False
    diverged: bool = False
    """The local branch and the fetched one each have commits of their own."""


def branches_of(view: View) -> list[Branch]:
    """One for each name. A fetched branch counts if there is no local one, or if it continues that."""
    listing = view.ask(
        "for-each-ref", "--format=%(HEAD)%00%(objectname)%00%(committerdate:unix)%00%(refname)"
    )
    local: dict[str, Branch] = {}
    fetched: dict[str, Branch] = {}
    for line in listing.split(b"\n")[:-1]:
        head, id, seconds, reference = names.clean(line.decode("utf-8", "surrogateescape")).split("\0")
        kind, _, name = reference.removeprefix("refs/").partition("/")
        tip = Commit(id, _time(seconds))
        if kind == "heads":
            local[name] = Branch(name, tip, head == "*")
        elif kind == "remotes" and not name.endswith("/HEAD"):
            remote, _, name = name.partition("/")
            if remote == "origin" or name not in fetched:
                fetched[name] = Branch(name, tip)
    merged = {name: _newer(view, local[name], fetched[name]) for name in local.keys() & fetched.keys()}
    return sorted((fetched | local | merged).values(), key=lambda branch: branch.name)


def _newer(view: View, local: Branch, fetched: Branch) -> Branch:
    if local.tip.id == fetched.tip.id:
        return local
    base = view.ask("merge-base", local.tip.id, fetched.tip.id).decode().strip()
    if base == local.tip.id:
        return Branch(local.name, fetched.tip, local.is_head)
    return Branch(local.name, local.tip, local.is_head, diverged=base != fetched.tip.id)


def default_branch(view: View, branches: list[Branch]) -> Branch | None:
    """None if the repository has no commit."""
    if head := next((branch for branch in branches if branch.is_head), None):
        return head
    if detached := view.ask("rev-parse", "--quiet", "--verify", "HEAD").decode().strip():
        return Branch("HEAD", history(view, detached)[0], is_head=True)
    # A server's HEAD may name `master` although only `main` was ever pushed.
    usual = [branch for branch in branches if branch.name in USUAL_DEFAULTS] or branches
    if len(usual) > 1:
        raise RepositoryError("the repository has several branches and none is its default; set its HEAD")
    if not usual and view.has_objects():
        raise RepositoryError("the repository holds objects, but no branch; clone it again")
    return usual[0] if usual else None


def history(view: View, tip: str) -> list[Commit]:
    """The states that the branch has been in, newest first. A merged branch counts from its merge."""
    listing = view.ask("rev-list", "--first-parent", "--format=%x00%H%x00%ct%x00%s", tip, "--")
    rows = [
        line.decode("utf-8", "replace").split("\0", 3) for line in listing.split(b"\n") if line[:1] == b"\0"
    ]
    if not rows:
        raise RepositoryError("the repository's branch names no commit; clone it again")
    return [Commit(id, _time(seconds), subject) for _, id, seconds, subject in rows]


def _time(seconds: str) -> datetime:
    """A date that makes no sense is after every deadline."""
    sensible = seconds.isascii() and seconds.isdigit() and len(seconds) < 15
    return datetime.fromtimestamp(min(int(seconds), _LAST_SECOND) if sensible else _LAST_SECOND, UTC)
