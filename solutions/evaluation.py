"""Model solutions: evaluating a classifier."""

Scores = tuple[float, float, float]


def precision_recall_f1(gold: list[int], predicted: list[int]) -> Scores:
    """Precision, recall and F1 of the class 1."""
    pairs = list(zip(gold, predicted, strict=True))
    tp = pairs.count((1, 1))
    fp = pairs.count((0, 1))
    fn = pairs.count((1, 0))
    # Without a true positive, each measure is 0 or would divide by zero.
    if tp == 0:
        return 0.0, 0.0, 0.0
    precision = tp / (tp + fp)
    recall = tp / (tp + fn)
    return precision, recall, 2 * precision * recall / (precision + recall)


def macro_averaged_f1(gold: list[str], predicted: list[str]) -> float:
    """The mean F1 of all classes that occur in either list."""
    pairs = list(zip(gold, predicted, strict=True))
    scores = []
    for label in sorted(set(gold) | set(predicted)):
        tp = pairs.count((label, label))
        fp = predicted.count(label) - tp
        fn = gold.count(label) - tp
        # The same as 2PR / (P + R), but it cannot divide by zero here.
        scores.append(2 * tp / (2 * tp + fp + fn))
    return sum(scores) / len(scores)
