import lab_softmax
import numpy as np
import pytest
from lab_data import clouds

X, y = clouds(40, seed=640_113_982)
W = np.random.default_rng(1).normal(size=(4, 3))


@pytest.mark.public
def test_loss_of_zero_weights(submission):
    loss, _ = submission.loss_and_gradient(np.zeros((2, 3)), np.ones((4, 2)), np.array([0, 1, 2, 2]))
    assert loss == pytest.approx(np.log(3))


def test_loss(submission):
    loss, _ = submission.loss_and_gradient(W.copy(), X.copy(), y.copy())
    assert loss == pytest.approx(lab_softmax.loss_and_gradient(W, X, y)[0])


@pytest.mark.weight(2)
@pytest.mark.message(
    en="The gradient has the shape of W, and is a mean over the rows, as the loss is.",
    de="Der Gradient hat die Form von W und ist wie der Verlust ein Mittel über die Zeilen.",
)
def test_gradient(submission):
    _, gradient = submission.loss_and_gradient(W.copy(), X.copy(), y.copy())
    np.testing.assert_allclose(gradient, lab_softmax.numeric_gradient(W, X, y, 1e-5), atol=1e-6)
