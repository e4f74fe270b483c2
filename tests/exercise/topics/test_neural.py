import math
from fractions import Fraction as F
from random import Random

import numpy as np
import pytest
from scipy import optimize, special
from sklearn.metrics import log_loss

from grader.exercise.topics import neural


def test_jurafsky_and_martins_sentiment_example():
    weights = [F(w) for w in ["2.5", "-5", "-1.2", "0.5", "2", "0.7"]]
    z = neural.dot(weights, [3, 2, 1, 3, 0, F("4.19")]) + F("0.1")
    assert z == F(833, 1000)
    p = neural.sigmoid(z)
    assert (p, neural.sigmoid(-z)) == pytest.approx((0.6969888901292717, 0.3030111098707283))
    assert [neural.cross_entropy(p, y) for y in (1, 0)] == pytest.approx([0.360985807905, 1.193985807905])


def test_jurafsky_and_martins_softmax():
    expected = [0.054825408858, 0.090391817758, 0.006713723746, 0.099898408219, 0.738154942521, 0.0100156989]
    assert neural.softmax([0.6, 1.1, -1.5, 1.2, 3.2, -1.1]) == pytest.approx(expected)


def test_jurafsky_and_martins_gradient_step():
    weights, features = [0, 0, 0], [3, 2, 1]
    gradient = neural.logistic_gradient(neural.sigmoid(neural.dot(weights, features)), 1, features)
    assert gradient == [-1.5, -1, -0.5]
    assert neural.gradient_step(weights, gradient, F(1, 10)) == pytest.approx([0.15, 0.1, 0.05])


@pytest.mark.parametrize("scale", [1, 30, 5000])
def test_activations_agree_with_scipy_at_any_size(scale):
    for z in np.random.default_rng(scale).normal(0, scale, (20, 4)).tolist():
        assert neural.sigmoid(z) == pytest.approx(special.expit(z), rel=1e-9, abs=1e-300)
        assert neural.softmax(z) == pytest.approx(special.softmax(z), rel=1e-9, abs=1e-300)
        assert neural.relu(z) == np.maximum(z, 0).tolist()
        assert neural.relu_derivative(z) == np.heaviside(z, 1).tolist()


@pytest.mark.parametrize("seed", range(8))
def test_layers_loss_and_gradient_agree_with_numpy_scikit_learn_and_scipy(seed):
    rng = Random(seed)
    matrix, y = neural.random_matrix(rng, 2, 4, -1, 1, 0.25), seed % 2
    x, bias = neural.random_vector(rng, 4, -2, 2), neural.random_vector(rng, 2, -2, 2)
    assert neural.matvec(matrix, x, bias) == pytest.approx(np.array(matrix) @ x + bias)
    assert (neural.shape(matrix), neural.shape(x)) == (np.shape(matrix), np.shape(x))

    def loss(weights):
        return log_loss([y], [special.expit(np.dot(weights, x))], labels=[0, 1])

    p = neural.sigmoid(neural.dot(matrix[0], x))
    assert neural.cross_entropy(p, y) == pytest.approx(loss(matrix[0]))
    assert neural.cross_entropy(p, y, base=2) == pytest.approx(loss(matrix[0]) / math.log(2))
    slopes = optimize.approx_fprime(matrix[0], loss)
    assert neural.logistic_gradient(p, y, x) == pytest.approx(slopes, abs=1e-5)


def test_the_derivative_at_the_kink_is_a_convention():
    assert neural.relu_derivative([-1, 0, 1]) == [0, 1, 1]
    assert neural.relu_derivative([-1, 0, 1], at_zero=0) == [0, 0, 1]


def test_relu_does_not_turn_a_measured_value_into_a_count():
    assert [type(value) for value in neural.relu([F(-1, 2), -0.5, -1])] == [F, float, int]


def test_softmax_keeps_labels():
    assert neural.softmax({"a": F(0), "b": math.log(3)}) == pytest.approx({"a": 0.25, "b": 0.75})


def test_random_vectors_cover_their_grid_exactly():
    drawn = neural.random_vector(Random(0), 200, -1, 1, F(1, 2), zero=False)
    assert set(drawn) == {-1, F(-1, 2), F(1, 2), 1}
    assert all(isinstance(value, F) for value in drawn)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: neural.dot([1, 2], [1]), "lengths 2 and 1"),
        (lambda: neural.dot([[1]], [10**9]), "flat list"),
        (lambda: neural.matvec([[1]], [1], [1, 2]), "lengths 1 and 2"),
        (lambda: neural.shape([[1], [1, 2]]), "one length"),
        (lambda: neural.softmax([]), "no score"),
        (lambda: neural.cross_entropy(1, 0), "above 0"),
        (lambda: neural.cross_entropy(0.5, -1), "0 or 1"),
        (lambda: neural.random_vector(Random(0), 1, 0, 1, 0), "must be positive"),
        (lambda: neural.random_vector(Random(0), 1, 0, 0, zero=False), "no number but 0"),
        (lambda: neural.random_vector(Random(0), 1, 0, 10**12), "a size must be"),
        (lambda: neural.random_matrix(Random(0), 1000, 1000, 0, 1), "a size must be"),
    ],
)
def test_a_wrong_call_names_its_cause(call, cause):
    with pytest.raises((ValueError, TypeError, OverflowError), match=cause):
        call()
