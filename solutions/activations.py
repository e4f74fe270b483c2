"""Model solutions: activation functions."""

import math


def stable_softmax(scores: list[float]) -> list[float]:
    """The softmax of scores of any size."""
    # A common shift cancels out. After this one the largest power is 1,
    # so nothing overflows and the sum cannot be 0.
    highest = max(scores)
    powers = [math.exp(score - highest) for score in scores]
    total = sum(powers)
    return [power / total for power in powers]
