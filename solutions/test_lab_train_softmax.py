import lab_softmax
import numpy as np
import pytest
from lab_data import clouds


@pytest.mark.message(
    en="Start from zeros, and note each loss before its step.",
    de="Beginnen Sie mit Nullen und notieren Sie jeden Verlust vor seinem Schritt.",
)
def test_three_epochs(submission):
    """With the student's own gradient, so that a slip there costs nothing here."""
    X, y = clouds(30, seed=903_557_128)
    W, losses = submission.train_softmax(X, y, 0.01, 3)
    expected_W, expected_losses = lab_softmax.train_softmax(X, y, 0.01, 3)
    assert np.abs(W).max() > 0
    if not np.allclose(W, expected_W, atol=1e-8):
        expected_W, expected_losses = np.zeros((4, 3)), []
        for _ in range(3):
            loss, gradient = submission.loss_and_gradient(expected_W, X, y)
            expected_W, expected_losses = expected_W - 0.01 * gradient, [*expected_losses, loss]
    np.testing.assert_allclose(losses, expected_losses, atol=1e-6)
    np.testing.assert_allclose(W, expected_W, atol=1e-8)


@pytest.mark.message(
    en="After 200 epochs, 93 % of unseen points should be in the right class.",
    de="Nach 200 Epochen sollten 93 % der ungesehenen Punkte in der richtigen Klasse liegen.",
)
def test_accuracy(submission):
    W, _ = submission.train_softmax(*clouds(2000, seed=187_446_305), 0.5, 200)
    X, y = clouds(5000, seed=462_071_859)
    assert ((X @ np.asarray(W)).argmax(axis=1) == y).mean() >= 0.93
