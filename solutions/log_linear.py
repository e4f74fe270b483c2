"""Model solutions: log-linear models."""

import math


def log_probability(scores: list[float], label: int) -> float:
    """ln p(label): its score minus the log-sum-exp of all scores."""
    # After the shift the largest power is 1, so nothing overflows
    # and the sum cannot be 0.
    highest = max(scores)
    total = sum(math.exp(score - highest) for score in scores)
    return scores[label] - highest - math.log(total)
