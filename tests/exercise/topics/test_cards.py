import pytest

from grader.core.values import Card
from grader.exercise.topics.cards import card, deck, ranks_of, suits_of, with_rank, with_suit


def test_the_lectures_deck_runs_from_seven_to_ace():
    ranks = ["7", "8", "9", "10", "J", "Q", "K", "A"]
    assert deck() == {Card(rank, suit) for rank in ranks for suit in "♣♠♥♦"}
    assert ranks_of(deck()) == ranks
    assert suits_of(deck()) == list("♣♠♥♦")


@pytest.mark.parametrize(("size", "lowest"), [(4, "A"), (24, "9"), (36, "6"), (52, "2")])
def test_other_decks_hold_the_highest_cards(size, lowest):
    assert len(deck(size)) == size
    assert ranks_of(deck(size))[0] == lowest


@pytest.mark.parametrize("size", [0, -4, 30, 56, 10**9, "32"])
def test_impossible_decks_are_refused(size):
    with pytest.raises(ValueError, match="a deck has"):
        deck(size)


def test_every_card_is_found_by_its_name():
    assert all(card(str(one)) == one for one in deck(52))


@pytest.mark.parametrize("name", ["", "♥", "1♥", "8H", "♥8"])
def test_other_names_are_refused(name):
    with pytest.raises(ValueError, match="is not a"):
        card(name)


def test_events_take_one_name_or_several():
    assert with_rank(deck(), "10") == with_rank(deck(), 10) == {Card("10", suit) for suit in "♣♠♥♦"}
    assert with_suit(with_rank(deck(), {"7", "Q"}), ["♥", "♣"]) == set(map(card, ["7♥", "7♣", "Q♥", "Q♣"]))
    assert with_rank(deck(), "2") == with_suit(deck(), []) == frozenset()


def test_a_misspelt_event_is_refused_rather_than_empty():
    with pytest.raises(ValueError, match="'hearts' is not a suit"):
        with_suit(deck(), "hearts")
    with pytest.raises(ValueError, match="'D' is not a rank"):
        with_rank(deck(), ["K", "D"])
