def add_k_estimates(
    counts: dict[str, int],
    vocabulary: list[str],
    k: float,
) -> dict[str, float]:
    """p(w | c) for every word of the vocabulary, seen or not."""
    total = sum(counts.values()) + k * len(vocabulary)
    return {w: (counts.get(w, 0) + k) / total for w in vocabulary}
