import pytest


@pytest.mark.public
def test_counts(submission):
    assert submission.bag_of_words("goal after goal") == {"goal": 2, "after": 1}


@pytest.mark.message(
    en="Lower-case the text, and split it at any white space.",
    de="Schreiben Sie den Text klein und trennen Sie ihn an jedem Leerraum.",
)
def test_case_and_spaces(submission):
    assert submission.bag_of_words(" Tax\ttax  LAW\n") == {"tax": 2, "law": 1}
