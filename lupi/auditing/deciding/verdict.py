"""What the audit concludes from all its methods together."""

from lupi.evaluation.gains import Contrast, PairedScores
from lupi.evaluation.placebos import NONE, REAL, Arm


def best_over_ordinary(paired: PairedScores, *given: str) -> Contrast:
    """Compare the best arm that was given one of these with the best that had x alone."""
    arms = paired.arms(*given)
    return paired.contrast(paired.best(arms), paired.best(paired.arms(NONE)), len(arms))


def overall(paired: PairedScores) -> str:
    results = paired.methods().values()
    verdicts = {result.verdict for result in results}
    for verdict in ("transfer", "method_effect"):
        if verdict in verdicts:
            return verdict
    if verdicts == {"harm"}:
        return "harm"
    ruled_out = all(result.over_twin.gain.high <= paired.margin for result in results)
    return "no_gain" if ruled_out and paired.can_rule_out else "inconclusive"


def earned(paired: PairedScores) -> list[Arm]:
    """Return the methods that showed transfer."""
    methods = paired.methods().items()
    return [Arm(name, REAL) for name, result in methods if result.verdict == "transfer"]
