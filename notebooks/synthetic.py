# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Distillation on synthetic data
#
# **Does a student ever gain from a teacher's privileged features?** Yes. In two of the four
# experiments of Lopez-Paz et al. (2016) the gain is large, and no placebo reproduces it. It has
# three limits. It fades as the rows grow, as those authors expected and Provodin et al. (2024) measured. It needs a teacher that is
# simple, because it sees few columns or is made to pick a few. And in one of the two experiments an
# ordinary sparse model does about as well with no $z$ at all.

# %% tags=["parameters"]
mode = "check"
device = "auto"

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch
from IPython.display import Markdown

from lupi.replication.book import plots
from lupi.replication.book.chapter import Chapter
from lupi.replication.book.text import points, table
from lupi.replication.claims import synthetic as claims
from lupi.replication.claims.causal import benefit
from lupi.replication.runs.scores import Scores

plots.use_style()
chapter = Chapter("synthetic", mode, device)
original = Scores(chapter.load("synthetic-original"), "accuracy")
growing = Scores(chapter.load("synthetic"), "accuracy")
sparse, causal = chapter.load("sparse-teacher"), chapter.load("causal-direction")
# The sparse teachers get the same rows and students as the arms of `growing`.
controls = Scores(pd.concat([growing.table, sparse]), "accuracy").where(n=200)

# %% [markdown]
# ## Generalized distillation
#
# Distillation is due to Hinton et al. (2015), who used it to compress large models into a small one, building
# on work by Caruana and his collaborators. Lopez-Paz et al. generalise it, by letting the teacher see other
# features than the student does.
#
# The method has three steps. First, train a teacher $g$ on the privileged features. Second, turn
# its logits into **soft labels**
#
# $$
# s_i = \operatorname{softmax}\big(g(z_i) / T\big),
# $$
#
# where a temperature $T > 1$ makes them less confident. Third, train the student $f$ on a mixture
# of the hard and the soft labels:
#
# $$
# \min_f \; \frac{1}{n} \sum_{i=1}^n \Big[ (1 - \lambda)\, \ell\big(y_i, f(x_i)\big) + \lambda\, \ell\big(s_i, f(x_i)\big) \Big].
# $$
#
# The imitation weight $\lambda$ runs from 0, which is no-PI, to 1, where the student never sees a
# label. This chapter has $T = \lambda = 1$, and every model is one linear layer with a softmax.
#
# Why might that help? A hard label says on which side of the boundary a row lies. A soft label also
# says how far from it, and that is much more to learn from.
#
# ## The four experiments
#
# All the data in this chapter is generated. Each repetition draws a fresh direction
# $w \sim N(0, I)$ in 50 dimensions, and then its rows.
#
# | Experiment | $x$ | $z$ | $y = 1$ when |
# | --- | --- | --- | --- |
# | 1. Clean labels | $N(0, I)$ | $w \cdot x$ | $z + N(0, 1) > 0$ |
# | 2. Clean features | $z + N(0, I)$ | $N(0, I)$ | $w \cdot z > 0$ |
# | 3. Relevant features | $N(0, I)$ | three fixed columns $x_J$ | $w_J \cdot z > 0$ |
# | 4. Relevant features by row | $N(0, I)$ | three columns $x_J$, with $J$ drawn for each row | $w_J \cdot z > 0$ |
#
# ## One run, by hand
#
# We start with one repetition of experiment 1. The training loop is all there is to it: the three
# models differ only in the inputs and the targets that we pass.

# %%
torch.manual_seed(0)
w = torch.randn(50)


def draw(n):
    x = torch.randn(n, 50)
    z = x @ w
    y = (z + torch.randn(n) > 0).long()
    return x, z[:, None], y


def fit(inputs, targets):
    model = torch.nn.Linear(inputs.shape[1], 2)
    optimizer = torch.optim.RMSprop(model.parameters(), lr=0.001)
    for _ in range(1000):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(inputs), targets).backward()
        optimizer.step()
    return model.requires_grad_(False)


(x, z, y), (x_test, z_test, y_test) = draw(200), draw(10_000)

teacher = fit(z, y)
soft_labels = teacher(z).softmax(dim=1)
student = fit(x, soft_labels)
no_pi = fit(x, y)

by_hand = {}
for name, logits in [
    ("teacher", teacher(z_test)),
    ("student", student(x_test)),
    ("no-PI", no_pi(x_test)),
]:
    by_hand[name] = (logits.argmax(dim=1) == y_test).float().mean().item()
    print(f"{name:8}{by_hand[name]:.3f}")

# %% [markdown]
# The student is as good as its teacher, and well ahead of no-PI. To see why, we plot each model's
# log-odds on new rows against the true score $w \cdot x$.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "One run of experiment 1, on 500 generated test rows. A row in the upper left or lower right quarter is on the wrong side of the true boundary."}, "image": {"alt": "Two scatter plots of a model's log-odds against the true score. No-PI gives a wide cloud. The student's points lie on a straight line."}}
figure, axes = plt.subplots(1, 2, sharex=True, figsize=(7.5, 3))
for ax, arm, model in zip(axes, ["no_pi", "student"], [no_pi, student], strict=True):
    log_odds = model(x_test[:500]).diff(dim=1)
    ax.scatter(
        z_test[:500].numpy(),
        log_odds.numpy(),
        s=7,
        color=plots.ARMS[arm].colour,
        alpha=0.5,
    )
    ax.axhline(0, color="0.5", linewidth=0.8)
    ax.axvline(0, color="0.5", linewidth=0.8)
    ax.set(
        title=plots.ARMS[arm].label,
        xlabel="true score w·x",
        ylabel="the model's log-odds",
    )

# %% [markdown]
# The teacher's log-odds are $a z + b$ for some slope and intercept, and $z = w \cdot x$. So
# each soft label is an exact linear equation in the student's weights. There are 51 unknowns, and
# 200 equations fix them. No-PI has 200 signs to go by, some of them wrong, and many directions fit
# those equally well.
#
# ## The four experiments at full scale
#
# Now the published setting: 200 training rows, 10,000 test rows and 100 repetitions.

# %% tags=["remove-input"]
titles = {
    "clean-labels": "1. Clean labels",
    "clean-features": "2. Clean features",
    "relevant-features": "3. Relevant features",
}


def beside(scores, published):
    """Our means with the published ones in parentheses, and our paired gain."""
    cells = {
        title: f"{scores.mean(arm).mean:.3f}"
        + ("" if value is None else f" ({value:.2f})")
        for title, arm, value in zip(
            ["Teacher", "No-PI", "Student"],
            claims.ARMS,
            published or [None] * 3,
            strict=True,
        )
    }
    return {**cells, "Student minus no-PI": f"{scores.gain('student', 'no_pi'):+.3f}"}


rows = [
    {"Experiment": titles[name], **beside(original.where(experiment=name), published)}
    for name, published in claims.PUBLISHED_EXPERIMENTS.items()
]
gaps = {
    (name, arm): value - original.mean(arm, experiment=name).mean
    for name, published in claims.PUBLISHED_EXPERIMENTS.items()
    for arm, value in zip(claims.ARMS, published, strict=True)
}
Markdown(f"""
Mean test accuracy, with the published value in parentheses:

{table(rows)}

The paper's conclusion holds: experiments 1 and 3 gain, and experiment 2 does not. There the
teacher's advantage is that it sees through noise which the student cannot see through.

Two of the nine means miss the published value by more than 0.015. The student of experiment 2 is
{gaps["clean-features", "student"]:.3f} lower, and no-PI in experiment 3 is
{gaps["relevant-features", "no_pi"]:.3f} lower. We have not found the cause. The paper does not
state the number of epochs. Its repository first had 100, with $T = 2$, and then 1,000, with $T = 1$. We use the later values.
""")

# %% [markdown]
# Experiment 4 needs more care, because its generator can be read in several ways. The text does not
# say whether the teacher is told *which* columns it was given. The script draws one set of columns
# for all training rows and another for all test rows. And a line that the script comments out takes
# each row's three largest values. Both forms in the script weigh the three values by the first three
# entries of $w$, and split the result at its median. We ran all four readings.

# %% tags=["remove-input"]
rows = [
    {"Generator": reading, **beside(original.where(experiment=name), None)}
    for name, reading in claims.READINGS_OF_EXPERIMENT_4.items()
]
published = [
    "*published*",
    *(f"*{value:.2f}*" for value in claims.PUBLISHED_EXPERIMENT_4),
    "",
]
Markdown(f"""
{table([*rows, dict(zip(rows[0], published, strict=True))])}

Of our four readings, only the commented-out line matches all three published numbers. That suggests that it
was the one run, but a match that is picked from four tries is no replication, so our verdict on those numbers stays open.
The paper's point does not hang on it: whenever the teacher is good, a student that cannot
follow it neither gains nor loses as much as a point.
""")

# %% [markdown]
# ## More rows
#
# Provodin et al. (2024) repeat experiments 1 and 3 with larger training sets, in their Tables 1
# and 3. We follow their training, which differs a little from the above (see the table near the
# end), again with 100 repetitions at every size.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "Provodin's Tables 1 and 3. Means of 100 repetitions on generated data; the 95% intervals are barely wider than the lines. On the left the student's curve covers the teacher's."}, "image": {"alt": "Two panels of test accuracy against training rows. In both, the student is near the teacher from 200 rows on, and no-PI climbs from about 0.86 to meet them. Published values lie on our curves."}}
sizes = sorted(growing.table["n"].unique())
figure, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.6))
for ax, (name, published) in zip(axes, claims.PUBLISHED_TABLES.items(), strict=True):
    for column, arm in enumerate(claims.ARMS):
        plots.curve(
            ax, arm, {n: growing.mean(arm, experiment=name, n=n) for n in sizes}
        )
        plots.published(ax, arm, {n: row[column] for n, row in published.items()})
    ax.set_title(titles[name])
    plots.log_axis(ax, sizes, "training rows n")
axes[0].set_ylabel("test accuracy")
plots.legend(figure, diamonds="published")


# %% tags=["remove-input"]
def published_table(name):
    published = claims.PUBLISHED_TABLES[name]
    return table(
        {
            "n": f"{n:,}",
            **beside(growing.where(experiment=name, n=n), published.get(n)),
        }
        for n in sizes
    )


def gain(name, n, arm="student", over="no_pi"):
    return growing.gain(arm, over, experiment=name, n=n)


Markdown(f"""
**Table 1, clean labels.** Published values are in parentheses; that table stops at 2,000 rows.

{published_table("clean-labels")}

**Table 3, relevant features.**

{published_table("relevant-features")}

The gain fades in both tables. With clean labels the ceiling is about 0.955, the
student is there from the start, and no-PI arrives later: the gain falls from
{points(gain("clean-labels", 200).mean)} points at 200 rows to
{points(gain("clean-labels", 2000).mean)} at 2,000. Read the other way, $z$ is worth more than a
tenfold increase in rows, since the student with 200 rows is ahead of no-PI with 2,000. Provodin et al. accept the gain with few rows. They
object that so exact a $z$ is improbable in practice, and [blurring it](introduction.ipynb#two-things-that-this-does-not-show) does wear the gain away.

With relevant features the ceiling is 1, and the curves meet below it, because this training stops
short. At 5,000 rows, a tuned L2 logistic regression on $x$ reaches
{growing.mean("logistic_l2", experiment="relevant-features", n=5000).mean:.3f}.
""")

# %% [markdown]
# ## The controls
#
# Is the gain at 200 rows due to $z$? We compare the student with two placebos, and with logistic
# regressions on $x$ whose penalty is tuned by cross-validation on the training rows. An L2 penalty shrinks
# all weights. An L1 penalty sets many of them to exactly 0, and so picks columns.


# %% tags=["hide-input"] mystnb={"figure": {"caption": "Each arm's accuracy minus that of no-PI, at 200 rows with Provodin's training. Paired 95% intervals over 100 repetitions; most are narrower than the dots."}, "image": {"alt": "Two dot plots. In both experiments the student gains about 0.1, self-distillation nothing, and shuffled z loses about a third. L1 logistic regression gains little with clean labels, and as much as the student with relevant features."}}
def draw_gains(arms):
    panels = {
        titles[name]: {
            arm: controls.gain(arm, "no_pi", experiment=name) for arm in arms
        }
        for name in claims.PUBLISHED_TABLES
    }
    _, axes = plt.subplots(1, 2, sharey=True, sharex=True, figsize=(7.5, 2.7))
    plots.forests(axes, panels, "accuracy minus no-PI's")


draw_gains(["student", "self", "shuffled", "logistic_l2", "logistic_l1"])

# %% tags=["remove-input"]
first, third = "clean-labels", "relevant-features"
Markdown(f"""
**The placebos fail.** Self-distillation changes the accuracy by
{points(gain(first, 200, "self").mean)} and {points(gain(third, 200, "self").mean)} points, and a
teacher on shuffled $z$ ruins its student. The gain is transfer.

**In experiment 3 there is a way without $z$.** The privileged features say which three columns
matter, and an L1 penalty finds those from the labels. Tuned L1 logistic regression scores
{growing.mean("logistic_l1", experiment=third, n=200).mean:.3f}, against the student's
{growing.mean("student", experiment=third, n=200).mean:.3f} with Provodin's training. With Lopez-Paz's
training the student is the better one, at {original.mean("student", experiment=third).mean:.3f} against
{original.mean("logistic_l1", experiment=third).mean:.3f}. In experiment 1 no ordinary model that we
tried comes close: the student leads the L2 model by
{points(gain(first, 200, "student", "logistic_l2").mean)} points.
""")

# %% [markdown]
# ## A teacher that also sees x
#
# Lopez-Paz et al. define the teacher on $z$ alone, and both scripts train it so. Provodin's Eq. 1 gives it $x$
# and $z$. We try that with two teachers: the same network as before, which has no penalty, and a logistic
# regression with a tuned L1 penalty. The second has its own placebos, the same L1 teacher with $z$ shuffled or left out.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "Students of teachers that see x, at 200 rows, with the student of the teacher on z alone for comparison. Paired 95% intervals over 100 repetitions; most are narrower than the dots."}, "image": {"alt": "Two dot plots. The student of an unpenalised teacher on x and z gains nothing. With an L1 teacher it gains about 0.07 in both experiments. The two placebos of that teacher gain nothing with clean labels, and just as much with relevant features."}}
draw_gains(
    ["student", "student_xz", "student_sparse", "shuffled_sparse", "self_sparse"]
)


# %% tags=["remove-input"]
def sparse_gain(name, arm="student_sparse", over="no_pi"):
    return controls.gain(arm, over, experiment=name)


Markdown(f"""
**Without a penalty, the gain goes.** It is {points(gain(first, 200, "student_xz").mean)} and
{points(gain(third, 200, "student_xz").mean)} points. This is not a matter of too few rows for the teacher: with 2,000 rows of
experiment 1 it is {points(gain(first, 2000, "student_xz").mean)}, where the teacher on $z$ gives {points(gain(first, 2000).mean)}. In both experiments
$z$ is a linear function of $x$, so a linear teacher on $(x, z)$ can fit just the functions that no-PI can. And
[our chapter on their Appendix A](appendix_a.ipynb#the-same-for-logistic-regression) proves more for models that are trained to convergence on the cross-entropy: whatever $z$ is,
an unpenalised logistic teacher that sees $x$ leaves its student exactly where no-PI is.

**With an L1 penalty, it is back.** The students gain {points(sparse_gain(first).mean)} and {points(sparse_gain(third).mean)} points. In experiment 1 the
penalty lets the teacher lean on the one column of $z$, in place of fifty of $x$, and its placebos gain only
{points(sparse_gain(first, "shuffled_sparse").mean)} and {points(sparse_gain(first, "self_sparse").mean)}. In experiment 3 the placebos gain as much as
the student, since the three columns of $z$ are in $x$ already.

So a teacher may see $x$. What matters here is that it ends up simple, which is the first of the conditions that
Lopez-Paz et al. name: a teacher of small capacity.
""")

# %% [markdown]
# ## Which z helps: a causal account
#
# Why do experiments 1 and 3 gain, and not experiment 2? Lopez-Paz et al. (section 4.3) answer by cause and effect. A problem is
# **causal** if $x$ causes $y$, and **anticausal** if $y$ causes $x$, as a disease causes symptoms. They assume that the
# distribution of a cause is independent of the mechanism that turns it into its effect. In a causal problem, the
# way that $x$ is spread then says nothing of how $y$ depends on it. Two predictions follow.
#
# 1. A $z$ that only describes how $x$ is spread can help in an anticausal problem, and not in a causal one.
# 2. A $z$ that describes how $y$ depends on $x$ can help in a causal problem too. They add that it need not, as experiment 4 shows.
#
# Their four experiments are all causal, so we build the other case. In each of our three generators, $x$ falls into two
# overlapping normal clusters in 50 dimensions.
#
# | Generator | Order of the draws | What decides $y$ |
# | --- | --- | --- |
# | anticausal | $y$, then the cluster, then $x$ | the cluster agrees with $y$ nine times in ten |
# | causal, same law | $x$, then the cluster, then $y$ | the same, by Bayes' rule: the rows have exactly the distribution of the first generator's |
# | causal, independent rule | the cluster, then $x$, then $y$ | a direction that is drawn without regard to the clusters |
#
# For the first prediction, $z$ is the row's **cluster**. For the second, it is the **score**: the one linear function of $x$ on
# which the probability of $y$ depends. Sizes and training are those of the four experiments.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "The student's accuracy minus that of the best of no-PI, self-distillation and shuffled z. Paired 95% intervals over 100 generated problems, narrower than the dots."}, "image": {"alt": "Two dot plots. With the cluster as z, the student gains equally under the anticausal generator and the causal one with the same law, and gains nothing or loses under the causal one with an independent rule. With the score as z it gains under all three."}}
directions = {
    "anticausal": "anticausal",
    "causal-same-law": "causal, same law",
    "causal-independent": "causal, independent rule",
}
figure, axes = plt.subplots(1, 2, sharey=True, sharex=True, figsize=(7.5, 2.7))
for ax, role in zip(axes, ["cluster", "score"], strict=True):
    for imitation, fill in [(1, "full"), (0.5, "none")]:
        gains = [benefit(causal, name, role, imitation) for name in directions]
        ax.errorbar(
            [gain.mean for gain in gains],
            list(directions.values()),
            xerr=[gain.high - gain.mean for gain in gains],
            fmt="o",
            ms=7,
            fillstyle=fill,
            color=plots.ARMS["student"].colour,
            label=f"λ = {imitation}",
        )
    ax.axvline(0, color=plots.ARMS["no_pi"].colour, linewidth=1)
    ax.set(title=f"z is the {role}", xlabel="gain in accuracy", ylim=(2.5, -0.5))
plots.legend(figure)

# %% tags=["remove-input"]
by_cluster = {name: benefit(causal, name, "cluster") for name in directions}
tied = Scores(causal, "accuracy").where(direction="anticausal", role="cluster")
Markdown(f"""
Both predictions hold. In the anticausal problem, the cluster is worth {points(by_cluster["anticausal"].mean)} points at $\\lambda = 1$, and {points(benefit(causal, "anticausal", "cluster", 0.5).mean)} at $\\lambda = 0.5$. With an
independent rule, the student loses {points(-by_cluster["causal-independent"].mean)} points at $\\lambda = 1$, and gains next to nothing at $\\lambda = 0.5$. The score helps under all three generators.

The middle row shows what the assumption is for. That problem is causal, and the cluster is worth {points(by_cluster["causal-same-law"].mean)} points
all the same. A learner sees rows, and cannot tell in which order they were drawn. So the direction matters only
as a clue to whether the spread of $x$ and the rule for $y$ are tied together. Here we tied them on purpose, against the authors' assumption.

One caution. Where they are tied, a tuned L2 logistic regression without $z$ scores {tied.mean("logistic_l2").mean:.3f}, above the
{tied.mean("student", imitation=1).mean:.3f} of the student who is taught the cluster. So the experiment shows when a teacher helps *this* student, which is the authors' question. It does not show that $z$ was needed.
""")

# %% [markdown]
# ## Text, code and this run
#
# | | Lopez-Paz et al. | Provodin et al. | This run |
# | --- | --- | --- | --- |
# | Teacher's input | $z$ | $(x, z)$ in Eq. 1; $z$ in the code | $z$, with $(x, z)$ as a control |
# | Loss | cross-entropy | squared error of the probabilities | each paper's own |
# | Training | RMSprop in Keras, 1,000 epochs of batches of 128 | RMSprop in PyTorch, 1,000 full-batch steps | each paper's own, at their rate of 0.001 |
# | Test rows | 10,000 in the text; 1,000 in the code | 1,000 in the code | 10,000 |
# | Experiment 4 | the text and the code differ | not run | four readings |
#
# Both scripts standardise $x$ and $z$ on the training rows, and so do we. The run by hand above
# skips that step.
#
# ## Verdicts

# %% tags=["remove-input"]
chapter.verdicts()

# %% [markdown]
# ## What to take away
#
# - Transfer through distillation is real. It worked here when the teacher was simple, and what it knew
#   could be written as the student's function of $x$.
# - A teacher on $x$ and $z$ can do that too, if a penalty makes it choose.
# - In these experiments $z$ buys rows, and is worth less the more of them there are.
# - Compare with a tuned ordinary model, and not only with the same model minus its teacher.
#
# **Try it.** Real privileged features are not exact. In the run by hand, give the teacher
# `z + blur * torch.randn_like(z)` and raise `blur` from 0. The score $z$ has a standard deviation of about
# 7. At which `blur` is the student no better than no-PI?

# %% tags=["remove-cell"]
# What the text says in words.
assert by_hand["student"] > by_hand["no-PI"] + 0.04
assert abs(by_hand["student"] - by_hand["teacher"]) < 0.01
missed = {key for key, gap in gaps.items() if abs(gap) > 0.015}
assert missed == {("clean-features", "student"), ("relevant-features", "no_pi")}
for name in claims.READINGS_OF_EXPERIMENT_4:
    scores = original.where(experiment=name)
    ours = [scores.mean(arm).mean for arm in claims.ARMS]
    assert np.allclose(ours, claims.PUBLISHED_EXPERIMENT_4, atol=0.015) == (
        name == "per-row-sorted"
    )
    assert ours[0] < 0.8 or abs(scores.gain("student", "no_pi").mean) < 0.01
clean = growing.where(experiment=first)
assert clean.mean("student", n=200).low > clean.mean("no_pi", n=2000).high
for name in (first, third):
    assert gain(name, 200, "student", "self").low > 0.05
    assert growing.mean("shuffled", experiment=name, n=200).mean < 0.6
    assert gain(name, 200, "student_xz").high < gain(name, 200).low / 4
    assert sparse_gain(name).low > 0.05
for placebo in ["shuffled_sparse", "self_sparse"]:
    assert sparse_gain(first, over=placebo).low > 0.05
    assert abs(sparse_gain(third, over=placebo).mean) < 0.005
assert gain(first, 2000, "student_xz").high < 0.001 < gain(first, 2000).low
assert abs(by_cluster["anticausal"].mean - by_cluster["causal-same-law"].mean) < 0.01
assert (
    by_cluster["anticausal"].low > 0.03 and by_cluster["causal-independent"].high < 0
)
assert benefit(causal, "causal-independent", "cluster", 0.5).high < 0.005
assert all(benefit(causal, name, "score").low > 0.05 for name in directions)
assert tied.mean("logistic_l2").low > tied.mean("student", imitation=1).high
assert gain(third, 200, "logistic_l1").low > 0.8 * gain(third, 200).mean
assert original.gain("student", "logistic_l1", experiment=third).low > 0
assert (
    min(gain(first, 200, "student", f"logistic_{kind}").low for kind in ("l1", "l2"))
    > 0.05
)
