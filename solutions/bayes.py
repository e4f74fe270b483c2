def bayes_update(priors: dict[str, float], likelihoods: dict[str, float]) -> dict[str, float]:
    """p(hypothesis | evidence) for every hypothesis."""
    joint = {hypothesis: prior * likelihoods[hypothesis] for hypothesis, prior in priors.items()}
    p_evidence = sum(joint.values())
    return {hypothesis: p / p_evidence for hypothesis, p in joint.items()}
