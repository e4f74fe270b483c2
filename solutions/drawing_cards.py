def p_without_replacement(pile: dict[str, int], wanted: list[str]) -> float:
    """The chain rule: each factor looks at the cards that are left."""
    left = dict(pile)
    probability = 1.0
    for kind in wanted:
        if left[kind] == 0:
            return 0.0
        probability *= left[kind] / sum(left.values())
        left[kind] -= 1
    return probability


def running_shares(draws: list[str], event: list[str]) -> list[float]:
    """The relative frequency of the event after each draw."""
    hits = 0
    shares = []
    for number, outcome in enumerate(draws, start=1):
        if outcome in event:
            hits += 1
        shares.append(hits / number)
    return shares
