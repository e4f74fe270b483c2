"""Log-linear models: p(y | x) is the `softmax` of the scores θᵀf(x, y) over the labels y."""

import math
from collections.abc import Mapping, Sequence

from grader.core.values import Number, Value
from grader.exercise.topics.neural import Scores, Vector, matvec
from grader.exercise.topics.registry import bounded, pure


@pure()
def label_scores(weights: Vector, features: Mapping[Value, Vector]) -> dict[Value, Number]:
    """θᵀf(x, y) by label, from each label's feature vector. Their `softmax` is p(y | x)."""
    return dict(zip(features, matvec(list(features.values()), weights), strict=True))


@pure(tex=r"\operatorname{logsumexp}(#1)")
def log_sum_exp(scores: Scores) -> float:
    """ln Σ exp(s) over a list of scores, or a mapping by label. Any size of score is safe."""
    highest, excess = _split(scores)
    return highest + excess


@pure()
def log_softmax(scores: Scores, base: Number = math.e) -> Value:
    """log p(y | x) for each score of a list or mapping: the score minus `log_sum_exp`.

    `base` converts the result to another logarithm; the model itself always uses exp.
    """
    logs = _log_softmax(scores, base)
    return logs if isinstance(scores, Mapping) else list(logs.values())


def _log_softmax(scores: Scores, base: Number) -> dict[Value, float]:
    highest, excess = _split(scores)
    pairs = scores.items() if isinstance(scores, Mapping) else enumerate(scores)
    return {label: (score - highest - excess) / math.log(base) for label, score in pairs}


@pure()
def log_likelihood(scores: Sequence[Scores], gold: Sequence[Value], base: Number = math.e) -> float:
    """Σ log p(y | x) over independent examples, each with its `scores` and its `gold` label (or index)."""
    if len(scores) != len(gold):
        raise ValueError(f"there are {len(scores)} examples but {len(gold)} gold labels")
    bounded(sum(map(len, scores)))
    terms = []
    for example, label in zip(scores, gold, strict=True):
        if label not in (logs := _log_softmax(example, base)):
            raise ValueError(f"the gold label {label!r} has no score")
        terms.append(logs[label])
    return math.fsum(terms)


def _split(scores: Scores) -> tuple[Number, float]:
    """The highest score, and by how much the log-sum-exp exceeds it.

    Kept apart so that the log probability of a nearly certain label keeps its digits.
    """
    if not scores:
        raise ValueError("there is no score")
    *others, highest = sorted(scores.values() if isinstance(scores, Mapping) else scores)
    return highest, math.log1p(math.fsum(math.exp(score - highest) for score in others))
