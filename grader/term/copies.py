"""Answers that fit a classmate's numbers and not one's own. The method is in docs/copies.md."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from math import comb, prod

from grader.course.model import Owner, Paper
from grader.errors import GraderError, UnfinishedError
from grader.marking.results import Copy
from grader.term.copies_odds import Odds
from grader.term.copies_trace import BLANK, CARRIED, FOREIGN, OWN, Trace, trace

__all__ = ["Trace", "find_copies", "trace"]

LIMIT = 0.01
"""The accepted chance that anybody in an honest class is flagged."""
_WHOLE_SHARE = 0.8
"""Of `LIMIT`, for whole copies; the rest is for partial ones."""

# With these bounds the work for one owner does not grow with the class.
_LARGEST_SAMPLE = 3000
_SMALLEST_SAMPLE = 400
_COMMONEST = 1000
_CANDIDATES = 8


@dataclass(frozen=True)
class _Lead:
    suspect: Trace
    source: Trace
    chance: float


def find_copies(traces: Sequence[Trace], paper: Paper | None = None) -> tuple[Copy, ...]:
    """Strongest first. Any `paper` of the sheet lets a close case be decided with extra variants."""
    if len({each.layout for each in traces}) > 1:
        raise UnfinishedError(
            "these results are from different versions of the sheet; grade all of them again"
        )
    if len(traces) < 2 or not traces[0].given:
        return ()
    owners = sorted(traces, key=lambda each: each.owner)
    leads = _Search(owners, owners[:_LARGEST_SAMPLE]).leads()
    wanted = min(_LARGEST_SAMPLE, max(_SMALLEST_SAMPLE, 3 * len(owners)))
    # A sample tells chances apart down to one in its square.
    within_reach = LIMIT * (wanted / len(owners)) ** 2
    if paper and any(LIMIT < lead.chance < within_reach for lead in leads):
        leads = _Search(owners, [*owners, *_decoys(paper, wanted - len(owners))]).leads()
    copies = (_copy(lead) for lead in leads if lead.chance <= LIMIT)
    return tuple(sorted(copies, key=lambda copy: (copy.chance, copy.owner)))


def _decoys(paper: Paper, count: int) -> Iterator[Trace]:
    """Variants that nobody was given."""
    from grader.variants.drawing import sample

    for number in range(count):
        try:
            variants = tuple(sample(v.exercise, number, v.digits, v.prefix) for v in paper.variants)
        except GraderError:
            return  # A spec mended after it was issued may no longer draw. The class alone must do.
        yield trace(replace(paper, owner=Owner(f"/{number}", "", ()), variants=variants), None, {})


def _copy(lead: _Lead) -> Copy:
    suspect, source = lead.suspect, lead.source
    names = suspect.layout.replace("|", " ").split()
    steps = tuple(
        names[step]
        for step, code in enumerate(suspect.given)
        if code not in (BLANK, suspect.rounded[step], suspect.cut[step])
        and code in (source.rounded[step], source.cut[step], source.given[step])
    )
    return Copy(suspect.owner, source.owner, steps, lead.chance)


def _explains(source: Trace, step: int, code: int) -> bool:
    """Whether the answer comes from the source's numbers."""
    if code in (source.rounded[step], source.cut[step]):
        return True
    return code == source.given[step] and source.origins[step] in (OWN, CARRIED)


def _foreign(suspect: Trace) -> list[int]:
    return [step for step, origin in enumerate(suspect.origins) if origin == FOREIGN]


class _Search:
    def __init__(self, owners: Sequence[Trace], sample: Sequence[Trace]) -> None:
        self._owners = owners
        self._others = len(owners) - 1
        self._odds = Odds(sample)
        ends = list(accumulate((len(names.split()) for names in owners[0].layout.split("|")), initial=0))
        self._exercises = [range(start, end) for start, end in pairwise(ends)]
        self._explaining = self._index()

    def leads(self) -> list[_Lead]:
        """The best source for each owner who has one, however weak."""
        best: dict[str, _Lead] = {}
        for lead in (*self._whole_copies(), *self._partial_copies()):
            owner = lead.suspect.owner
            if owner not in best or lead.chance < best[owner].chance:
                best[owner] = lead
        return list(best.values())

    def _index(self) -> list[dict[int, list[int]]]:
        """For each step and each foreign answer to it, the owners whose numbers explain it."""
        index = []
        for step in range(len(self._owners[0].given)):
            having: dict[int, list[int]] = {
                each.given[step]: [] for each in self._owners if each.origins[step] == FOREIGN
            }
            for at, each in enumerate(self._owners):
                given = each.given[step] if each.origins[step] in (OWN, CARRIED) else BLANK
                for code in {each.rounded[step], each.cut[step], given}:
                    if code in having:
                        having[code].append(at)
            index.append({code: owners for code, owners in having.items() if len(owners) <= _COMMONEST})
        return index

    def _candidates(self, suspect: Trace) -> list[Trace]:
        hits: Counter[int] = Counter()
        for step in _foreign(suspect):
            hits.update(self._explaining[step].get(suspect.given[step], ()))
        return [self._owners[at] for at, _ in hits.most_common(_CANDIDATES)]

    def _whole_copies(self) -> Iterator[_Lead]:
        """Mostly foreign answers that all fit one classmate.

        The chance is the number of fits this good to be expected among all who could have had one.
        """
        fitted, unfitted = [], []
        for suspect in self._owners:
            if self._odds.weight(suspect, FOREIGN) <= self._odds.weight(suspect, OWN):
                continue
            parts = self._doubtful_parts(suspect)
            sources = [each for each in self._candidates(suspect) if self._fits_whole(suspect, each, parts)]
            # Of equally good sources, prefer one who handed these answers in.
            source = max(
                sources, key=lambda each: sum(map(int.__eq__, each.given, suspect.given)), default=None
            )
            apart = (suspect.owner, (source or suspect).owner)
            rarity = prod(self._odds.together(suspect, part, apart) for part in parts)
            if source:
                fitted.append((suspect, source, rarity))
            else:
                unfitted.append(rarity)
        unfitted.sort()
        as_rare = list(accumulate(unfitted, initial=0.0))
        for suspect, source, rarity in fitted:
            expected = self._others * (rarity + as_rare[bisect_right(unfitted, rarity)])
            yield _Lead(suspect, source, expected / _WHOLE_SHARE)

    def _doubtful_parts(self, suspect: Trace) -> list[list[int]]:
        """The answered steps of each exercise with a foreign answer. Sharing a variant is no evidence."""
        return [
            [step for step in steps if suspect.origins[step] != BLANK]
            for steps in self._exercises
            if FOREIGN in suspect.origins[steps.start : steps.stop]
        ]

    def _fits_whole(self, suspect: Trace, source: Trace, parts: Sequence[Sequence[int]]) -> bool:
        rows = [source.rounded, source.cut, *([source.given] if self._odds.own_work(source) else [])]
        if not all(any(row[step] == suspect.given[step] for row in rows) for part in parts for step in part):
            return False
        # Two who only go wrong alike, say with the lecture's numbers, have not used each other's.
        explained = (step for step in _foreign(suspect) if _explains(source, step, suspect.given[step]))
        return 3 * sum(self._odds.weights[step] for step in explained) >= self._odds.weight(suspect, FOREIGN)

    def _partial_copies(self) -> Iterator[_Lead]:
        """Some foreign answers that fit one classmate. The chance is bounded by Markov's inequality."""
        hopeless = LIMIT / self._others
        suspects = [each for each in self._owners if self._odds.at_best(each, _foreign(each)) < hopeless]
        tries = len(suspects) * self._others / (1 - _WHOLE_SHARE)
        for suspect in suspects:
            foreign = _foreign(suspect)
            for source in self._candidates(suspect):
                fitting = [step for step in foreign if _explains(source, step, suspect.given[step])]
                if len(fitting) > 1 and self._odds.at_best(suspect, fitting) < hopeless:
                    evidence = prod(
                        self._evidence(suspect, source, steps, fitting) for steps in self._exercises
                    )
                    yield _Lead(suspect, source, tries / evidence)

    def _evidence(self, suspect: Trace, source: Trace, exercise: range, fitting: Sequence[int]) -> float:
        """A likelihood ratio whose mean over unrelated variants is at most 1.

        A quarter is bet on no fit, half on all foreign answers, and a quarter on the sets between.
        """
        foreign = suspect.origins[exercise.start : exercise.stop].count(FOREIGN)
        steps = [step for step in fitting if step in exercise]
        if not steps:
            return 0.25 if foreign else 1
        bet = 0.5 if len(steps) == foreign else 0.25 / (foreign - 1) / comb(foreign, len(steps))
        return 0.25 + bet / self._odds.together(suspect, steps, (suspect.owner, source.owner))
