"""Claims about the learning curves of SVM+. A lead is how much lower a test error is."""

import pandas as pd

from lupi.evaluation.evidence import bonferroni, interval
from lupi_book.claims.claim import (
    ACCURACY_MARGIN,
    MOMENI,
    ONE_OF_MANY,
    ONE_WILL_DO,
    PROVODIN,
    Claim,
    Judgement,
    keeps_half,
)
from lupi_book.claims.verdicts import (
    Verdict,
    all_exceed,
    all_of,
    any_of,
    exceeds,
    explained_by,
    negligible,
)
from lupi_book.runs.scores import Scores
from lupi_book.shared.svm.leads import IN_ORDER, TASKS, listed, over_sizes

RING_ROWS = 150


def _needs_no_z(scores: Scores) -> Verdict:
    """Judge that a soft margin, or shuffled z, keeps most of the lead over the hard margin."""
    lead, *controls = (
        scores.of("hard_margin") - scores.of(arm) for arm in ("svm_plus", "svm", "plus_shuffled")
    )
    return any_of(*(keeps_half(lead, control) for control in controls))


def _learns_faster(table: pd.DataFrame) -> Judgement:
    areas = [over_sizes(table).where(task=task, kernel="rbf") for task in TASKS]
    figure = all_exceed([area.of("hard_margin") - area.of("svm_plus") for area in areas], 0)
    hard, soft, placebo = (
        listed([area.gain(control, "svm_plus") for area in areas])
        for control in ("hard_margin", "svm", "plus_shuffled")
    )
    return Judgement(
        explained_by(figure, all_of(*map(_needs_no_z, areas))),
        f"{IN_ORDER}, leads of {hard} over the released SVM, {soft} over a soft margin, and "
        f"{placebo} over shuffled z",
    )


def _ring(table: pd.DataFrame) -> Judgement:
    end = Scores(table, "error").where(task="ring", kernel="rbf", n=RING_ROWS)
    hard, soft = end.gain("hard_margin", "svm_plus"), end.gain("svm", "svm_plus")
    return Judgement(
        explained_by(exceeds(hard), _needs_no_z(end)),
        f"lead {hard:+.3f} over the released SVM, {soft:+.3f} over a soft margin, and "
        f"{end.gain('plus_shuffled', 'svm_plus'):+.3f} over shuffled z",
    )


def _random_features(table: pd.DataFrame) -> Judgement:
    areas = [over_sizes(table).where(task=task, kernel="rbf") for task in TASKS]
    level = bonferroni(len(TASKS))
    leads = [interval(area.of("svm") - area.of("plus_random"), level) for area in areas]
    over_real = [area.gain("svm_plus", "plus_random") for area in areas]
    return Judgement(
        any_of(*(negligible(lead, ACCURACY_MARGIN) for lead in leads)),
        f"{IN_ORDER}, random z leads a soft margin by {listed(leads)}; its error is lower "
        f"than with the real z by {listed(over_real)}",
    )


def _digits(table: pd.DataFrame) -> Judgement:
    areas = over_sizes(table)
    lead, placebo = (areas.of("svm") - areas.of(arm) for arm in ("svm_plus", "plus_shuffled"))
    return Judgement(
        explained_by(exceeds(interval(lead)), keeps_half(lead, placebo)),
        f"lead {interval(lead):+.4f} over the SVM, and {interval(placebo):+.4f} with the "
        "descriptions shuffled",
    )


EXPLAINED_IF = "Explained if a tuned soft margin, or shuffled z, keeps more than half of that lead."
CLAIMS = (
    Claim(
        id="svm-plus-learns-faster",
        source=f"{MOMENI}, Figures 1 to 3",
        quote="not only does SVM+ converge faster",
        statement="SVM+ learns from fewer rows than an SVM, which we read as a lower learning "
        "curve.",
        published="learning curves, which our copy lacks",
        rule="With the released Gaussian kernels, and averaged over the sizes, SVM+ leads the "
        f"released hard-margin SVM on all three sets. {ONE_OF_MANY} {EXPLAINED_IF}",
        study="svm-plus",
        judge=_learns_faster,
    ),
    Claim(
        id="svm-plus-ring",
        source=f"{MOMENI}, Figure 2",
        quote="in some cases it converges to a better answer, which is observed very distinctly in "
        "the Ring experiment",
        statement="On Ring, SVM+ ends at a lower error than an SVM.",
        published="a learning curve, which our copy lacks",
        rule=f"With {RING_ROWS} rows, SVM+ leads the released hard-margin SVM. {EXPLAINED_IF}",
        study="svm-plus",
        judge=_ring,
    ),
    Claim(
        id="svm-plus-random-pi",
        source=f"Serra-Toro et al. (2014), as reviewed by {PROVODIN}",
        quote="yield identical results to the regular Support Vector Machine (SVM) algorithm with "
        "randomly generated features as PI",
        statement="With random features as z, SVM+ can give the results of an ordinary SVM.",
        published="identical results, in their own experiments",
        rule="On one or more of our three sets, averaged over the sizes, SVM+ with random z lies "
        f"within ±{ACCURACY_MARGIN} of the tuned soft margin. {ONE_WILL_DO}",
        study="svm-plus",
        judge=_random_features,
        departure="The tables are Momeni and Tatwawadi's, and not those of Serra-Toro et al.",
    ),
    Claim(
        id="svm-plus-digits",
        source="Vapnik and Vashist (2009)",
        quote="demonstrates superiority of the new learning paradigm over the classical learning "
        "paradigm when solving practical problems",
        statement="On 5 against 8, SVM+ with poetic descriptions makes fewer errors than an SVM.",
        published="figures that we have not seen",
        rule="Averaged over the sizes, SVM+ leads the SVM, both tuned on the validation rows. "
        "Explained if shuffled descriptions keep more than half of that lead.",
        study="svm-plus-digits",
        judge=_digits,
        departure="The digits and descriptions are theirs, and the sizes and grids ours.",
    ),
)
