"""Model solutions: evaluating a classifier."""


def precision_recall_f1(gold: list[int], predicted: list[int]) -> tuple[float, float, float]:
    """Precision, recall and F1 of the class 1."""
    pairs = list(zip(gold, predicted, strict=True))
    tp = pairs.count((1, 1))
    fp = pairs.count((0, 1))
    fn = pairs.count((1, 0))
    # Without a true positive, each measure is either 0 or a division by zero.
    if tp == 0:
        return 0.0, 0.0, 0.0
    precision = tp / (tp + fp)
    recall = tp / (tp + fn)
    return precision, recall, 2 * precision * recall / (precision + recall)


def macro_averaged_f1(gold: list[str], predicted: list[str]) -> float:
    """The mean F1 of all classes that occur in either list."""
    scores = []
    for label in sorted(set(gold) | set(predicted)):
        tp = sum(g == label and p == label for g, p in zip(gold, predicted, strict=True))
        # 2PR / (P + R) = 2 TP / ((TP + FN) + (TP + FP)), which never divides by zero here.
        scores.append(2 * tp / (gold.count(label) + predicted.count(label)))
    return sum(scores) / len(scores)
