import math
from collections import Counter


def train_priors(corpus: list[tuple[list[str], str]]) -> dict[str, float]:
    """p(c): each class's share of the documents."""
    sizes = Counter(c for _, c in corpus)
    return {c: size / len(corpus) for c, size in sizes.items()}


def train_likelihoods(
    corpus: list[tuple[list[str], str]],
    k: float,
) -> dict[str, dict[str, float]]:
    """p(w | c), smoothed over the vocabulary of the whole corpus."""
    vocabulary = sorted({w for document, _ in corpus for w in document})
    counts: dict[str, Counter[str]] = {c: Counter() for _, c in corpus}
    for document, c in corpus:
        counts[c].update(document)
    likelihoods = {}
    for c, seen in counts.items():
        total = sum(seen.values()) + k * len(vocabulary)
        likelihoods[c] = {w: (seen[w] + k) / total for w in vocabulary}
    return likelihoods


def classify_documents(
    priors: dict[str, float],
    likelihoods: dict[str, dict[str, float]],
    documents: list[list[str]],
) -> list[str]:
    """Each document's best class. Sums of logs do not underflow."""
    predictions = []
    for document in documents:
        scores = {}
        for c, p_word in likelihoods.items():
            logs = [math.log(p_word[w]) for w in document if w in p_word]
            scores[c] = math.log(priors[c]) + sum(logs)
        predictions.append(max(scores, key=lambda c: scores[c]))
    return predictions


def document_log_score(
    prior: float,
    likelihoods: list[float],
    base: float,
) -> float:
    """The logarithm of a product is the sum of the logarithms."""
    return sum(math.log(p, base) for p in [prior, *likelihoods])


def best_class(log_scores: dict[str, float]) -> str:
    """The class with the highest score; max needs no starting value."""
    return max(log_scores, key=lambda c: log_scores[c])
