"""The exercises on Naive Bayes and smoothing, solved again from what the sheet shows, by scikit-learn."""

import math

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, MultinomialNB

UNSMOOTHED = 1e-30


def close(numbers):
    return pytest.approx(numbers, rel=1e-9, abs=1e-25)


def by_class(model, logs):
    return close(dict(zip(model.classes_, np.exp(logs), strict=True)))


def scores(model, features):
    return by_class(model, model.predict_joint_log_proba(features)[0])


def trained(model, corpus, **options):
    vectorizer = CountVectorizer(analyzer=list, lowercase=False, **options)
    documents, labels = zip(*corpus, strict=True)
    return model.fit(vectorizer.fit_transform(documents), labels), vectorizer


def assert_word_estimates(table, model, vectorizer):
    for word in table.rows:
        assert table[word] == by_class(model, model.feature_log_prob_[:, vectorizer.vocabulary_[word]])


def mails_with(counts, sizes):
    """Mails of which as many contain each word as the table says."""
    return [([w for w in counts.rows if n < counts[w, c]], c) for c in sizes for n in range(sizes[c])]


def documents_with(counts, sizes):
    """The first document of each class holds all its tokens."""
    return [
        ([w for w in counts.rows for _ in range(counts[w, c] * (n == 0))], c)
        for c in sizes
        for n in range(sizes[c])
    ]


def test_count_tables(drawn):
    v = drawn("nb_count_tables")
    features = [(v.lengths.index(length), v.senders.index(sender)) for length, sender, _ in v.mails]
    model = CategoricalNB(alpha=UNSMOOTHED, min_categories=[3, 2]).fit(features, [m[2] for m in v.mails])
    for ours, theirs in zip([v.length_counts, v.sender_counts], model.category_count_, strict=True):
        assert [[ours[value, c] for value in ours.rows] for c in model.classes_] == theirs.tolist()
    assert v.mail_priors == by_class(model, model.class_log_prior_)
    for index, length in enumerate(v.lengths):
        assert v.length_likelihoods[length] == by_class(model, model.feature_log_prob_[0][:, index])
    at = list(model.classes_).index(v.asked_class), v.senders.index(v.asked_sender)
    assert v.p_sender_given_class == close(math.exp(model.feature_log_prob_[1][at]))


def test_prediction(drawn):
    v = drawn("nb_prediction")
    tables = v.by_length, v.by_tense
    columns = [[i for c in v.genres for i, f in enumerate(t.rows) for _ in range(t[f, c])] for t in tables]
    labels = [c for c in v.genres for f in v.by_length.rows for _ in range(v.by_length[f, c])]
    model = CategoricalNB(alpha=UNSMOOTHED).fit(np.transpose(columns), labels)
    text = [[t.rows.index(f) for t, f in zip(tables, v.observed, strict=True)]]
    assert v.genre_scores == scores(model, text)
    assert v.predicted_genre == model.predict(text)[0]
    assert v.p_predicted_genre == close(model.predict_proba(text).max())


def test_multinomial(drawn):
    v = drawn("nb_multinomial")
    model, vectorizer = trained(MultinomialNB(), v.corpus)
    assert v.review_vocabulary == set(vectorizer.vocabulary_)
    assert v.review_tokens == dict(zip(model.classes_, model.feature_count_.sum(axis=1), strict=True))
    assert_word_estimates(v.review_likelihoods, model, vectorizer)
    assert v.review_scores == scores(model, vectorizer.transform([v.review]))
    assert v.review_class == model.predict(vectorizer.transform([v.review]))[0]


def test_binarized(drawn):
    v = drawn("nb_binarized")
    model, vectorizer = trained(MultinomialNB(), v.corpus, binary=True)
    assert_word_estimates(v.binary_likelihoods, model, vectorizer)
    assert v.ticket_scores == scores(model, vectorizer.transform([v.ticket]))
    assert v.ticket_department == model.predict(vectorizer.transform([v.ticket]))[0]


def test_bernoulli(drawn):
    v = drawn("nb_bernoulli")
    model, vectorizer = trained(BernoulliNB(), mails_with(v.seen, v.sizes))
    mail = vectorizer.transform([v.mail]).toarray()
    assert_word_estimates(v.presence_table, model, vectorizer)
    assert v.presence_scores == scores(model, mail)
    assert v.p_spam_given_features == close(model.predict_proba(mail)[0, 1])
    careless = model.classes_[np.argmax(model.class_log_prior_ + model.feature_log_prob_ @ mail[0])]
    assert v.absence_decides == (careless != model.predict(mail)[0])


def test_log_space(drawn):
    v = drawn("nb_log_space")
    tokens = [v.terms[0]] * v.repeats[0] + [v.terms[1]] * v.repeats[1]
    products = {c: v.priors[c] * math.prod(v.likelihoods[w, c] for w in tokens) for c in v.classes}
    assert sum(v.priors.values()) == 1
    assert v.article_log_scores == close({c: math.log(score, v.base) for c, score in products.items()})
    assert v.article_section == max(products, key=products.get)


def test_classifier(drawn):
    v = drawn("nb_classifier")
    model, vectorizer = trained(MultinomialNB(), v.training_reviews)
    documents, gold = zip(*v.held_out_reviews, strict=True)
    assert v.held_out_predictions == model.predict(vectorizer.transform(documents)).tolist()
    assert v.held_out_accuracy == close(model.score(vectorizer.transform(documents), gold))


def test_zero_counts(drawn):
    v = drawn("zero_counts")
    mails = mails_with(v.seen, v.sizes)
    model, vectorizer = trained(BernoulliNB(alpha=UNSMOOTHED), mails)
    assert v.unsmoothed_scores == scores(model, vectorizer.transform([v.mail]))
    assert v.unsmoothed_scores[v.unlucky] == 0 < v.unsmoothed_scores[v.other]
    # The lecture's rule is the relative frequency after one more mail with the feature value.
    priors = np.exp(model.class_log_prior_)
    more = [*mails, (v.mail, "spam"), (v.mail, "ham")]
    model, vectorizer = trained(BernoulliNB(alpha=UNSMOOTHED, class_prior=priors), more)
    assert_word_estimates(v.smoothed_likelihoods, model, vectorizer)
    assert v.smoothed_scores == scores(model, vectorizer.transform([v.mail]))
    without = [v.rare not in words for words, c in [*mails, ([], v.other)] if c == v.other]
    assert v.p_word_absent == close(np.mean(without))


def test_add_k(drawn):
    v = drawn("add_k")
    corpus = documents_with(v.seen, dict.fromkeys(v.classes, 1))
    model, vectorizer = trained(MultinomialNB(alpha=float(v.k)), corpus)
    logs = {word: model.feature_log_prob_[:, index] for word, index in vectorizer.vocabulary_.items()}
    first = {word: math.exp(both[list(model.classes_).index(v.first)]) for word, both in logs.items()}
    assert v.p_unseen_word == close(first[v.unseen])
    assert v.p_shared_word == by_class(model, logs[v.shared])
    assert v.p_seen_words == close(sum(first[word] for word in first if v.seen[word, v.first]))


def test_unknown_words(drawn):
    v = drawn("unknown_words")
    corpus = documents_with(v.seen, v.sizes)
    model, vectorizer = trained(MultinomialNB(), corpus)
    assert v.unknown_in_post == set(v.post) - set(vectorizer.vocabulary_)
    assert v.scores_if_dropped == scores(model, vectorizer.transform([v.post]))
    model, vectorizer = trained(MultinomialNB(), corpus, vocabulary=["UNK", *v.terms])
    post = [word if word in v.terms else "UNK" for word in v.post]
    assert v.p_unk == by_class(model, model.feature_log_prob_[:, 0])
    assert v.scores_with_unk == scores(model, vectorizer.transform([post]))
    assert v.class_favoured_by_unk == model.predict(vectorizer.transform([post + ["UNK"] * 500]))[0]
