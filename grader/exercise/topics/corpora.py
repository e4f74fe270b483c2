"""Labelled texts. A document is a list of tokens, and a corpus a list of `(document, class)` pairs."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random

from grader.core.values import Number, Table, UndefinedError, Value, listed
from grader.exercise.topics.naive_bayes import (
    class_priors,
    count_table,
    likelihood_table,
    multinomial_log_scores,
)
from grader.exercise.topics.registry import bounded, generator, pure

Document = Sequence[str]
Corpus = Sequence[tuple[Document, Value]]

CLEAR_LEAD = 0.01
"""A lead in natural log score that no rounding in a student's code can undo."""

ATTEMPTS = 50


@pure()
def labels_of(corpus: Corpus) -> list[Value]:
    """The class of each document of a corpus, which is a list of `(tokens, class)` pairs."""
    return [label for _, label in corpus]


@pure()
def vocabulary(corpus: Corpus) -> frozenset[str]:
    """The set of words that occur in a corpus, in whichever class."""
    return frozenset(token for document, _ in corpus for token in _tokens(document))


@pure()
def word_counts(
    corpus: Corpus, words: Iterable[str] | None = None, classes: Iterable[Value] | None = None
) -> Table:
    """How often each word (row) occurs in each class (column). By default all of them, sorted."""
    pairs = ((token, label) for document, label in corpus for token in _tokens(document))
    rows = vocabulary(corpus) if words is None else words
    return count_table(pairs, rows, frozenset(labels_of(corpus)) if classes is None else classes)


@pure()
def clipped(document: Document) -> list[str]:
    """The document with only the first occurrence of each word."""
    return list(dict.fromkeys(_tokens(document)))


@pure()
def binarized(corpus: Corpus) -> Corpus:
    """The corpus with every document `clipped`. Its `word_counts` are numbers of documents."""
    return [(clipped(document), label) for document, label in corpus]


@pure()
def known_tokens(document: Document, words: Iterable[str], unknown: str | None = None) -> list[str]:
    """The document without the tokens that are not among `words`, or with `unknown` in their place."""
    known = frozenset(words)
    tokens = (token if token in known else unknown for token in _tokens(document))
    return [token for token in tokens if token is not None]


def _tokens(document: Document) -> Document:
    """A string would pass for a document of letters."""
    if isinstance(document, str):
        raise TypeError("a document is a list of tokens: use .split()")
    return document


@generator()
def random_corpus(
    rng: Random,
    typical: Mapping[Value, Iterable[str]],
    sizes: Mapping[Value, int],
    shortest: int,
    longest: int,
    common: Iterable[str] = (),
    bias: int = 4,
) -> Corpus:
    """A shuffled corpus with `sizes[c]` documents of class c, each of `shortest` to `longest` tokens.

    In class c, a word of `typical[c]` or `common` is `bias` times as likely as one of another class.
    """
    bounded(sum(map(bounded, sizes.values())) * max(1, bounded(longest)))
    shared = listed(common)
    words = clipped([*(word for own in typical.values() for word in listed(own)), *shared])
    bounded(len(words) * sum(sizes.values()))
    corpus = []
    for label, size in sizes.items():
        favoured = {*typical[label], *shared}
        weights = [bias if word in favoured else 1 for word in words]
        corpus += [
            (rng.choices(words, weights, k=rng.randint(shortest, longest)), label) for _ in range(size)
        ]
    rng.shuffle(corpus)
    return corpus


@generator()
def clear_documents(
    rng: Random,
    corpus: Corpus,
    count: int,
    shortest: int,
    longest: int,
    unknown: Iterable[str] = (),
    k: Number = 1,
) -> Corpus:
    """A test corpus of `count` documents on which multinomial Naive Bayes with add-`k` is never near a tie.

    Each takes its class from a document of `corpus`, and its tokens from that class's documents, the whole
    vocabulary and `unknown`. The classifier, trained on `corpus`, may well get it wrong.
    """
    bounded(bounded(count) * max(1, bounded(longest)))
    counts, labels = word_counts(corpus), labels_of(corpus)
    bounded(count * len(counts.rows) * len(counts.columns))
    priors, likelihoods = class_priors(labels), likelihood_table(counts, k)
    words = [*listed(vocabulary(corpus)), *listed(unknown)]
    pools = {label: list(words) for label in priors}
    for document, label in corpus:
        pools[label] += document

    def draw() -> tuple[Document, Value]:
        for _ in range(ATTEMPTS):
            label = rng.choice(labels)
            tokens = rng.choices(pools[label], k=rng.randint(shortest, longest))
            best, *others = sorted(multinomial_log_scores(priors, likelihoods, tokens).values(), reverse=True)
            if all(best - other > CLEAR_LEAD for other in others):
                return tokens, label
        raise UndefinedError("the classes of this corpus are too much alike")

    return [draw() for _ in range(count)]
