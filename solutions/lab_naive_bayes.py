import math
from collections import Counter
from typing import Self


def bag_of_words(text: str) -> Counter[str]:
    return Counter(text.lower().split())


class TextClassifier:
    def __init__(self, k: float = 1) -> None:
        self.k = k

    def fit(self, texts: list[str], labels: list[str]) -> Self:
        self.priors = {label: count / len(labels) for label, count in Counter(labels).items()}
        self.counts = {label: Counter[str]() for label in self.priors}
        for text, label in zip(texts, labels, strict=True):
            self.counts[label].update(bag_of_words(text))
        self.vocabulary = {word for counts in self.counts.values() for word in counts}
        self.totals = {label: counts.total() for label, counts in self.counts.items()}
        return self

    def log_scores(self, text: str) -> dict[str, float]:
        known = [word for word in text.lower().split() if word in self.vocabulary]
        scores = {}
        for label, prior in self.priors.items():
            total = self.totals[label] + self.k * len(self.vocabulary)
            logs = [math.log((self.counts[label][word] + self.k) / total) for word in known]
            scores[label] = math.log(prior) + sum(logs)
        return scores

    def predict(self, texts: list[str]) -> list[str]:
        return [max(scores, key=scores.__getitem__) for scores in map(self.log_scores, texts)]
