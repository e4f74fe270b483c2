"""Playing cards. A deck, and every event in it, is a set of cards."""

from collections.abc import Iterable, Sequence

from grader.core.values import RANKS, SUITS, Card, listed
from grader.exercise.topics.registry import pure


@pure()
def deck(size: int = 32) -> frozenset[Card]:
    """The `size` highest cards, in four suits: 7 to ace for 32, 2 to ace for 52."""
    if size not in range(4, 53, 4):
        raise ValueError("a deck has 4, 8, 12, ... or 52 cards")
    return frozenset(Card(rank, suit) for rank in RANKS[-int(size) // 4 :] for suit in SUITS)


@pure()
def card(name: str) -> Card:
    """The card with this name, rank first: `card("10♦")`."""
    (rank,), (suit,) = _among(name[:-1], RANKS, "rank"), _among(name[-1:], SUITS, "suit")
    return Card(rank, suit)


@pure()
def ranks_of(cards: Iterable[Card]) -> list[str]:
    """The ranks that occur among `cards`, from lowest to highest."""
    present = {one.rank for one in cards}
    return [rank for rank in RANKS if rank in present]


@pure()
def suits_of(cards: Iterable[Card]) -> list[str]:
    """The suits that occur among `cards`, in the order ♣ ♠ ♥ ♦."""
    present = {one.suit for one in cards}
    return [suit for suit in SUITS if suit in present]


@pure()
def with_rank(cards: Iterable[Card], ranks: str | Iterable[str]) -> frozenset[Card]:
    """The event that the card has this rank, or one of these: `with_rank(deck(), ["9", "Q"])`."""
    wanted = _among(ranks, RANKS, "rank")
    return frozenset(one for one in cards if one.rank in wanted)


@pure()
def with_suit(cards: Iterable[Card], suits: str | Iterable[str]) -> frozenset[Card]:
    """The event that the card has this suit, or one of these: `with_suit(deck(), "♥")`."""
    wanted = _among(suits, SUITS, "suit")
    return frozenset(one for one in cards if one.suit in wanted)


def _among(names: str | Iterable[str], known: Sequence[str], what: str) -> list[str]:
    """A misspelt rank or suit would silently give the empty event, so it is refused."""
    wanted = [str(name) for name in ([names] if isinstance(names, str | int) else listed(names))]
    for name in wanted:
        if name not in known:
            raise ValueError(f"{name!r} is not a {what}; the {what}s are {' '.join(known)}")
    return wanted
