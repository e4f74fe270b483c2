def add_k_estimates(counts: dict[str, int], vocabulary: list[str], k: float) -> dict[str, float]:
    """p(word | class) for every word of the vocabulary, seen or not."""
    total = sum(counts.values()) + k * len(vocabulary)
    return {word: (counts.get(word, 0) + k) / total for word in vocabulary}
