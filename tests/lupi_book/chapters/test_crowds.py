"""The study of crowds: its models against literal versions, its choices and its intervals."""

from typing import Any

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose
from scipy.special import logsumexp, softmax
from sklearn.linear_model import LogisticRegression

from lupi import read_result
from lupi.datasets import registry
from lupi.evaluation.evidence import interval
from lupi.nets import MLP
from lupi.nets.sharing import TRAM
from lupi_book.chapters.crowds import blocks, split, worker_model
from lupi_book.chapters.crowds.gold import Crowd
from lupi_book.chapters.crowds.studies import crowds
from lupi_book.chapters.crowds.tower_tram import TowerTRAM
from lupi_book.chapters.crowds.worker_model import Logistic, PrincipalAxes, WorkerLabels
from tests.breakages.detectors import Recheck, UnitTest
from tests.breakages.patching import Breakage, function, method
from tests.lupi_book.small_runs import table_of

rng = np.random.default_rng(0)
X = rng.normal(size=(600, 4)) @ rng.normal(size=(4, 4))
GOLD = (X[:, :3] + 0.5 * rng.gumbel(size=(600, 3))).argmax(axis=1)
# Workers 0 to 2 are right nine times in ten, 3 always names the next class, and 4 the one before.
ANSWERS = (GOLD[:, None] + np.maximum(rng.random((600, 5)) < 0.1, [0, 0, 0, 1, 2])) % 3
ANSWERS[(rng.random((600, 5)).argsort(axis=1) > 2)] = -1
ITEMS, WORKERS = np.nonzero(ANSWERS >= 0)
LABELS = WorkerLabels(ITEMS, WORKERS, ANSWERS[ITEMS, WORKERS])
VOTES = np.column_stack([(k == ANSWERS).sum(axis=1) for k in range(3)])


@pytest.mark.parametrize("penalty", [1, 0.003])
def test_the_regression_on_votes_is_scikit_learns_on_a_row_a_label(penalty):
    uneven = LABELS.worker <= LABELS.item % 5
    items, given = LABELS.item[uneven], LABELS.given[uneven]
    votes = np.zeros((600, 3))
    np.add.at(votes, (items, given), 1)
    model = Logistic(PrincipalAxes(X), 3, penalty)
    fitted = np.exp(model.fit(votes))
    theirs = LogisticRegression(C=1 / (penalty * len(items)), tol=1e-9).fit(X[items], given)
    assert_allclose(fitted, theirs.predict_proba(X), atol=0.002)
    assert_allclose(softmax(model.logits(X), axis=1), fitted)


def test_a_round_of_em_is_the_literal_sums_and_products():
    beliefs, prior = np.random.default_rng(1).dirichlet(np.ones(3), (2, 600))
    counts = np.full((5, 3, 3), 0.5)  # worker, true class, label
    for item, worker, given in zip(*LABELS, strict=True):
        counts[worker, :, given] += beliefs[item]
    chances, joint = counts / counts.sum(axis=2, keepdims=True), prior.copy()
    for item, worker, given in zip(*LABELS, strict=True):
        joint[item] *= chances[worker, :, given]
    matrices = worker_model.confusions(LABELS, beliefs, 0.5)
    assert_allclose(matrices, chances.swapaxes(1, 2))
    found = worker_model.posterior(LABELS, np.log(prior), matrices)
    assert_allclose(found, joint / joint.sum(axis=1, keepdims=True))


def test_pooling_leads_from_each_workers_own_matrix_to_that_of_all_as_one():
    beliefs = np.eye(3)[GOLD]
    own, some, much = (worker_model.confusions(LABELS, beliefs, 1e-9, p) for p in (0, 5, 1e9))
    [as_one] = worker_model.confusions(LABELS._replace(worker=0 * WORKERS), beliefs, 1e-9)
    assert_allclose(much, np.tile(as_one, (5, 1, 1)), atol=1e-6)
    labelled = beliefs[ANSWERS[:, 3] >= 0].sum(axis=0)
    assert_allclose(some[3], (labelled * own[3] + 5 * as_one) / (labelled + 5), atol=1e-6)


def test_em_raises_the_likelihood_and_finds_the_workers_out():
    likelihoods = []
    for rounds in (1, 2, 3, 10):
        model = Logistic(PrincipalAxes(X), 3, 1e-6)
        beliefs = worker_model.fit_with_workers(model, LABELS, VOTES, rounds, 1e-6)
        matrices = worker_model.confusions(LABELS, beliefs, 1e-6)
        joint = np.log(softmax(model.logits(X), axis=1))
        np.add.at(joint, ITEMS, np.log(matrices)[WORKERS, LABELS.given])
        likelihoods.append(logsumexp(joint, axis=1).sum())
    assert np.all(np.diff(likelihoods) > 0)
    assert_allclose(np.einsum("wkk->w", matrices) / 3, [0.9, 0.9, 0.9, 0, 0], atol=0.05)
    assert np.mean(beliefs.argmax(axis=1) == GOLD) > 0.95


def test_the_tower_is_its_equations_and_only_its_pi_head_trains_the_features():
    network, draws = TowerTRAM(MLP((5,)), n_x=4, head_width=6), np.random.default_rng(2)
    arrays = [draws.normal(size=array.shape) for array in network.initial(7, 3, draws)]
    x, z = draws.normal(size=(4, 9)), draws.normal(size=(3, 9))

    def layer(at, inputs):
        return arrays[2 * at] @ inputs + arrays[2 * at + 1]

    features, tower = layer(0, x).clip(0), layer(2, z).clip(0)
    joint = tower + layer(3, np.vstack([features, tower])).clip(0)
    expected = np.vstack([layer(1, features), layer(4, np.vstack([features, joint]))])
    weights = [torch.tensor(array[None], requires_grad=True) for array in arrays]
    outputs = network(weights, torch.tensor(np.vstack([x, z])[None]))[0]
    assert_allclose(outputs.detach(), expected)
    no_pi, pi = (
        torch.autograd.grad(head.sum(), weights[0], retain_graph=True)[0].abs().sum()
        for head in outputs.chunk(2)
    )
    assert no_pi == 0 < pi


def test_each_way_of_choosing_reads_its_own_labels():
    held_out = split.Items(None, np.array([0, 0]), np.array([[1, 2], [0, 3]]))
    says = [np.eye(2)[classes] for classes in ([0, 1], [1, 1], [0, 0], [0, 0], [1, 0])]
    assert crowds.choices(says, held_out) == {"gold": 2, "workers": 1, "nothing": 4}


@pytest.fixture
def run(monkeypatch):
    """Run the study on a made-up crowd, whose test items are its training items."""

    def table(test_gold=GOLD, gold=GOLD, **changes):
        crowd = Crowd(pd.DataFrame(X), ANSWERS, gold, pd.DataFrame(X), test_gold)
        monkeypatch.setattr(split, "load", lambda name: crowd)
        small = {"tasks": "music", "seeds": 1, "steps": [5, 30], "penalties": [1, 0.01]}
        return table_of("crowds", **small | changes).set_index(["chosen_by", "arm"])

    return table


def test_the_test_labels_change_the_scores_and_no_choice(run):
    true, other = run(), run(test_gold=(GOLD + 1) % 3)
    chosen = ["penalty", "steps", "first_loss", "targets_right"]
    assert true[chosen].equals(other[chosen])
    assert true["accuracy"].mean() > other["accuracy"].mean() + 0.2


def test_the_gold_labels_teach_only_the_arms_that_say_so(run):
    true, other = (run(gold=gold).loc["workers", "accuracy"] for gold in (GOLD, (GOLD + 1) % 3))
    assert set(true.index[true != other]) == {"gold", "linear_gold"}


def test_only_the_true_workers_undo_a_bias_that_some_have(run):
    def recovered(**changes):
        return run(models="regression", **changes).loc["nothing", "targets_right"]

    right = recovered()
    assert right["workers"] > 0.95 and right["linear_gold"] == 1
    assert right["linear"] == pytest.approx(0.54, abs=0.03)
    placebos = right["workers_shuffled"], right["workers_as_one"], recovered(z_quality=0)["workers"]
    assert max(placebos) < right["workers"] - 0.03
    one_each = recovered(labels_per_item=1)
    assert one_each["linear_vote"] == one_each["linear"] and right["linear_vote"] > right["linear"]


@pytest.mark.parametrize("task", ["music", "labelme", "sentiment"])
@pytest.mark.slow
def test_the_recorded_test_scores_come_again(task, needs):
    """The chapter repeats a held-out loss. Here rounding may change the class of a row or two."""
    needs(registry.files([task]))
    fresh = table_of("crowds", tasks=task, seeds=1, models="regression", penalties=0.003)
    last = f"task == '{task}' and seed == 0 and chosen_by == 'nothing' and steps.isna()"
    ours, stored = fresh.query(last), read_result("crowds").table.query(last)
    changed = np.abs(ours[list(blocks.COLUMNS)].to_numpy() - stored[list(blocks.COLUMNS)])
    assert len(changed) == 7 and changed.sum(axis=1).max() <= 3


def test_the_blocks_add_up_to_the_accuracy_and_are_paired():
    is_right = np.arange(299) < 200
    runs = {"a": is_right, "b": np.roll(is_right, 1)}  # they differ on two rows
    rows = [{"arm": a, "seed": s, **blocks.scored(runs[a])} for a in runs for s in (0, 1)]
    scores = blocks.by_block(pd.DataFrame(rows))
    assert scores.mean("a").mean == pytest.approx(200 / 299) == rows[0]["accuracy"]
    assert np.count_nonzero(scores.of("a") - scores.of("b")) == 2 * 2
    assert scores.gain("a", "a").high == 0
    with pytest.raises(ValueError, match="both arms for every seed"):
        blocks.by_block(pd.DataFrame(rows[1:])).gain("a", "b")


def test_with_one_kind_of_luck_the_interval_is_students():
    values = np.random.default_rng(3).normal(size=8)
    for table in (np.tile(values, (5, 1)), np.tile(values, (5, 1)).T):
        assert blocks.crossed_interval(table).low == pytest.approx(interval(values).low)


@pytest.mark.parametrize(("of_seeds", "of_rows"), [(0, 0), (0.02, 0), (0, 0.15), (0.02, 0.15)])
def test_the_interval_holds_where_one_over_seeds_does_not(of_seeds, of_rows):
    """A row's difference between two arms is −1, 0 or 1, and its true mean is 0."""
    draws, holds = np.random.default_rng(4), []
    for _ in range(600):
        lean = draws.normal(0, of_seeds, (14, 1)) + draws.choice([-of_rows, of_rows], 300)
        lots = draws.random((14, 300))
        rows = 1.0 * (lots < 0.1 + lean / 2) - (lots > 0.9 + lean / 2)
        both = blocks.crossed_interval(rows.reshape(14, 50, 6).mean(axis=2))
        holds.append([each.low <= 0 <= each.high for each in (both, interval(rows.mean(axis=1)))])
    crossed, seeds_alone = np.mean(holds, axis=0)
    assert 0.93 < crossed < 0.99
    assert (seeds_alone < 0.9) == (of_rows > 0)


def accuracies(task=None, **by_arm):
    """Give these arms their accuracy, on one task or on all, and all others 0.7."""

    def change(table):
        rng = np.random.default_rng(0)
        chances = table["arm"].map(by_arm).where(table["task"] == (task or table["task"]))
        rows = [blocks.scored(rng.random(1000) < chance) for chance in chances.fillna(0.7)]
        for column in rows[0]:
            table[column] = [row[column] for row in rows]

    return [change]


def _without_z(sound: Any, network: TRAM | TowerTRAM, parameters: Any, inputs: Any) -> Any:
    blind = inputs.clone()
    blind[:, network.n_x :] = 0
    return sound(network, parameters, blind)


def _taught_like(arm: str, other: str) -> Breakage:
    def broken(sound: Any, *arguments: Any) -> Any:
        taught = sound(*arguments)
        return taught | {arm: taught[other]}

    return function(crowds.targets, broken)


MADE_UP = {
    "tram-with-annotators": (
        accuracies("labelme", tower=0.75),
        accuracies(no_pi=0.75),
        accuracies(no_pi=0.6, tram=0.7, tram_shuffled=0.6),
    ),
    "workers-beat-the-vote": (
        accuracies("music", workers=0.75),
        accuracies(linear_vote=0.75),
        accuracies(linear_vote=0.6, workers_shuffled=0.6),
    ),
}
BREAKAGES = {
    "transpose-the-confusions": function(
        worker_model.confusions, lambda sound, *given: sound(*given).swapaxes(1, 2)
    ),
    "ignore-the-pooling": function(
        worker_model.confusions, lambda sound, *given: sound(*given[:3])
    ),
    "leave-x-out-of-the-beliefs": function(
        worker_model.posterior,
        lambda sound, labels, prior, matrices: sound(labels, 0 * prior, matrices),
    ),
    "break-ties-by-order": function(split.majority, lambda sound, votes, rng: votes.argmax(axis=1)),
    "hide-the-workers-from-tram": method(TRAM, "__call__", _without_z),
    "hide-z-from-the-tower": method(TowerTRAM, "__call__", _without_z),
    "leak-gold-to-the-vote": _taught_like("vote", "gold"),
    "leave-the-classes-unbalanced": _taught_like("linear_balanced", "linear"),
    "choose-by-workers-for-gold": function(
        crowds.choices, lambda sound, *given: sound(*given) | {"gold": sound(*given)["workers"]}
    ),
    "sort-the-right-answers": function(blocks.scored, lambda sound, right: sound(np.sort(right))),
    "forget-the-test-rows": function(
        blocks.crossed_interval, lambda sound, table: interval(np.mean(table, axis=1))
    ),
}
NOTICED_BY = {
    Recheck("crowds"): [
        "transpose-the-confusions",
        "leak-z-to-shuffled",
        "leak-z-to-constant",
        "hide-the-workers-from-tram",
        "hide-z-from-the-tower",
        "leak-gold-to-the-vote",
        "multiply-the-rate-by-ten",
        "leave-x-out-of-the-beliefs",
        "break-ties-by-order",
        "leave-the-classes-unbalanced",
    ],
    Recheck("crowds", 1): ["leak-z-to-constant"],
    UnitTest("test_each_way_of_choosing_reads_its_own_labels"): ["choose-by-workers-for-gold"],
    UnitTest("test_the_blocks_add_up_to_the_accuracy_and_are_paired"): ["sort-the-right-answers"],
    Recheck("crowds-pooled"): ["ignore-the-pooling", "transpose-the-confusions"],
    UnitTest("test_the_interval_holds_where_one_over_seeds_does_not"): ["forget-the-test-rows"],
}
