"""Model solutions: entropy and information gain."""

import math
from collections import Counter


def label_entropy(labels: list[str]) -> float:
    """The entropy of the labels, in bits."""
    # Only classes that occur are counted, so log2 never meets a 0.
    shares = [count / len(labels) for count in Counter(labels).values()]
    return sum(-share * math.log2(share) for share in shares)


def gain_of_split(values: list[str], labels: list[str]) -> float:
    """The information gain, in bits, of splitting by the values."""
    children: dict[str, list[str]] = {}
    for value, label in zip(values, labels, strict=True):
        children.setdefault(value, []).append(label)
    remaining = 0.0
    for child in children.values():
        remaining += len(child) / len(labels) * label_entropy(child)
    return label_entropy(labels) - remaining
