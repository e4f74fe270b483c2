import math


def f1_score(tp, fp, fn):
    return 2 * tp / (2 * tp + fp + fn) if tp else 0.0


def nb_predict(priors, likelihoods, words):
    return max(priors, key=lambda c: priors[c] * math.prod(likelihoods[c][word] for word in words))
