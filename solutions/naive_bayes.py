import math
from collections import Counter


def train_priors(corpus: list[tuple[list[str], str]]) -> dict[str, float]:
    """p(c): each class's share of the documents."""
    sizes = Counter(label for _, label in corpus)
    return {label: size / len(corpus) for label, size in sizes.items()}


def train_likelihoods(corpus: list[tuple[list[str], str]], k: float) -> dict[str, dict[str, float]]:
    """p(w | c) with add-k smoothing over the vocabulary of the whole corpus."""
    vocabulary = sorted({word for document, _ in corpus for word in document})
    counts: dict[str, Counter[str]] = {label: Counter() for _, label in corpus}
    for document, label in corpus:
        counts[label].update(document)
    likelihoods = {}
    for label, seen in counts.items():
        total = sum(seen.values()) + k * len(vocabulary)
        likelihoods[label] = {word: (seen[word] + k) / total for word in vocabulary}
    return likelihoods


def classify_documents(
    priors: dict[str, float], likelihoods: dict[str, dict[str, float]], documents: list[list[str]]
) -> list[str]:
    """The most probable class of each document. Sums of logarithms do not underflow."""
    predictions = []
    for document in documents:
        scores = {}
        for label, p_word in likelihoods.items():
            known = [word for word in document if word in p_word]
            scores[label] = math.log(priors[label]) + sum(math.log(p_word[word]) for word in known)
        predictions.append(max(scores, key=lambda label: scores[label]))
    return predictions


def document_log_score(prior: float, likelihoods: list[float], base: float) -> float:
    """The logarithm of a product is the sum of the logarithms."""
    return math.log(prior, base) + sum(math.log(p, base) for p in likelihoods)


def best_class(log_scores: dict[str, float]) -> str:
    """The class with the highest score. `max` needs no starting value."""
    return max(log_scores, key=lambda label: log_scores[label])
