"""How often a variant of an exercise fits some answers by chance, estimated from a sample of variants.

The steps of one exercise depend on each other, so their answers are only ever counted together.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from math import log, prod
from operator import itemgetter

from grader.term.copies_trace import FOREIGN, OWN, Trace

_NOBODY: frozenset[int] = frozenset()


class Odds:
    def __init__(self, sample: Sequence[Trace]) -> None:
        self._sample = sample
        self._at = {trace.owner: at for at, trace in enumerate(sample)}
        self._unseen: dict[tuple[int, ...], float] = {}
        steps = range(len(sample[0].given))
        self.weights = [_variety([trace.rounded[step] for trace in sample]) for step in steps]
        """How much each step's answer says about the variant; about 0 if it is the same for everyone."""
        self._having: list[dict[int, set[int]]] = [defaultdict(set) for _ in steps]
        for at, trace in enumerate(sample):
            given = trace.given if self.own_work(trace) else trace.rounded
            for having, *codes in zip(self._having, trace.rounded, trace.cut, given, strict=True):
                for code in codes:
                    having[code].add(at)

    def weight(self, trace: Trace, origin: int) -> float:
        return sum(weight for weight, its in zip(self.weights, trace.origins, strict=True) if its == origin)

    def own_work(self, trace: Trace) -> bool:
        """Whether a hand-in counts as a source with all its slips. A copy or a row of guesses does not."""
        return 2 * self.weight(trace, OWN) >= self.weight(trace, FOREIGN)

    def together(self, trace: Trace, steps: Sequence[int], apart_from: Collection[str]) -> float:
        """The chance that some other variant fits all these answers to one exercise."""
        having = sorted((self._having[step].get(trace.given[step], _NOBODY) for step in steps), key=len)
        apart = {self._at[owner] for owner in apart_from if owner in self._at}
        fitting = having[0].intersection(*having[1:])
        seen = len(fitting) - len(apart & fitting)
        return min(
            1, (seen + self._expected_if_unseen(tuple(steps))) / max(1, len(self._sample) - len(apart))
        )

    def at_best(self, trace: Trace, steps: Iterable[int]) -> float:
        """A quick and hopeful guess, as if the steps were independent and two of the fits were a copy's."""
        fits = ((step, len(self._having[step].get(trace.given[step], _NOBODY))) for step in steps)
        return prod(
            max(seen - 2, self._expected_if_unseen((step,))) / len(self._sample) for step, seen in fits
        )

    def _expected_if_unseen(self, steps: tuple[int, ...]) -> float:
        """Good-Turing: how many more to expect in such a sample, of a pattern that it holds once."""
        if steps not in self._unseen:
            pick = itemgetter(*steps)
            patterns = Counter(
                each for trace in self._sample for each in {pick(trace.rounded), pick(trace.cut)}
            )
            times = Counter(patterns.values())
            self._unseen[steps] = min(1, 2 * (times[2] + 1) / max(1, times[1]))
        return self._unseen[steps]


def _variety(codes: Sequence[int]) -> float:
    """Minus the logarithm of the chance that two variants share the answer."""
    alike = sum(count * (count - 1) for count in Counter(codes).values())
    return log((len(codes) * (len(codes) - 1) + 1) / (alike + 1))
