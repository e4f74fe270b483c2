from typing import Any

import matplotlib.pyplot as plt
import numpy as np


def softmax_rows(scores: Any) -> Any:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def loss_and_gradient(W: Any, X: Any, y: Any) -> tuple[float, Any]:
    P = softmax_rows(X @ W)
    loss = -np.log(P[np.arange(len(y)), y]).mean()
    return loss, X.T @ (P - np.eye(W.shape[1])[y]) / len(y)


def numeric_gradient(W: Any, X: Any, y: Any, h: float) -> Any:
    gradient = np.zeros(W.shape)
    for index in np.ndindex(W.shape):
        step = np.zeros(W.shape)
        step[index] = h
        above, below = loss_and_gradient(W + step, X, y)[0], loss_and_gradient(W - step, X, y)[0]
        gradient[index] = (above - below) / (2 * h)
    return gradient


def train_softmax(X: Any, y: Any, rate: float, epochs: int) -> tuple[Any, list[float]]:
    W, losses = np.zeros((X.shape[1], y.max() + 1)), []
    for _ in range(epochs):
        loss, gradient = loss_and_gradient(W, X, y)
        losses.append(loss)
        W -= rate * gradient
    return W, losses


def plot_losses(losses: list[float]) -> None:
    plt.plot(losses)
    plt.xlabel("epoch")
    plt.ylabel("loss")
