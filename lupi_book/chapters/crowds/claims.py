"""Two claims that it helps to know who gave a label."""

from collections.abc import Mapping, Sequence

import pandas as pd

from lupi.evaluation.evidence import bonferroni
from lupi_book.chapters.crowds.blocks import by_block, crossed_interval
from lupi_book.claims.claim import ONE_WILL_DO, Claim, Judgement
from lupi_book.claims.verdicts import Verdict, any_of, exceeds, explained_by
from lupi_book.runs.scores import Scores

TASKS = ("music", "labelme", "sentiment")
# Each method, and its placebos.
TRAMS = {"tram": ("tram_zeros", "tram_shuffled"), "tower": ("tower_shuffled",)}
WORKERS = {"workers": ("workers_shuffled", "workers_as_one")}
# Of Rodrigues and Pereira's network on LabelMe, in the outputs of their released notebook.
NOTEBOOK = {"majority vote": 0.772, "EM": 0.828, "gold": 0.912}
COVERED = "Settings are chosen on held-out gold labels, and intervals cover seeds and test rows."


def by_task(table: pd.DataFrame, chosen_by: str = "gold") -> dict[str, Scores]:
    rows = table[table["chosen_by"] == chosen_by]
    return {task: by_block(rows[rows["task"] == task]) for task in TASKS}


def _beats(table: pd.DataFrame, methods: Mapping[str, Sequence[str]], baseline: str) -> Verdict:
    level, verdicts = bonferroni(len(TASKS) * len(methods)), []
    for scores in by_task(table).values():
        for method, placebos in methods.items():
            gain, *others = (scores.by_part(arm, baseline) for arm in (method, *placebos))
            keeps_half = any_of(*(exceeds(crossed_interval(other - gain / 2)) for other in others))
            verdicts.append(explained_by(exceeds(crossed_interval(gain, level)), keeps_half))
    return any_of(*verdicts)


def _gains(table: pd.DataFrame, arm: str, over: str) -> str:
    *first, last = (f"{scores.gain(arm, over):+.3f}" for scores in by_task(table).values())
    return f"{', '.join(first)} and {last}"


def _tram(table: pd.DataFrame) -> Judgement:
    return Judgement(
        _beats(table, TRAMS, "no_pi"),
        f"On music, labelme and sentiment, gains over no-PI of {_gains(table, 'tram', 'no_pi')}, "
        f"and with the tower {_gains(table, 'tower', 'no_pi')}",
    )


def _workers(table: pd.DataFrame) -> Judgement:
    return Judgement(
        _beats(table, WORKERS, "linear_vote"),
        "On music, labelme and sentiment, gains over the majority vote of "
        f"{_gains(table, 'workers', 'linear_vote')}, over shuffled workers of "
        f"{_gains(table, 'workers', 'workers_shuffled')}, and over all workers as one of "
        f"{_gains(table, 'workers', 'workers_as_one')}",
    )


ON_NATURAL_DATA = True  # the front page has a table of such claims
CLAIMS = (
    Claim(
        id="tram-with-annotators",
        source="Collier et al. (2022), abstract",
        quote="features which are available at training time but are not available at test time "
        "e.g. the ID of the annotator that provided the label. We argue that privileged "
        "information is useful for explaining away label noise, thereby reducing the harmful "
        "impact of noisy labels.",
        statement="Told who gave each label, TRAM can be more accurate than a network that is not.",
        published="no figure in the abstract, which reports results on CIFAR-10H, ImageNet and "
        "Civil Comments",
        rule=f"With one of two PI heads, TRAM beats no-PI on one of three sets. {COVERED} "
        f"{ONE_WILL_DO} Explained if a placebo keeps more than half of that gain.",
        study="crowds",
        judge=_tram,
        departure="We have read the abstract, and not the paper's text. The sets are not theirs, "
        "our network has one hidden layer on fixed features, and z is only who the worker is.",
    ),
    Claim(
        id="workers-beat-the-vote",
        source="Rodrigues, Pereira and Ribeiro (2014), abstract",
        quote="We empirically show that our model significantly outperforms other commonly used "
        "approaches, such as majority voting",
        statement="A classifier that is fitted together with a model of each worker can beat one "
        "that learns the majority vote.",
        published="no figure in the abstract. On LabelMe, Rodrigues and Pereira's later notebook "
        f"has one run of EM at {NOTEBOOK['EM']} and of the vote at {NOTEBOOK['majority vote']}",
        rule="The model of the workers beats the same logistic regression on the majority vote, on "
        f"one of three sets. {COVERED} {ONE_WILL_DO} Explained if a placebo keeps more than half "
        "of that gain.",
        study="crowds",
        judge=_workers,
        departure="We have read the abstract, and not the paper's text. Their model is a Gaussian "
        "process. Ours is the older logistic regression of Raykar et al., so we test the idea that "
        "the two share, and not their model.",
    ),
)
