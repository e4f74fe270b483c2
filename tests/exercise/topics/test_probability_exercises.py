"""The exercises on cards and probability, solved again from what the sheet shows, by counting."""

from fractions import Fraction as F
from itertools import permutations, product

from grader.core.values import Card

RANKS = ["7", "8", "9", "10", "J", "Q", "K", "A"]
DECK = {Card(rank, suit) for rank in RANKS for suit in "♣♠♥♦"}


def p(event, outcomes, given=lambda _: True):
    possible = list(filter(given, outcomes))
    return F(len(list(filter(event, possible))), len(possible))


def within(card, direction, bound):
    distance = RANKS.index(card.rank) - RANKS.index(bound)
    return distance >= 0 if direction == "at least" else distance <= 0


def test_card_events(drawn):
    v = drawn("card_events")
    a = {card for card in DECK if card.rank in v.a_ranks}
    b = {card for card in DECK if card.suit in v.b_suits and within(card, v.direction, v.bound)}
    assert (v.cards_a, v.cards_b, v.cards_both, v.cards_either) == (a, b, a & b, a | b)
    assert v.cards_only_b == b & (DECK - a)
    assert v.p_either_event == p(lambda card: card in a or card in b, DECK)
    assert v.p_neither_event == p(lambda card: card not in a and card not in b, DECK)


def test_certain_and_impossible(drawn):
    v = drawn("certain_and_impossible")
    events = {
        f"E{number}": {card for card in v.hand if (what in (card.rank, card.suit)) == (verb == "is")}
        for number, (verb, what) in enumerate(v.claims, 1)
    }
    assert v.event_probabilities == {name: p(cards.__contains__, v.hand) for name, cards in events.items()}
    assert [name for name in events if events[name] == v.hand] == [v.certain_event]
    assert [name for name in events if not events[name]] == [v.impossible_event]
    assert v.cards_not_in_both == (v.hand - events[v.of_suit]) | (v.hand - events[v.not_of_rank])


def test_relative_frequency(drawn):
    v = drawn("relative_frequency")
    hits = [within(card, v.direction, v.bound) for card in v.drawn_cards]
    assert (v.n_hits, v.observed_share, v.pooled_share) == (sum(hits), p(bool, hits), p(bool, hits + v.later))
    assert v.p_laplace == p(lambda card: within(card, v.direction, v.bound), DECK)


def test_independent_draws(drawn):
    v = drawn("independent_draws")
    pairs = list(product(DECK, repeat=2))
    assert v.p_a_then_b == p(lambda pair: pair[0] in v.lucky and pair[1].rank in v.ranks, pairs)
    assert v.p_b_exactly_once == p(lambda pair: sum(card.rank in v.ranks for card in pair) == 1, pairs)
    hit = F(len(v.lucky), 32)
    assert v.p_a_at_least_once == sum((1 - hit) ** misses * hit for misses in range(v.n)) == 1 - v.p_a_never


def test_dependent_draws(drawn):
    v = drawn("dependent_draws")
    suits = [card.suit for card in v.pile]
    assert [suits.count(suit) for suit in "♣♠♥♦"] == v.sizes
    pairs, (a, b) = list(permutations(suits, 2)), v.pair
    assert v.p_first_card == p(lambda pair: pair[0] == a, pairs)
    assert v.p_second_card == p(lambda pair: pair[1] == a, pairs, given=lambda pair: pair[0] == a)
    assert v.p_same_suit == p(lambda pair: pair == (a, a), pairs)
    assert v.p_suits_in_order == p(lambda pair: pair == (a, b), pairs)
    assert v.p_suits_any_order == p(lambda pair: set(pair) == {a, b}, pairs)
    assert [len(node[1]) for node in (v.paths, *v.paths[1].values())] == [2, 2, 2]


def one_by_one(table):
    return [
        (row, column) for row in table.rows for column in table.columns for _ in range(table[row, column])
    ]


def has(label):
    return lambda outcome: label in outcome


def test_contingency_table(drawn):
    v = drawn("contingency_table")
    messages = one_by_one(v.messages)
    assert v.n_messages == len(messages)
    assert all(v.joint_table[pair] == p(pair.__eq__, messages) for pair in set(messages))
    assert (v.p_language, v.p_channel) == (p(has(v.tongue), messages), p(has(v.way), messages))
    assert v.p_channel_given_language == p(has(v.way), messages, given=has(v.tongue))
    assert v.p_language_given_channel == p(has(v.tongue), messages, given=has(v.way))


def test_independence(drawn):
    v = drawn("independence")
    posts = one_by_one(v.posts)
    assert min(map(min, v.posts.cells)) > 0
    product_rule = p(has("A"), posts) * p(has("B"), posts)
    assert v.expected_posts == len(posts) * product_rule
    assert v.words_independent == (p(("A", "B").__eq__, posts) == product_rule)
    assert v.p_first_given_second == [p(has("A"), posts, given=has(b)) for b in ("B", "not B")]


def test_bayes_rule(drawn):
    v = drawn("bayes_rule")
    reviews = []
    for kind, percent, rate in [
        ("fake", v.base_rate, v.hit_rate),
        ("genuine", 1 - v.base_rate, v.false_alarm_rate),
    ]:
        reviews += [(kind, "warning" if n < 100 * rate else "none") for n in range(100)] * int(100 * percent)
    assert v.p_fake_and_warning == p(("fake", "warning").__eq__, reviews)
    assert v.p_genuine_and_warning == p(("genuine", "warning").__eq__, reviews)
    assert v.p_warning == p(has("warning"), reviews)
    assert v.p_fake_given_warning == p(has("fake"), reviews, given=has("warning"))
    assert v.p_fake_given_no_warning == p(has("fake"), reviews, given=has("none"))


def test_language_guessing(drawn):
    v = drawn("language_guessing")
    letters = [
        (language, "X" * (x < 20 * v.first[language]), "Y" * (y < 10 * v.second[language]))
        for language in v.languages
        for x, y in product(range(20), range(10))
        for _ in range(int(20 * v.priors[language]))
    ]
    assert v.p_evidence == p(has("X"), letters)
    assert v.language_posteriors == {c: p(has(c), letters, given=has("X")) for c in v.languages}
    assert v.language_ranking == sorted(v.languages, key=v.language_posteriors.get, reverse=True)
    both = [letter for letter in letters if letter[1:] == ("X", "Y")]
    assert v.updated_posteriors == {c: p(has(c), both) for c in v.languages}


def test_chain_rule(drawn):
    v = drawn("chain_rule")
    groups = {"1234": v.fourth, "123": v.n123 - v.fourth, "12": v.n12 - v.n123, "1": v.n1 - v.n12}
    groups |= {"2": v.n2 - v.n12, "3": v.n3 - v.n123}
    groups[""] = v.n - sum(groups.values())
    assert min(groups.values()) > 0, "no corpus has these counts"
    corpus = [words for words, size in groups.items() for _ in range(size)]
    assert v.chain_factors == [
        p(has(word), corpus, given=has(before)) for word, before in zip("123", ["", "1", "12"], strict=True)
    ]
    assert (v.p_three_words, v.p_four_words) == (p(has("123"), corpus), p(has("1234"), corpus))
    assert v.p_rest_given_first == p(has("23"), corpus, given=has("1"))
    assert v.p_words_if_independent == p(has("1"), corpus) * p(has("2"), corpus) * p(has("3"), corpus)
