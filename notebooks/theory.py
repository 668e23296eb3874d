# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What theory promises
#
# **Is there a theorem that privileged information helps?** There are several, and each is
# conditional. Where we could build a theorem's conditions into a simulation, what it promises appears. But the
# famous step from $1/\sqrt{n}$ to $1/n$ is about the worst case: on the fixed, smooth problem that we
# simulate, an ordinary SVM already learns at $1/n$. And each condition asks for something, such as an oracle or a known
# distribution of $z$, that a table of data does not come with.

# %% tags=["parameters"]
mode = "check"
device = "auto"

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import Markdown

from lupi.replication.book import plots
from lupi.replication.book.chapter import Chapter
from lupi.replication.book.text import table
from lupi.replication.claims.theory import excess_errors, rate, with_gaps
from lupi.replication.runs.scores import Scores
from lupi.replication.theory import slacks
from lupi.replication.theory.linear import least_squares
from lupi.replication.theory.marginal import MarginalModel
from lupi.replication.theory.rates import slope, worst_case

plots.use_style()
chapter = Chapter("theory", mode, device)
record = chapter.load("oracle-slacks")
bounds = with_gaps(chapter.load("lambert-bound"))
risks = Scores(chapter.load("collier-conditions"), "risk")

# %% [markdown]
# Provodin et al. (2024, section 3) review five arguments for LUPI. Four are here, and Yang et al.'s has
# the next chapter. The review runs no simulation, so the experiments are ours, all on generated data. Vapnik's and Lopez-Paz's arguments we take from their papers.
# Lambert's and Collier's we know from their abstracts and from that review, so there we derive the formulas ourselves.
#
# ## What a rate means
#
# A classifier's **excess error** is its error minus that of the best rule on $x$. A rate of $1/n$
# says that ten times the rows leave a tenth of it, and $1/\sqrt{n}$ that this takes a hundred times
# the rows. On logarithmic axes these are straight lines with slopes $-1$ and $-1/2$.
#
# The rates of learning theory are *upper bounds that hold for every problem in a class*. A given
# problem may be learnt much faster. To see such a bound in a simulation, we need a family of
# problems, and must pick the hardest one anew for each $n$. Our family is
#
# $$
# x \sim N(0, I_{10}), \qquad y = \operatorname{sign}\big(\mu\, x_1 + N(0, 1)\big),
# $$
#
# where $\mu$ is the strength of the signal. With a strong signal the rule is easy to find. With a very
# weak one it hardly matters, since even the best rule is close to guessing. The hardest $\mu$ lies in
# between, and shrinks as $n$ grows.
#
# ## Vapnik: an oracle who knows the slacks
#
# An SVM asks each row for a margin of 1, and pays for any shortfall, which is the row's **slack**:
#
# $$
# \xi_i = \max\big(0,\; 1 - y_i\, w \cdot x_i\big).
# $$
#
# If no row needs slack, the problem is separable and the error bound has order $1/n$. If some do,
# it has order $1/\sqrt{n}$. Vapnik and Vashist (2009) asked what happens if an oracle tells us the slacks $\xi_i^0$ of the *best* rule $w^0$.
# We can then ask only for $y_i\, w \cdot x_i \ge 1 - \xi_i^0$. Some rule meets all of those, namely
# $w^0$, so the problem has become separable and the fast bound applies. We follow the account of Vapnik and Izmailov (2015, section 3.1),
# where the rates hold up to a logarithmic factor.
#
# **The assumption** is the oracle. SVM+ replaces it by a function of $z$, and keeps the fast rate
# only if that function is itself simple and quick to learn.
#
# Here is one data set. `fit_hinge` is an SVM without a penalty that takes a margin for each row.

# %%
x, y = slacks.draw(n=100, dimension=10, signal=1, rng=np.random.default_rng(0))
best = slacks.oracle_scale(1) * np.eye(10)[0]  # lowest expected hinge loss
slack = np.maximum(0, 1 - y * (x @ best))

plain = slacks.fit_hinge(x, y, margins=np.ones(len(y)))
told = slacks.fit_hinge(x, y, margins=1 - slack)

for name, w in [("best rule", best), ("plain SVM", plain), ("told the slacks", told)]:
    weights = " ".join(f"{value:z5.2f}" for value in w[:5])
    excess = slacks.excess_error(w, signal=1)
    print(f"{name:16} w = {weights} ...  excess error {excess:.3f}")

# %% [markdown]
# The oracle's student has not estimated the rule. It has recovered it exactly. A positive slack
# gives away the value of $w^0 \cdot x_i$, and a few dozen such rows leave no other solution. An
# exact oracle is the answer in disguise.
#
# So the question is what a *fallible* oracle is worth. We let it misjudge each row's margin by
# normal noise with a standard deviation $\tau$, and the SVM pays for missing what it is told. As a
# placebo, we also hand over the exact slacks in shuffled order.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "Excess error against the number of rows, on one problem and on the hardest of seven signal strengths from 1/32 to 2. Means of 60 data sets, with 95% intervals. The exact oracle is not drawn, since its excess error is 0."}, "image": {"alt": "Two log-log panels. On one problem, all curves fall in parallel with slope minus one, the lower the less noisy the slacks. In the worst case, the plain SVM and shuffled slacks fall with a slope near minus one half, the better oracles keep a slope near minus one, and the noisiest lies between."}}
sizes, signals = sorted(record["n"].unique()), sorted(record["signal"].unique())
noises, fixed = [4, 1, 0.25], [signals.index(1)]
arms = {
    "plain SVM": ("no_pi", excess_errors(record, "no_pi"), {}),
    "shuffled slacks": ("shuffled", excess_errors(record, "shuffled"), {}),
}
for noise, colour in zip(noises, plots.shades(3), strict=True):
    errors = excess_errors(record, "oracle", slack_noise=noise)
    arms[f"oracle, τ = {noise}"] = "student", errors, {"color": colour}


def draw_rates(ax, arm, errors, **look):
    plots.curve(ax, arm, dict(zip(sizes, worst_case(errors), strict=True)), **look)
    plots.log_y(ax)
    plots.log_axis(ax, sizes, "training rows n")


figure, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 4))
for label, (arm, errors, look) in arms.items():
    draw_rates(axes[0], arm, errors[..., fixed], label=label, **look)
    draw_rates(axes[1], arm, errors, label=label, **look)
axes[0].set(title="One problem (μ = 1)", ylabel="excess error")
axes[1].set_title("The hardest problem for each n")
plots.legend(figure, columns=3)

# %% tags=["remove-input"]
slopes = {
    label: (slope(errors[..., fixed], sizes), slope(errors, sizes))
    for label, (_, errors, _) in arms.items()
}
rows = [
    {
        "Learner": label,
        "Slope on one problem": f"{single:.2f}",
        "Slope in the worst case": f"{worst:.2f}",
    }
    for label, (single, worst) in slopes.items()
]
worth = (
    arms["plain SVM"][1][..., fixed].mean()
    / arms["oracle, τ = 1"][1][..., fixed].mean()
)
Markdown(f"""
The fitted slopes, with 95% bootstrap intervals:

{table(rows)}

**On one problem, the two rates do not show.** The plain SVM already has a slope near $-1$: its weights
err by $1/\\sqrt{{n}}$, and the excess error is quadratic in that. Noisy slacks lower the curve, and its slope
stays near $-1$. With $\\tau = 1$ they divide the excess error by about {worth:.1f}.

**In the worst case, they do.** The plain SVM slows to about $-1/2$, because labels say ever less about
the rule as the signal weakens. The oracle's reports stay just as informative, and a good oracle keeps
the fast rate. An oracle with $\\tau = 4$, whose noise is several times the margin, is worth nothing on
the single problem or with 100 rows, but its worst-case slope still lies between the two. Shuffled
slacks do not help at all.
""")

# %% [markdown]
# ## Lopez-Paz: a teacher who learns fast
#
# Lopez-Paz et al. (2016) split the student's excess error into two steps:
#
# $$
# \underbrace{R(\text{student}) - R(\text{teacher})}_{O(1/n^\nu)} \;+\; \underbrace{R(\text{teacher}) - R(\text{truth})}_{O(1/n)} .
# $$
#
# Each term also has a factor for the capacity of its function class, and an approximation error. If
# $\nu > 1/2$, the sum falls faster than the $1/\sqrt{n}$ that the student would manage alone.
#
# **The assumptions** are the two rates, and the authors present them as such. They argue for
# $\nu > 1/2$ on the ground that a soft label holds more information than a hard one.
#
# We give the teacher the best feature, but the same noisy labels. It sees $z = x_1$, the one feature that
# matters, or a noisy copy of it. Every model is fitted by least squares, and the student to the teacher's outputs.

# %%
rng = np.random.default_rng(0)
strengths = 2.0 ** np.arange(-7, 2)
found = {
    name: [] for name in ["no-PI", "student, z = x₁", "student, z = x₁ + N(0, 1)"]
}

for n in sizes:
    x = rng.standard_normal((400, n, 10))  # 400 data sets
    y = np.sign(strengths * x[..., :1] + rng.standard_normal((400, n, 1)))
    fits = [least_squares(x, y)]
    for z in (x[..., :1], x[..., :1] + rng.standard_normal((400, n, 1))):
        soft_labels = z @ least_squares(z, y)
        fits.append(least_squares(x, soft_labels))
    for errors, weights in zip(found.values(), fits, strict=True):
        errors.append(slacks.excess_error(weights.swapaxes(1, 2), strengths))

distilled = {name: np.stack(errors, axis=1) for name, errors in found.items()}

# %% tags=["hide-input"] mystnb={"figure": {"caption": "Distillation on the hardest of nine signal strengths for each n. Means of 400 data sets, with 95% intervals."}, "image": {"alt": "Three roughly parallel lines on log-log axes with slopes near minus one half. No-PI is the highest, and the student of a teacher with the exact feature the lowest."}}
figure, ax = plt.subplots(figsize=(5.8, 3.3))
looks = [("no_pi", {}), ("student", {}), ("student", {"color": plots.shades(3)[0]})]
for (name, errors), (arm, look) in zip(distilled.items(), looks, strict=True):
    draw_rates(ax, arm, errors, label=name, **look)
ax.set_ylabel("worst-case excess error")
ax.legend()
plt.show()

# %% tags=["remove-input"]
alone, taught, blurred = (slope(errors, sizes) for errors in distilled.values())
no_pi_worst, taught_worst, _ = (
    errors.mean(axis=0).max(axis=1) for errors in distilled.values()
)
hardest = strengths[[*distilled.values()][-1].mean(axis=0).argmax(axis=1)]
factor = np.mean(no_pi_worst / taught_worst)
no_pi_at_1, taught_at_1, blurred_at_1 = (
    errors[..., strengths == 1].mean(axis=0).ravel() for errors in distilled.values()
)
Markdown(f"""
**On one problem, the promise can be more than kept.** Lopez-Paz et al. ask about a given problem, so take $\\mu = 1$. With the exact feature, the teacher has only a sign
to get right, and the student copies it. Its excess error is 0 at every size, while that of no-PI falls from {no_pi_at_1[0]:.3f} to {no_pi_at_1[-1]:.4f}.
With the noisy feature it falls from {blurred_at_1[0]:.3f} to {blurred_at_1[-1]:.4f}.

**In the worst case, the gain is a constant factor.** The figure's slopes are {alone:.2f} for no-PI, {taught:.2f} with the exact feature and {blurred:.2f} with the noisy
one. With the exact feature the student is better by a factor of about {factor:.0f}, and its rate is the same.
The noisy feature's slope looks steeper because of its first point: at $n = 100$ its hardest problem is the
strongest signal, where the student's error in copying the teacher dominates.

Which assumption fails in the worst case? Not the first: with $z = x_1$ the student copies its teacher exactly, which is
better than any $\\nu$. It is the second. Unlike the oracle, this teacher has to learn from the same
noisy labels. When the signal is weak it gets even the sign of its one slope wrong, and so it too is held
to $1/\\sqrt{{n}}$. What remains is another benefit that the authors name, a teacher of small capacity.
""")

# %% [markdown]
# ## Lambert: a variance that is small enough
#
# Lambert et al. (2018) train a network with **heteroscedastic dropout**: each feature $\phi_j(x)$ is
# multiplied by $1 + \sigma_j(z)\, \varepsilon_j$, with fresh noise $\varepsilon_j \sim N(0, 1)$ and a
# spread that is learnt from $z$. They give a generalisation bound of order $1/n$ "in an oracle case". Such a bound limits the
# **gap**: how far the error on the training rows can lie from the error on new rows.
#
# **The assumption**, as Provodin et al. report it, is that the model's variance can be bounded by an
# arbitrarily small number, and verifying it is left open. We have not seen the theorem's constants, which are for convolutional
# networks. But a bound of that form takes two steps to derive, for any network.
#
# Fix one network, with its noise switched on. Its loss on a row is 1 for a mistake and 0 otherwise. We read "the model's variance" as the variance $V$ of that loss,
# which is $e\,(1 - e)$ if the error rate is $e$. The paper may mean another variance.
# Bernstein's inequality says that, except with probability $\eta$, the mean over $n$ rows misses the true error by at most
#
# $$
# \sqrt{\frac{2 V L}{n}} + \frac{2 L}{3 n}, \qquad L = \log \frac{2}{\eta} .
# $$
#
# A trained network is not fixed, since it was chosen by looking at those rows. But if its weights are stored in $b$ bits, it is one of
# $2^b$ candidates. We share $\eta$ out among them all, which adds $b \log 2$ to $L$.
#
# The bound has a slow term and a fast one. If $V$ stays put, the slow term wins in the end. If $V$ falls like $1/n$, or is
# 0, the whole bound has order $1/n$. That is our oracle case. It is the familiar bound for a problem without noise, and $z$ can enter it only by lowering the error rate.
#
# To test it, we train a network with four hidden units on generated rows, where $x$ has two columns and $y$ is the sign of the first.
# The privileged feature $z = y\, x_1$ says how easy a row is. Training penalises the dropout's variance, as Lambert et al.'s code does. We compare with shuffled $z$, with
# dropout whose variance is fixed at 1, and with no dropout. Then we repeat it all with a tenth of the labels flipped.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "Our bound (above, dotted) and the simulated gap between training and test error (below), with η = 0.05. Means of 60 generated data sets, with 95% intervals. A bound above 1 says nothing."}, "image": {"alt": "Two log-log panels. The bounds lie far above the gaps. With clean labels, the gaps of heteroscedastic dropout, its shuffled twin and no dropout fall together with a slope near minus one, and that of fixed dropout more slowly. With flipped labels all four fall slowly."}}
dropouts = ["dropout_fixed", "no_pi", "dropout_shuffled", "dropout"]
labelings = {0: "Clean labels", 0.1: "A tenth of the labels flipped"}
counts = sorted(bounds["n"].unique())
figure, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 4.4))
for ax, (flipped, title) in zip(axes, labelings.items(), strict=True):
    for arm in dropouts:
        for column, look in {
            "gap": {},
            "bound": {"linestyle": ":", "marker": "", "label": None},
        }.items():
            scores = Scores(bounds, column).where(flipped=flipped)
            plots.curve(ax, arm, {n: scores.mean(arm, n=n) for n in counts}, **look)
    ax.set_title(title)
    plots.log_y(ax)
    plots.log_axis(ax, counts, "training rows n")
axes[0].set_ylabel("gap between training and test error")
plots.legend(figure, columns=2)

# %% tags=["remove-input"]
gap_slopes = {
    (arm, flipped): rate(bounds, "gap", arm, flipped)
    for arm in dropouts
    for flipped in labelings
}
rows = [
    {
        "Slope of the gap": plots.ARMS[arm].label,
        **{
            title: f"{gap_slopes[arm, flipped]:.2f}"
            for flipped, title in labelings.items()
        },
    }
    for arm in reversed(dropouts)
]
means = bounds.groupby(["arm", "flipped", "n"])[["bound", "gap"]].mean()
looseness = means["bound"] / means["gap"]
error_slope = rate(bounds, "test_error", "dropout", 0)
Markdown(f"""
{table(rows)}

The bound holds in every run. It could hardly fail, being {looseness.min():.0f} to {looseness.max():.0f} times the mean gap, so the gap's slopes are the real test.

**With clean labels, the gap comes close to the fast rate.** The network comes to make almost no mistakes, though its error rate, and so $V$, has a slope of only {error_slope:.2f}.
Dropout with a fixed variance keeps making mistakes, and its gap falls more slowly.
Our rule asks for the gap's whole interval to lie below −0.85. It just misses that, so the verdict stays open. The bound's own slope says little: at these
sizes, the count of bits makes its fast term large for every arm.

**It does not come from $z$ here.** Shuffled $z$ gives the same rate, and so does leaving the dropout out: $x$ alone separates these classes, which leaves $z$ little to do. And with flipped labels no arm reaches it, because
$V$ cannot fall below what the labels' own noise puts there. None of this contradicts a theorem about the oracle case. It shows that a small
variance is no evidence that $z$ has helped.
""")

# %% [markdown]
# ## Collier: noise that z can take out
#
# Collier et al. (2022) study a linear regression,
#
# $$
# y = x \cdot w + z \cdot v + \varepsilon .
# $$
#
# Fit it with $z$, and at prediction put $\mathbb{E}[z \mid x]$ in the place of $z$. This is
# **marginalisation**. The review gives two conditions under which it can win. As we read them, the first is that $z \cdot v$ varies much given $x$, and the second that $z$ has, on average, a large
# component outside the span of $x$. We take one at a time, and work out how much is enough.
#
# Say that $x$ has $d_x$ columns and $z$ has $d_z$. Hold the $n$ rows of $x$ fixed, and let $\varepsilon$ have the variance $\sigma^2$. The **risk** of a fit is its mean squared distance from $\mathbb{E}[y \mid x]$ over
# those rows. Least squares pays for noise at a fixed price: $1/n$ of the noise's variance for each coefficient that it fits.
#
# **First condition: $z$ varies.** Let $z$ be a linear function of $x$, plus standard normal noise of its own. No-PI must treat that part of $z \cdot v$ as
# more noise. Marginalisation removes it, at the price of estimating $v$. By the results of the next chapter, their risks are
#
# $$
# \frac{d_x}{n} \big(\sigma^2 + \lVert v \rVert^2\big) \quad\text{and}\quad \frac{d_x}{n} \Big(\sigma^2 + \frac{d_z\, \sigma^2}{n - d_x - d_z - 1}\Big).
# $$
#
# Marginalisation wins once $\lVert v \rVert^2$ passes the last fraction.
#
# **Second condition: $z$ leaves the span of $x$.** Let $z$ be a function of $x$ that is not linear, with no noise of its own. No-PI then misses a part of
# $z \cdot v$, whose sum of squares we call $B$. Marginalisation misses nothing, and fits $d_z$ more coefficients. The risks are
#
# $$
# \frac{d_x\, \sigma^2 + B}{n} \quad\text{and}\quad \frac{(d_x + d_z)\, \sigma^2}{n},
# $$
#
# so it wins once $B$ passes $d_z \sigma^2$.
#
# **The assumption** in both is that $\mathbb{E}[z \mid x]$ is known. We also try estimating it by a linear fit to the
# training rows, as a practitioner might, and add shuffled $z$ as a placebo.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "Each of Collier's conditions alone, with 40 rows, 10 features each in x and z, and σ = 1. The strength is ‖v‖² or B, as a multiple of its threshold. Lines are the formulas; marks are means of 20,000 generated data sets."}, "image": {"alt": "Two panels of risk against strength. In both, the risk of marginalisation is flat and that of no-PI rises, and they cross at a strength of one. With an estimated mean of z the marks lie exactly on no-PI's. Shuffled z is never better than no-PI."}}
conditions = {"variance": "z varies given x", "outside": "z leaves the span of x"}
levels, formulas = sorted(risks.table["strength"].unique()), {}
figure, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.9))
for ax, (condition, title) in zip(axes, conditions.items(), strict=True):
    condition_risks = risks.where(condition=condition)
    shape = condition_risks.table[["n", "dx", "dz"]].iloc[0]
    expected = [
        MarginalModel(condition, level, *shape).expected() for level in levels
    ]
    for arm, label in {"no_pi": None, "marginalised": "E[z | x] known"}.items():
        formulas[condition, arm] = [risk[arm] for risk in expected]
        simulated = {
            level: condition_risks.mean(arm, strength=level) for level in levels
        }
        plots.simulated(ax, arm, simulated, formulas[condition, arm], label)
    for arm, look, label in [
        ("estimated", "marginalised", "E[z | x] estimated"),
        ("shuffled", "shuffled", "shuffled z"),
    ]:
        marks = [condition_risks.mean(arm, strength=level).mean for level in levels]
        marker = "s" if arm == "estimated" else "x"
        colour = plots.ARMS[look].colour
        ax.plot(
            levels, marks, marker, color=colour, fillstyle="none", ms=8, label=label
        )
    ax.axvline(1, color="0.5", linestyle=":")
    ax.set(title=title, xlabel="strength")
axes[0].set_ylabel("risk")
plots.legend(figure)

# %% [markdown]
# With the conditional mean known, both conditions hold up: marginalisation loses below each threshold, and wins above it. With that mean estimated by a linear fit to
# the same rows, the gain is gone, to the last digit. The next chapter shows why. Under the second condition that is no surprise, since the true mean is not linear. A more flexible fit
# may keep some of the gain, which is the idea of [knowledge transfer](knowledge_transfer.ipynb).
#
# The second condition is of another kind than the first. There $\mathbb{E}[z \mid x]$ is just a better set of features of $x$, and
# whoever knows it could hand those to no-PI, without ever measuring $z$.
#
# ## Verdicts

# %% tags=["remove-input"]
chapter.verdicts()

# %% [markdown]
# ## What to take away
#
# | Argument | What it assumes | What we saw |
# | --- | --- | --- |
# | Vapnik | an oracle for the best rule's slacks | the fast rate in the worst case, fading as the oracle errs; a constant factor on one problem |
# | Lopez-Paz | a teacher that learns at $1/n$, and is quick to copy | with the exact feature, no excess error on one problem; in the worst case a constant factor, since our teacher has noisy labels |
# | Lambert | an arbitrarily small variance | for a bound of our own of that form, nearly the fast rate with clean labels, with or without $z$ |
# | Collier | a linear model, and here a known $\mathbb{E}[z \mid x]$ | a gain above a threshold, under either condition; none if that mean is a linear fit to the same rows |
#
# Provodin et al. conclude that the theory does not tell us when transfer will happen in practice. Our
# simulations cannot change that, since they grant the assumptions. What they show is that, once these are granted, $z$ does give the promised gain in Vapnik's, Lopez-Paz's and Collier's cases.
#
# **Try it.** In the first example, lower `n` from 100 toward 20. How many rows does the exact oracle
# need to give the rule away? Then add noise to `slack`, and watch the exact recovery go.

# %% tags=["remove-cell"]
# What the text says in words.
assert np.allclose(told, best, atol=1e-8) and slacks.excess_error(plain, 1) > 0.005
assert excess_errors(record, "oracle", slack_noise=0).max() == 0
assert all(abs(single.mean + 1) < 0.15 for single, _ in slopes.values())
assert abs(slopes["plain SVM"][1].mean + 0.5) < 0.15
assert -1 < slopes["oracle, τ = 4"][1].low < slopes["oracle, τ = 4"][1].high < -0.5
assert (
    arms["oracle, τ = 4"][1][..., fixed].mean()
    > 0.95 * arms["plain SVM"][1][..., fixed].mean()
)
assert (
    slopes["oracle, τ = 1"][1].mean < -0.85
    and slopes["oracle, τ = 0.25"][1].mean < -0.85
)
assert arms["shuffled slacks"][1].mean() > arms["plain SVM"][1].mean()
assert hardest[0] == strengths[-1] and hardest[1:].max() < 1
assert all(abs(rate.mean + 0.5) < 0.15 for rate in (alone, taught, blurred))
assert taught_at_1.max() < 1e-7 < no_pi_at_1.min()
assert error_slope.low > -0.85
assert (bounds["gap"] <= bounds["bound"]).all()
assert -0.85 < gap_slopes["dropout", 0].high < -0.8
for (arm, flipped), gap_slope in gap_slopes.items():
    is_fast = flipped == 0 and arm != "dropout_fixed"
    assert (gap_slope.mean < -0.85) == is_fast
for (condition, arm), formula in formulas.items():
    simulated = [
        risks.mean(arm, condition=condition, strength=s).mean for s in levels
    ]
    assert np.allclose(simulated, formula, rtol=0.03)
by_arm = risks.table.groupby("arm")["risk"]
assert np.allclose(
    by_arm.get_group("estimated"), by_arm.get_group("no_pi"), rtol=1e-5
)
