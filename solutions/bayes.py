def bayes_update(
    priors: dict[str, float],
    likelihoods: dict[str, float],
) -> dict[str, float]:
    """p(hypothesis | evidence) for every hypothesis."""
    joint = {h: priors[h] * likelihoods[h] for h in priors}
    p_evidence = sum(joint.values())
    return {h: p / p_evidence for h, p in joint.items()}
