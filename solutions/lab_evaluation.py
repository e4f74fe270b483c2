from typing import Any

import pandas as pd


def confusion_frame(results: Any) -> Any:
    labels = sorted({*results["gold"], *results["predicted"]})
    return pd.crosstab(results["gold"], results["predicted"]).reindex(labels, columns=labels, fill_value=0)


def score_frame(results: Any) -> Any:
    counts = confusion_frame(results)
    right = pd.Series(counts.to_numpy().diagonal(), counts.index)
    precision, recall = right / counts.sum(axis=0), right / counts.sum(axis=1)
    f1 = 2 * precision * recall / (precision + recall)
    return pd.DataFrame({"precision": precision, "recall": recall, "f1": f1}).fillna(0)


def accuracy_by(results: Any, column: str) -> Any:
    return (results["gold"] == results["predicted"]).groupby(results[column]).mean()
