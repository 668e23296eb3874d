"""Lopez-Paz's hypothesis on distillation in causal and in anticausal problems."""

import numpy as np
import pandas as pd

from lupi.evaluation.evidence import Interval, interval
from lupi_book.claims.claim import ACCURACY_MARGIN, LOPEZ_PAZ, Claim, Judgement
from lupi_book.claims.verdicts import all_of, exceeds
from lupi_book.runs.scores import Scores


def benefit(table: pd.DataFrame, direction: str, role: str, imitation: float = 1) -> Interval:
    """Return the student's gain over the best of no-PI and the two placebos."""
    scores = Scores(table, "accuracy").where(direction=direction, role=role)
    student, *placebos = (
        scores.of(arm, imitation=imitation) for arm in ("student", "self", "shuffled")
    )
    return interval(student - max(scores.of("no_pi"), *placebos, key=np.mean))


def _direction(table: pd.DataFrame) -> Judgement:
    anticausal, same_law = (
        benefit(table, direction, "cluster") for direction in ("anticausal", "causal-same-law")
    )
    causal = max(
        (benefit(table, "causal-independent", "cluster", imitation) for imitation in (1, 0.5)),
        key=lambda gain: gain.high,
    )
    score = benefit(table, "causal-independent", "score")
    tied = Scores(table, "accuracy").where(direction="anticausal", role="cluster")
    tuned = interval(tied.of("logistic_l2") - tied.of("student", imitation=1))
    return Judgement(
        all_of(
            exceeds(anticausal, ACCURACY_MARGIN),
            exceeds(-causal, -ACCURACY_MARGIN),
            exceeds(score, ACCURACY_MARGIN),
        ),
        f"the cluster gains {anticausal:+.3f} in the anticausal problem and at best {causal:+.3f} "
        f"in the causal one, where the score gains {score:+.3f}; with the anticausal law drawn in "
        f"the causal order, the cluster gains {same_law:+.3f}. In the anticausal problem, a tuned "
        f"model without z leads that student by {tuned:+.3f}",
    )


CLAIMS = (
    Claim(
        id="causal-direction",
        source=f"{LOPEZ_PAZ}, section 4.3",
        quote="if the privileged features […] only add information about the marginal distribution "
        "of the regular features […], the teacher should be able to help only in anticausal "
        "learning problems",
        statement="If cause and mechanism are independent, a z that describes only x helps only "
        "where y causes x. A z that describes how y depends on x can help where x causes y too.",
        published="a hypothesis, supported by experiments 1 to 3, which are all causal",
        rule="A gain is over the best of no-PI, self-distillation and shuffled z. The cluster "
        f"gains more than {ACCURACY_MARGIN} in the anticausal problem. In the causal one with an "
        "independent rule it gains less, at either imitation weight, and the score gains more.",
        study="causal-direction",
        judge=_direction,
        departure="The generators are ours.",
    ),
)
