"""Made-up data for the labs. The same seed gives the same data."""

import random
from typing import Any

SUBJECTS = {
    "sport": "goal team coach match league striker season referee",
    "politics": "vote law tax minister party debate election budget",
    "culture": "film book song stage novel gallery festival actor",
}
COMMON = "the a of and in new year after city people says first"


def headlines(size: int, seed: int) -> tuple[list[str], list[str]]:
    """Texts and their labels."""
    rng = random.Random(seed)
    everything = " ".join([*SUBJECTS.values(), COMMON, COMMON]).split()
    labels = rng.choices(list(SUBJECTS), weights=[5, 3, 2], k=size)
    texts = []
    for label in labels:
        words = rng.choices(everything + SUBJECTS[label].split() * 3, k=rng.randint(5, 12))
        texts.append(" ".join(words).capitalize())
    return texts, labels


def clouds(size: int, seed: int) -> tuple[Any, Any]:
    """Points of three classes: `X`, whose last column is 1, and `y`."""
    import numpy as np

    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=size)
    centres = np.array([[0, 2, 0], [-2, -1, 1], [2, -1, -1]])
    return np.column_stack([centres[y] + rng.normal(size=(size, 3)), np.ones(size)]), y


def predictions(size: int, seed: int) -> Any:
    """A table of what a classifier made of some texts."""
    import pandas as pd

    rng = random.Random(seed)
    rows = []
    for gold in rng.choices(list(SUBJECTS), weights=[14, 5, 1], k=size):
        source = rng.choice(["news", "blog", "chat"])
        sure = {"news": 0.9, "blog": 0.75, "chat": 0.5}[source] * (0.4 if gold == "culture" else 1)
        guess = rng.choices(list(SUBJECTS), weights=[8, 2, 1])[0]
        rows.append((source, gold, gold if rng.random() < sure else guess))
    return pd.DataFrame(rows, columns=["source", "gold", "predicted"])
