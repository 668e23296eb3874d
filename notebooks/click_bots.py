# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Click bots
#
# **If the training log says which clicks came from bots, does TRAM learn what people do?** Its deployed head does not. With each
# of four kinds of bot, its predictions end at the mixture of people and bots, as no-PI's do, which is
# Provodin et al.'s finding. Its head start is larger than in the last chapter. Again most of it remains when $z$ is replaced by zeros, and
# almost none when the penalty of the refitted last layer is weakened. With no refit TRAM leads too, and for some bots $z$ contributes.

# %% tags=["parameters"]
mode = "check"
device = "auto"

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import Markdown

from lupi import TRAMClassifier
from lupi.datasets import corrupted
from lupi.evaluation.evidence import interval
from lupi.replication.book import plots, sine
from lupi.replication.book.chapter import Chapter
from lupi.replication.book.text import table
from lupi.replication.claims.click_bots import PUBLISHED
from lupi.replication.claims.tram import (
    ARMS,
    ERROR_MARGIN,
    while_training,
    without_refit,
)
from lupi.replication.runs.scores import Scores

plots.use_style()
chapter = Chapter("click_bots", mode, device)
results = chapter.load("click-bots")
errors = Scores(results, "mse")
penalised = chapter.load("click-bots-penalty")

# %% [markdown]
# ## Four kinds of bot
#
# Provodin et al. (2024, Appendix D) turn the last chapter's task into a classification. The data is still
# generated. A visitor converts, $y = 1$, with a probability that depends on $x$. Three visitors in ten are
# bots, marked by $z = 1$:
#
# $$
# \text{score} = (1 - z) \sin 2\pi x + z\, u, \qquad P(y = 1) = \frac{\text{score} + 1}{2}.
# $$
#
# The kinds of bot differ in $u$, which the paper calls $v$. We again measure a model against the clean function, which is now
# $(\sin 2\pi x + 1)/2$. A flexible model of $x$ that is fitted to $y$ converges to $P(y = 1 \mid x)$, which lies
# $0.3\,(\mathbb{E}[u \mid x] - \sin 2\pi x)/2$ away from it. So its error converges to
#
# $$
# 0.15^2 \int_0^1 \big(\mathbb{E}[u \mid x] - \sin 2\pi x\big)^2 \, dx .
# $$
#
# | Bot | $u$ | The integral | The error |
# | --- | --- | --- | --- |
# | deterministic | 1 | $1 + 1/2$ | 0.0338 |
# | Bernoulli | 1 with probability 0.7, else 0 | $0.7^2 + 1/2$ | 0.0223 |
# | uniform | $U(-1, 1)$ | $1/2$ | 0.0112 |
# | cosine | $\cos 2\pi x$ | $1/2 + 1/2$ | 0.0225 |
#
# The authors expect the deterministic bot to be harder to explain away than the uniform one, since it has no randomness. It does do the most harm.
# In the limit, only the *mean* of $u$ matters, and this bot's mean is furthest from what people do.
#
# ## One run
#
# We fit the library's classifier to a log with deterministic bots, which always convert, and ask it about
# $x = 0.75$, where no person does.

# %%
x, z, y = corrupted.draw("deterministic", 4000, np.random.default_rng(0))
model = TRAMClassifier(epochs=40, random_state=0, device=device).fit(
    x, y, privileged=z
)

answers = {
    "no-PI head": model.predict_proba([[0.75]])[0, 1],
    "PI head, for a person": model.predict_proba_at([[0.75]], z=0)[0, 1],
    "PI head, for a bot": model.predict_proba_at([[0.75]], z=1)[0, 1],
}
for name, probability in answers.items():
    print(f"{name:22} {probability:.2f}")

# %% [markdown]
# The deployed head answers about 0.3, which is the share of bots. It is right, in that about 30% of such
# visitors will convert. It is just not a statement about people.
#
# ## Undertrained and trained
#
# Now the authors' networks, as in the last chapter, with a logistic regression as the refitted head. Their
# Figure 6 has two regimes.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "Provodin's Figure 6, averaged. Left: 50 epochs on 2,500 rows, 20 seeds. Right: 200 epochs on 10,000 rows, 10 seeds. The bands are 95% intervals."}, "image": {"alt": "Eight panels, two for each kind of bot. After 50 epochs no-PI is still nearly a monotone curve, while TRAM and TRAM zeros already follow the mean of y given x. After 200 epochs all three follow it, and none follows the clean function."}}
names = {task: task.replace("bernoulli", "Bernoulli") for task in PUBLISHED}
regimes = [(50, 2500), (200, 10_000)]
figure, axes = plt.subplots(4, 2, sharex=True, sharey=True, figsize=(7.5, 8.4))
for pair, task in zip(axes, PUBLISHED, strict=True):
    for ax, (epochs, n) in zip(pair, regimes, strict=True):
        sine.draw_truth(ax, task)
        sine.draw_fits(ax, errors.where(task=task, n=n, epochs=epochs).table, ARMS)
        ax.set_title(f"{names[task]}, {epochs} epochs")
    pair[0].set_ylabel("P(y = 1)")
for ax in axes[-1]:
    ax.set_xlabel("x")
plots.legend(figure, columns=5)

# %% tags=["remove-input"]
lines = [
    {
        "Bot": names[task],
        "Epochs": epochs,
        **{
            plots.ARMS[arm].label: f"{scores.mean(arm).mean:.3f} ({value:.3f})"
            for arm, value in zip(ARMS, PUBLISHED[task][epochs], strict=True)
        },
        "TRAM's lead": f"{scores.gain('no_pi', 'tram'):+.4f}",
    }
    for epochs in [50, 200]
    for task in PUBLISHED
    for scores in [errors.where(task=task, n=2500, epochs=epochs)]
]
Markdown(f"""
The notebook draws both regimes from 2,500 rows, so we compare at that size. The published run is in
parentheses.

{table(lines)}

Unlike the regression's lead at 10 epochs, this one survives averaging: after 50 epochs, no-PI has hardly begun
to bend.
""")

# %% [markdown]
# ## Epochs and rows
#
# Their Figure 7 follows the error through training and across nine sample sizes. We add the placebos, the
# model that is trained on people only, and the PI head asked at $z = 0$.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "Provodin's Figure 7, with controls. Left: 2,500 rows, 20 seeds. Right: 200 epochs, 10 seeds (20 at 2,500 rows). The bands are 95% intervals. The PI head's early errors are off the scale."}, "image": {"alt": "Eight panels of error, against epochs and against rows for each kind of bot. TRAM and its two placebos fall to the closed-form level much sooner than no-PI. Across sizes all four are close. The uncorrupted model and the PI head at z = 0 go far below that level."}}
arms = [*ARMS, "tram_shuffled", "uncorrupted", "pi_head_at_0"]
figure, axes = plt.subplots(4, 2, sharex="col", sharey=True, figsize=(7.5, 9))
for (left, right), task in zip(axes, PUBLISHED, strict=True):
    sine.draw_errors(left, errors.where(task=task, n=2500), "epochs", arms)
    sine.draw_errors(right, errors.where(task=task, epochs=200), "n", arms)
    left.set(title=f"{names[task]}: convergence", ylabel="error", ylim=(0, 0.08))
    right.set_title(f"{names[task]}: sample efficiency")
for ax in axes.flat:
    ax.label_outer()
plots.legend(figure)

# %% tags=["remove-input"]
early = {task: while_training(results).where(task=task) for task in PUBLISHED}
lines = [
    {
        "Bot": names[task],
        **{
            f"Lead of {plots.ARMS[arm].label}": f"{scores.gain('no_pi', arm):.4f}"
            for arm in ["tram", "tram_zeros", "tram_shuffled"]
        },
    }
    for task, scores in early.items()
]
kept = [
    s.gain("no_pi", "tram_zeros").mean / s.gain("no_pi", "tram").mean
    for s in early.values()
]
final = results.query("epochs == 200 and seed < 10")
pooled = Scores(final.groupby(["seed", "arm"])[["mse"]].mean().reset_index(), "mse")
Markdown(f"""
The lead over no-PI, averaged over epochs 10 to 100:

{table(lines)}

TRAM zeros keeps {min(kept):.0%} to {max(kept):.0%} of the head start, so again little of it comes from $z$.

On the right, TRAM and no-PI are roughly the same, as the authors say. Paired runs can still tell them apart.
Averaged over all bots and sizes, TRAM leads by {pooled.gain("no_pi", "tram"):.4f}, of an error of
{pooled.mean("no_pi").mean:.3f}. TRAM zeros has {pooled.gain("no_pi", "tram_zeros"):.4f} of that, and the left
panels suggest why: at 200 epochs, no-PI is still descending. The rest does come from $z$: TRAM leads its
shuffled twin by {pooled.gain("tram_shuffled", "tram"):.4f}. TRAM's whole lead over no-PI is about as large as our margin for "no
difference", {ERROR_MARGIN}, which is why the verdict on sample efficiency stays open.
""")

# %% [markdown]
# ## The penalty of the head
#
# The refitted head is a logistic regression with scikit-learn's default, $C = 1$. Its penalty is $1/C$. As in
# [the last chapter](tram.ipynb#the-penalty-of-the-head), we keep the networks and weaken the penalty.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "The lead over no-PI, averaged over epochs 10 to 100, against the penalty 1/C of the refitted head. The released notebook has a penalty of 1. Paired 95% intervals over 20 seeds of 2,500 rows."}, "image": {"alt": "Four panels, one for each kind of bot. In each, the lead of TRAM and its two placebos falls from between 0.01 and 0.02 at the released penalty to zero at the weakest."}}
by_penalty = while_training(penalised)
figure, axes = plt.subplots(2, 2, sharex=True, sharey=True, figsize=(7.5, 5))
for ax, task in zip(axes.flat, PUBLISHED, strict=True):
    sine.draw_leads(ax, by_penalty.where(task=task))
    ax.set(title=names[task], ylabel="lead over no-PI")
    ax.label_outer()
plots.legend(figure)

# %% tags=["remove-input"]
lead_at = {
    C: [
        by_penalty.gain("no_pi", "tram", task=task, penalty=1 / C).mean
        for task in PUBLISHED
    ]
    for C in (1, 100, 10_000)
}
trained = penalised.query("epochs == 200 and seed < 10")
trained = trained.groupby(["penalty", "seed", "arm"])[["mse"]].mean().reset_index()
ends_at = {C: Scores(trained, "mse").where(penalty=1 / C) for C in (1, 100)}
unrefitted = without_refit(by_penalty)
unrefitted_leads = table(
    {
        "Bot": names[task],
        **{
            f"Lead over {plots.ARMS[arm].label}": f"{unrefitted.gain(arm, 'tram', task=task):+.3f}"
            for arm in ["no_pi", "tram_zeros", "tram_shuffled"]
        },
    }
    for task in PUBLISHED
)
Markdown(f"""
The largest of the four leads is {max(lead_at[1]):.4f} at $C = 1$, {max(lead_at[100]):.4f} at $C = 100$ and {max(lead_at[10_000]):.4f} at $C = 10{{,}}000$.
So no-PI's features were never far behind. The penalty kept its head from using them.

The same goes for the small lead that is left after 200 epochs. Averaged over the four bots and over 100, 500 and 2,500 rows, it is
{ends_at[1].gain("no_pi", "tram"):.4f} at $C = 1$ and {ends_at[100].gain("no_pi", "tram"):.4f} at $C = 100$. At $C = 100$, no-PI's error is {ends_at[100].mean("no_pi").mean:.4f}, below
TRAM's {ends_at[1].mean("tram").mean:.4f} at $C = 1$.

If each last layer is trained along with its network, and not refitted, all the errors are far larger. Here is TRAM's lead in that case, over epochs 10 to 100:

{unrefitted_leads}

So TRAM's faster start does not need the penalty. With the first two bots, part of it is lost when $z$ is replaced by zeros.
""")

# %% [markdown]
# ## Do the errors end at the closed forms?
#
# We split the final error as in the last chapter: the closed form, the fit's distance from
# $P(y = 1 \mid x)$, and a cross term. These are the runs with 10,000 rows.

# %% tags=["remove-input"]
largest = errors.where(n=10_000, epochs=200)
parts = [
    {"Bot": names[task], **sine.error_parts(largest.where(task=task).table, arm)}
    for task in PUBLISHED
    for arm in ["no_pi", "tram"]
]
ends = {
    (task, arm): largest.mean(arm, task=task)
    for task in PUBLISHED
    for arm in ["no_pi", "tram"]
}
inside = sum(
    end.low <= corrupted.error_floor(task) <= end.high
    for (task, _), end in ends.items()
)
excess = [end.mean - corrupted.error_floor(task) for (task, _), end in ends.items()]
Markdown(f"""
{table(parts)}

The closed form lies inside {inside} of the 8 intervals, and no mean is more than {max(np.abs(excess)):.4f} from it.
The closed form is a limit, and these fits have not quite reached it. Their distance from
$P(y = 1 \\mid x)$ is always added to the error, and the cross term varies with the training set.

The verdict below judges these distances, by the last chapter's rule, which we took over after seeing them. The largest passes narrowly.
""")

# %% [markdown]
# ## Text, code and this run
#
# | | The paper's text | The released notebook | This run |
# | --- | --- | --- | --- |
# | Probability of $y = 1$ | the score | (score + 1)/2 | as released |
# | The deterministic bot | never buys, in words; $u = 1$, in the equation | $u = 1$ | $u = 1$ |
# | The cosine case | a second type of user | | the same; we call it a bot too |
# | Output in training | a sigmoid | linear, with squared error | as released, so the PI head's values are not confined to [0, 1] |
# | The last layer | TRAM's is fitted to its frozen features | a logistic regression (C = 1) on the frozen features, for no-PI too | the same, solved to convergence; also other penalties, and no refit |
# | Rows in Figure 6's trained regime | 10,000 | 2,500: the size is set but not passed to the generator | both |
# | Runs | | one for Figure 6, ten for Figure 7 | 20 at 2,500 rows, and 10 at other sizes |
#
# ## Verdicts

# %% tags=["remove-input"]
chapter.verdicts()

# %% [markdown]
# ## What to take away
#
# - Better features do not clean a model of $x$ alone that is fitted to the bots' rows as well. Its limit depends on the
#   bots' share and mean behaviour, and not on their randomness.
# - To learn what people do, train on people, or ask the PI head about a person.
# - A lead over a baseline that is still improving, or is held back by a default penalty, may be a lead in speed only.
#
# **Try it.** Work out the error for a bot that never converts, $u = -1$. Then check it: in the run above, set
# `y[z[:, 0] == 1] = 0`, and compare `predict_proba` with the clean function on a grid.

# %% tags=["remove-cell"]
# What the text says in words.
floors = [corrupted.error_floor(task) for task in PUBLISHED]
assert np.allclose(floors, [0.0338, 0.0223, 0.0112, 0.0225], atol=0.000051)
assert np.allclose(list(answers.values()), [0.3, 0, 1], atol=0.08)
assert min(kept) > 0.7 and max(np.abs(excess)) < 0.004
for task in PUBLISHED:
    run = errors.where(task=task, n=2500)
    assert run.gain("no_pi", "tram", epochs=50).low > 5 * ERROR_MARGIN
    assert (
        interval(run.of("no_pi", epochs=160) - run.of("no_pi", epochs=200)).mean > 0
    )
    assert (
        largest.mean("pi_head_at_0", task=task).mean < corrupted.error_floor(task) / 3
    )
assert max(lead_at[10_000]) < min(lead_at[1]) / 20
assert ends_at[100].mean("no_pi").mean < ends_at[1].mean("tram").mean
for task in PUBLISHED:
    refitted = by_penalty.mean("no_pi", task=task, penalty=1)
    assert unrefitted.mean("tram", task=task).low > refitted.high
    released = by_penalty.gain("no_pi", "tram", task=task, penalty=1)
    assert abs(released.mean - early[task].gain("no_pi", "tram").mean) < 1e-4
needs_z = [
    t for t in PUBLISHED if unrefitted.gain("tram_zeros", "tram", task=t).low > 0
]
assert needs_z == ["deterministic", "bernoulli"]
of_z = pooled.gain("tram_shuffled", "tram")
assert 0 < of_z.low < of_z.high < pooled.gain("no_pi", "tram").mean / 2
