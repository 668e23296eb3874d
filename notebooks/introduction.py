# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Learning with privileged information
#
# **Can a feature that is missing at prediction make a model better?** It cannot raise the ceiling:
# no method beats the best rule on the features that remain. It can help a model get near that
# ceiling with fewer rows. That the feature predicts the target well is not enough: the help also
# depends on what the feature tells, and on the method. So it has to be tested, and this chapter ends
# with the tests that the book uses.

# %% tags=["parameters"]
mode = "check"
device = "auto"

# %% tags=["hide-input"]
from itertools import product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from sklearn.linear_model import LogisticRegression

from lupi import DistillationClassifier
from lupi.evaluation import placebos
from lupi.evaluation.evidence import interval
from lupi.replication.book import plots
from lupi.replication.book.chapter import Chapter
from lupi.replication.book.text import points
from lupi.replication.runs.scores import Scores

Chapter("introduction", mode, device)
plots.use_style()

# %% [markdown]
# Every chapter starts with these two parameters. `mode="check"` shows stored paper-scale results
# after repeating a slice of them, and `mode="full"` computes them afresh. This chapter is small
# enough to compute everything in either mode.
#
# ## The setting
#
# A shop wants to predict whether a visitor will buy. Its logs record whether the visitor clicked,
# and a click says much about a purchase. But the prediction is needed before the page is shown,
# when no click has happened yet. The click is **privileged information** (PI): it is in every
# training row, and in no row at prediction.
#
# We use one notation throughout.
#
# | Symbol | Meaning |
# | --- | --- |
# | $x$ | the regular features, known in training and at prediction |
# | $z$ | the privileged features, known in training only |
# | $y$ | the target |
# | $n$ | the number of training rows $(x_i, z_i, y_i)$ |
# | no-PI | an ordinary model, trained on $x$ and $y$ |
# | teacher | a model that sees $z$, and so cannot be deployed |
# | student | a model of $x$ alone whose training was guided by $z$ |
#
# Learning using privileged information (LUPI) is the attempt to make the student better than no-PI. The idea and its name are
# Vapnik and Vashist's (2009).
#
# These symbols come later, and mean the same wherever they appear. Where a paper uses other letters,
# we translate.
#
# | Symbol | Meaning |
# | --- | --- |
# | $f$, $g$ | the model of $x$ that is deployed, and the model that sees $z$ |
# | $s$, $T$, $\lambda$ | a teacher's soft label, its temperature, and its weight against the true label |
# | $m$ | the number of unlabelled rows, which have $x$ and $z$ but no $y$ |
# | $w$, $v$ | the weights on $x$ and on $z$ in a linear rule |
# | $\varepsilon$ | noise |
# | $\xi_i$, $c_i$ | the slack that an SVM allows row $i$, and that row's cost or weight in the loss |
#
# ## Two conditions
#
# Vapnik and Izmailov give two conditions for success. We follow the account of them in Provodin et
# al. (2024, section 2).
#
# 1. **The teacher is better.** Some rule on $(x, z)$ has a lower empirical error than the best rule
#    on $x$ in the student's class.
# 2. **The advantage transfers.** What that rule knows can be carried over into a better rule on
#    $x$.
#
# The first is easy to check: train both and compare. The second is the whole difficulty. It is
# tempting to take a good teacher as evidence of transfer, and we will see in a moment that it is not.
#
# ## The families of methods
#
# | Family | How $z$ reaches the student | Examples |
# | --- | --- | --- |
# | Distillation | A teacher's predictions replace or soften the labels, as in Hinton et al. (2015). | [generalized distillation](synthetic.ipynb) |
# | Weight sharing | A network is trained with $z$, and its features of $x$ are kept for a predictor without it. | [TRAM and heteroscedastic dropout](tram.ipynb) |
# | Difficulty | $z$ says which rows are hard, and the student's loss forgives or reweights those. | [SVM+](svm_plus.ipynb), [weighted SVMs](weighted_svm.ipynb) and [networks](spiral.ipynb) |
# | Estimation | $z$ is predicted from $x$, and the predictions serve as extra features. | [knowledge transfer](knowledge_transfer.ipynb) |
#
# They differ in the route, and share a limit.
#
# ## No method beats the best rule on x
#
# Whatever happened in training, the result is a function $f$ of $x$. A new row is independent of
# the training set, so for a classifier
#
# $$
# P\big(f(x) = y\big) = \mathbb{E}\big[\,p(f(x) \mid x)\,\big] \le \mathbb{E}\Big[\max_k\, p(k \mid x)\Big],
# $$
#
# where $p(k \mid x)$ is the true probability of class $k$ given $x$. The right side is the accuracy
# of the Bayes rule on $x$. We call it the **ceiling**. It depends on the joint distribution of $x$
# and $y$, and $z$ does not appear in it. For regression the same holds with
# $\mathbb{E}[y \mid x]$ as the best rule:
#
# $$
# \mathbb{E}\big[(y - f(x))^2\big] = \mathbb{E}\big[\operatorname{Var}(y \mid x)\big] + \mathbb{E}\big[(\mathbb{E}[y \mid x] - f(x))^2\big].
# $$
#
# Training can shrink only the second term. So the most that $z$ can give is the gap between no-PI
# and the ceiling, and that gap closes by itself as a suitable model gets more rows and more
# training.
#
# ## One problem, three teachers
#
# Here is a generated problem whose ceiling we know. The label is the sign of a **signal**, which is
# a linear function of 20 features, plus a **noise** of equal size that $x$ knows nothing about.


# %%
def draw(n, rng):
    x = rng.normal(size=(n, 20))
    signal = x.sum(axis=1, keepdims=True) / np.sqrt(20)
    noise = rng.normal(size=(n, 1))
    y = (signal + noise > 0).ravel()
    return x, signal, noise, y


x_test, signal_test, noise_test, y_test = draw(20_000, np.random.default_rng(0))
best = np.mean((signal_test.ravel() > 0) == y_test)
print(f"accuracy of the best rule on x: {best:.3f}")

# %% [markdown]
# The best rule on $x$ is the sign of the signal. The pair (signal, noise) points in a uniformly
# random direction, and the noise flips the sign on a quarter of the circle, so the ceiling is
# exactly $3/4$.
#
# Now we keep $x$ and $y$ as they are, and offer three teachers. Which would you choose?
#
# - One sees **$x$ and the noise**, which is everything that determines the label.
# - One sees **$x$ and the signal**, which adds nothing that is not already in $x$.
# - One sees **the signal alone**. This is the first experiment of Lopez-Paz et al. (2016), with more noise.
#
# We distil each: a logistic teacher learns from the labels, and a logistic student learns from the
# teacher's probabilities.


# %%
def distil(x, y, z):
    logistic = LogisticRegression()
    model = DistillationClassifier(
        logistic, logistic, imitation=1, scale_privileged=False, allow_unlabelled=True
    )
    return model.fit(x, y, privileged=z)


def views(x, signal, noise):
    return {
        "x and the noise": np.hstack([x, noise]),
        "x and the signal": np.hstack([x, signal]),
        "the signal alone": signal,
    }


test_views = views(x_test, signal_test, noise_test)
sizes, seeds, rows = [30, 60, 120, 250, 1000], range(25), []
for n, seed in product(sizes, seeds):
    x, signal, noise, y = draw(n, np.random.default_rng([n, seed]))
    no_pi = LogisticRegression().fit(x, y).score(x_test, y_test)
    for sees, z in views(x, signal, noise).items():
        model = distil(x, y, z)
        rows += [
            (n, seed, sees, "no_pi", no_pi),
            (
                n,
                seed,
                sees,
                "teacher",
                model.teacher_.score(test_views[sees], y_test),
            ),
            (n, seed, sees, "student", model.score(x_test, y_test)),
        ]
results = pd.DataFrame(rows, columns=["n", "seed", "sees", "arm", "accuracy"])
curves = Scores(results, "accuracy")

# %% tags=["hide-input"] mystnb={"figure": {"caption": "The same generated x and y with three teachers. Means of 25 training sets, with 95% intervals."}, "image": {"alt": "Three panels of test accuracy against training rows. The teacher with the noise nears 100% while its student follows no-PI. The teacher with x and the signal, and its student, stay near no-PI. The teacher with the signal alone stays at the ceiling of 75%, and its student rises far sooner than no-PI."}}
figure, axes = plt.subplots(1, 3, sharey=True)
for ax, sees in zip(axes, test_views, strict=True):
    for arm in ["teacher", "student", "no_pi"]:
        label = {"label": "teacher"} if arm == "teacher" else {}
        plots.curve(
            ax, arm, {n: curves.mean(arm, sees=sees, n=n) for n in sizes}, **label
        )
    ax.axhline(0.75, color="0.5", linestyle=":", label="ceiling")
    ax.set_title(sees)
    plots.log_axis(ax, sizes, "training rows n")
axes[0].set_ylabel("test accuracy")
plots.legend(figure)

# %% tags=["remove-input"]
left, middle, right = (
    curves.gain("student", "no_pi", sees=sees, n=60) for sees in test_views
)
late = curves.gain("student", "no_pi", sees="the signal alone", n=1000)
Markdown(f"""
On the left, the teacher is far above the ceiling and the student gains nothing: with 60 rows it
differs from no-PI by {points(left.mean)} points. This teacher has 21 weights and fits its labels
almost exactly, so it hands the same labels back, noise and all.

In the middle, the teacher holds the perfect summary of $x$, but has to find it among 21 inputs with
the same few labels. Its student gains {points(middle.mean)} points.

On the right, the teacher never passes the ceiling, yet the student gains {points(right.mean)} points.
That teacher has one slope to learn, so it is good early, and what it has learnt is a function of $x$.
By 1,000 rows, no-PI has nearly caught up and the gain is {points(late.mean)} points.
""")

# %% [markdown]
# The best teacher was the least useful, so the first condition cannot stand in for the second. The
# useful teacher does not even beat the best rule on $x$. It only beats what no-PI can learn from
# $n$ rows, and that is the comparison that matters in practice.
#
# ## Two things that this does not show
#
# It does not show that the quality of $z$ is beside the point. Let us keep the third teacher and 60
# rows, and blur its signal by steps.

# %%
blurred = {}
for blur in [0, 0.5, 1, 2]:
    gains = []
    for seed in seeds:
        rng = np.random.default_rng([60, seed])
        x, signal, _, y = draw(60, rng)
        student = distil(x, y, signal + blur * rng.normal(size=signal.shape))
        no_pi = LogisticRegression().fit(x, y)
        gains.append(student.score(x_test, y_test) - no_pi.score(x_test, y_test))
    blurred[blur] = interval(gains)
    print(f"blur {blur:<4} student minus no-PI: {blurred[blur]:+.3f}")

# %% [markdown]
# With this one kind of $z$, the gain falls as $z$ gets worse, and turns into a loss. What fails is the
# comparison of teachers' scores across *kinds* of $z$.
#
# Nor does it show that the noise is useless. Suppose that we have 1,000 more rows with $x$ and $z$ but
# no label. The first teacher can label those, and over so many rows the noise averages out. As a
# check, we also let a teacher label them from $x$ alone.

# %%
with_unlabelled = {"x and the noise": [], "x alone": []}
for seed in seeds:
    x, _, noise, y = draw(1060, np.random.default_rng([1060, seed]))
    no_pi = LogisticRegression().fit(x[:60], y[:60]).score(x_test, y_test)
    few_labels = np.where(np.arange(1060) < 60, y, np.nan)  # NaN: no label
    for gains, z in zip(
        with_unlabelled.values(), [np.hstack([x, noise]), x], strict=True
    ):
        gains.append(distil(x, few_labels, z).score(x_test, y_test) - no_pi)
for sees, gains in with_unlabelled.items():
    print(f"teacher on {sees:16} student minus no-PI: {interval(gains):+.3f}")

# %% [markdown]
# The teacher that was useless now helps. For least squares, [a later chapter](appendix_a.ipynb) derives both why it was
# useless and when unlabelled rows change that.
#
# ## The controls
#
# Suppose that a student does beat no-PI. The method changed more than the information: it also
# changed the targets, the size of the gradients, and the amount of computing. Any of these may be
# the cause. So we do what a drug trial does, and give the same treatment without the active
# ingredient.
#
# | Control | What it keeps | What a gain under it means |
# | --- | --- | --- |
# | shuffled $z$ | the method and the distribution of $z$, but not its link to the rows | the method regularises |
# | constant $z$, or a teacher that says 0 | the method's machinery, with nothing in it | the machinery helps by itself |
# | self-distillation | a real teacher, who sees $x$ in place of $z$ | any teacher would do |
# | longer training | no-PI, given the teacher's share of the computing | no-PI was stopped early |
# | an ordinary model on $x$ | the data, with a tuned linear model | the baseline was weak |
#
# We did not invent these. Provodin et al. use constant $z$, self-distillation and longer training, and Serra-Toro et al. (2014) used random $z$.
#
# The first three are **placebos**: each takes $x$ and $z$, and returns a stand-in for $z$. Let us
# put the third teacher's gain to them, with 60 rows.

# %%
rows = []
for seed in seeds:
    rng = np.random.default_rng([60, seed])
    x, z, _, y = draw(60, rng)
    models = {
        "no_pi": LogisticRegression().fit(x, y),
        "student": distil(x, y, z),
        "self": distil(x, y, placebos.copy_of_x(x, z, rng)),
        "shuffled": distil(x, y, placebos.shuffled(x, z, rng)),
    }
    rows += [
        (seed, arm, model.score(x_test, y_test)) for arm, model in models.items()
    ]

trial = Scores(pd.DataFrame(rows, columns=["seed", "arm", "accuracy"]), "accuracy")
for arm in ["student", "self", "shuffled"]:
    print(f"{arm:8} minus no-PI: {trial.gain(arm, 'no_pi'):+.3f}")

# %% [markdown]
# Neither placebo comes near the student, so this gain belongs to $z$. Note that shuffling does more
# than remove the gain. A teacher that sees only a shuffled $z$ is useless, and its student is worse
# than no-PI. Beating that placebo proves nothing by itself: a student must beat no-PI and the
# placebos too.
#
# ## Intervals and verdicts
#
# The brackets above are 95% intervals, and they are **paired**. All arms of one seed get the same
# training rows and, where they are networks of one shape, the same initial weights. We subtract
# within each seed and put Student's $t$ interval on the differences, so the luck of the draw
# largely cancels. Where all seeds share one test set, the interval covers the luck of training and
# not that of the test set.
#
# Each published claim then gets one of five verdicts, computed from our results by a rule that is
# printed beside it.
#
# | Verdict | Meaning |
# | --- | --- |
# | Reproduced | We find what was published. |
# | Explained | We find the published effect, and a control shows another cause for it. |
# | Refuted | The authors made the statement, and our results contradict it in their own setting. |
# | Inconclusive | Our interval allows both the claim and its opposite; or our result is against it, but in a setting that may not be the authors'. |
# | Not run | We lack the data to test it. |
#
# "No difference" is a claim like any other, and a failed significance test does not establish it.
# We ask for the whole interval to lie inside a margin, which for accuracy is one point.
#
# Every author is held to one standard. We quote the words that we judge. Where text and code differ, we
# follow the code. And a result that appears for another reason than the one given is *explained*,
# whoever published it, provided that we ran their experiment or got their figures.
#
# The rules are not a registered plan: we revised many of them after seeing our results, to
# make them follow the sources' words and treat like cases alike. Each is tested on two made-up sets
# of results, to show that it can be met and that it can fail.
#
# ## What to take away
#
# - Privileged information can buy rows or training time. It cannot buy accuracy beyond the best
#   rule on $x$.
# - A strong teacher does not show that anything transfers. Here a teacher helped in two ways: by
#   learning a function of $x$ from few rows, and by labelling rows that had no label.
# - A gain counts as transfer only if it survives the placebos and a well-trained baseline.
#
# **Try it.** The noise can be used without unlabelled rows too. Fit the first
# teacher, and then predict with its 20 coefficients of $x$ alone. How close
# to the ceiling does that get with 60 rows? What did you have to know about the noise for it to work?

# %% tags=["remove-cell"]
# What the text says in words.
assert abs(best - 0.75) < 0.01
assert curves.where(arm="student").table["accuracy"].max() < 0.76
assert curves.mean("teacher", sees="x and the noise", n=1000).low > 0.95
assert -0.02 < left.mean < 0.005 and left.mean < middle.mean < right.mean / 3
steps = [gain.mean for gain in blurred.values()]
assert steps == sorted(steps, reverse=True) and blurred[2].high < 0
noise_gain, self_gain = map(interval, with_unlabelled.values())
assert noise_gain.low > 0.01 > abs(self_gain.mean)
assert right.low > 0.05 and late.high < 0.015
assert (
    trial.gain("student", "self").low > 0.05
    and trial.gain("shuffled", "no_pi").high < 0
)
