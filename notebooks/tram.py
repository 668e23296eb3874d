# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # TRAM and TRAM zeros
#
# **Can a network use $z$ to explain away noisy labels?** On this small task, the deployed model does not: it ends at the same function as no-PI.
# It gets there sooner, but so does the same network when it is fed zeros in place of $z$. Those two findings are Provodin et al.'s.
#
# We add that the head start depends on how the last layer is fitted. The released code refits it with a penalty, and a weaker penalty removes the lead.
# With no refit TRAM leads again, and then $z$ does contribute. And the noise can be removed after all, by asking the part of the network that sees $z$ what a clean label would have been.

# %% tags=["parameters"]
mode = "check"
device = "auto"

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import torch
from IPython.display import Markdown
from torch import nn

from lupi import TRAMRegressor
from lupi.datasets import corrupted
from lupi.datasets.dataset import Dataset
from lupi.nets import train
from lupi.replication.book import plots, sine
from lupi.replication.book.chapter import Chapter
from lupi.replication.book.text import table
from lupi.replication.claims import tram as claims
from lupi.replication.runs.scores import Scores
from lupi.replication.studies.sharing_arms import SharingMethods

plots.use_style()
chapter = Chapter("tram", mode, device)
results = chapter.load("tram")
curves = Scores(results, "mse").where(n=2500)
final = Scores(results, "mse").where(epochs=200)
penalised = Scores(chapter.load("tram-penalty"), "mse")

# %% [markdown]
# ## The task
#
# Provodin et al. (2024) take this generated problem from Collier et al. (2022). A careful annotator
# reports $\sin 2\pi x$. Three times in ten a careless one, marked by $z = 1$, reports a random number:
#
# $$
# \begin{gathered}
# y = (1 - z) \sin 2\pi x + z\, u + \varepsilon, \\
# x \sim U(0, 1),\quad u \sim U(-1, 1),\quad \varepsilon \sim N(0, 0.1^2).
# \end{gathered}
# $$
#
# There are two functions that one might want, and the argument turns on telling them apart.
#
# - The **clean function**, $\mathbb{E}[y \mid x, z = 0] = \sin 2\pi x$.
# - The **mean of $y$ given $x$**, $\mathbb{E}[y \mid x] = 0.7 \sin 2\pi x$, which is the best
#   prediction of the labels as they come.
#
# Like Provodin et al., we measure the error against the clean function. A model of $x$ alone that is flexible
# enough, and is fitted to $y$ by squared error, converges to the other one. So its error converges to
#
# $$
# \int_0^1 (0.3 \sin 2\pi x)^2 \, dx = 0.045 ,
# $$
#
# however its features were learnt, as long as they keep what $x$ says about $y$.
# [A later example](real_data.ipynb#why-does-tram-lose-on-smoker-or-drinker) shows how they can fail to.
#
# ## The method
#
# TRAM, for "transfer and marginalize", has a shared feature extractor $\phi$ and two heads. The **PI
# head** $g$ sees the features and $z$, and it alone trains the features. The **no-PI head** $f$ is
# fitted on top of them, and is the one that is deployed:
#
# $$
# \phi^*, g = \arg\min \sum_i \ell\big(y_i,\; g(\phi(x_i), z_i)\big), \qquad f = \arg\min \sum_i \ell\big(y_i,\; f(\phi^*(x_i))\big).
# $$
#
# The hope is that $g$ blames the bad labels on $z$, so that they do not disturb $\phi$. The two steps
# can be run at once, if the no-PI head's gradient is stopped before it reaches the features. That is
# the `detach` below.

# %%
rows = corrupted.draw("regression", 2500, np.random.default_rng(0))
x, z, y = (torch.tensor(part, dtype=torch.float32).reshape(-1, 1) for part in rows)

torch.manual_seed(0)
phi = nn.Sequential(nn.Linear(1, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh())
pi_head = nn.Sequential(nn.Linear(65, 64), nn.Tanh(), nn.Linear(64, 1))
no_pi_head = nn.Linear(64, 1)

optimizer = torch.optim.Adam(
    nn.ModuleList([phi, pi_head, no_pi_head]).parameters(), lr=0.01
)
for _ in range(400):
    features = phi(x)
    with_z = pi_head(torch.hstack([features, z]))
    without_z = no_pi_head(features.detach())
    optimizer.zero_grad()
    ((with_z - y) ** 2 + (without_z - y) ** 2).mean().backward()
    optimizer.step()

# %% tags=["hide-input"] mystnb={"figure": {"caption": "One run of TRAM on generated data. The dots are 600 of the training rows."}, "image": {"alt": "Clean labels lie on a sine wave and corrupted ones fill the whole panel. The no-PI head follows a flattened sine. The PI head follows the full sine at z = 0, and is flat at z = 1."}}
grid = torch.linspace(0, 1, 200)[:, None]
with torch.no_grad():
    deployed = no_pi_head(phi(grid)).numpy()
    at_0, at_1 = (
        pi_head(torch.hstack([phi(grid), 0 * grid + value])).numpy()
        for value in (0, 1)
    )

figure, ax = plt.subplots(figsize=(7.5, 3.7))
ax.scatter(rows.X[:600], rows.y[:600], s=5, color="0.75")
sine.draw_truth(ax, "regression")
ax.plot(grid.numpy(), deployed, color=plots.ARMS["tram"].colour, label="no-PI head")
ax.plot(
    grid.numpy(),
    at_0,
    color=plots.ARMS["pi_head_at_0"].colour,
    label="PI head at z = 0",
)
ax.plot(
    grid.numpy(),
    at_1,
    "-.",
    color=plots.ARMS["pi_head_at_0"].colour,
    label="PI head at z = 1",
)
ax.set(xlabel="x", ylabel="y")
plots.legend(figure, columns=5)

# %% [markdown]
# The PI head has understood the data: a sine wave for the careful annotator, and nothing for the careless
# one. The no-PI head is fitted to all labels without knowing which is which, so it draws their average.
#
# ## The published comparison
#
# In Provodin et al.'s Figure 2, TRAM is far ahead of no-PI after 10 epochs and level with it after 200. Their
# control is **TRAM zeros**, the same network with $z = 0$ in every row. We follow their notebook, and
# run 50 seeds where that figure shows one.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "Provodin's Figure 2, averaged: the fitted functions over 50 seeds of 2,500 rows, with 95% intervals. On the right all three lie on the mean of y given x."}, "image": {"alt": "Two panels of fitted functions. After 10 epochs the three models are similar, and too flat. After 200 epochs they coincide with the flattened sine, short of the clean one."}}
figure, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.5))
for ax, epochs in zip(axes, [10, 200], strict=True):
    sine.draw_truth(ax, "regression")
    sine.draw_fits(ax, curves.where(epochs=epochs).table, claims.ARMS)
    ax.set(title=f"{epochs} epochs", xlabel="x")
axes[0].set_ylabel("y")
plots.legend(figure, columns=5)

# %% tags=["remove-input"]
lines = [
    {
        "Epochs": epochs,
        **{
            plots.ARMS[arm].label: f"{curves.mean(arm, epochs=epochs)} ({value:.3f})"
            for arm, value in zip(claims.ARMS, published, strict=True)
        },
    }
    for epochs, published in claims.PUBLISHED.items()
]
published_lead = claims.PUBLISHED[10][0] - claims.PUBLISHED[10][1]
lead = curves.gain("no_pi", "tram", epochs=10)
leads = curves.of("no_pi", epochs=10) - curves.of("tram", epochs=10)
unpaired = np.subtract.outer(
    *(curves.of(arm, epochs=10).to_numpy() for arm in ["no_pi", "tram"])
)
converged = curves.of("no_pi", epochs=200)
Markdown(f"""
The errors, with the published run in parentheses:

{table(lines)}

The published lead at 10 epochs is {published_lead:.3f}. Ours is {lead:.3f}, so about
{lead.mean / published_lead:.0%} of it survives averaging. Ten steps in, the error depends greatly on the
initial weights, and TRAM is behind in {(leads < 0).sum()} of our 50 seeds. The notebook draws fresh weights
for each model; if we likewise compare runs from different seeds, {np.mean(unpaired >= published_lead):.0%} of
the pairs show a lead as large as the published one. It is a plausible run, and not a typical one.
""")

# %% [markdown]
# The published errors at 200 epochs are below the limit of 0.045, and below those of our 50 seeds. Is
# something different? The notebook fixes NumPy's seed at 42, so we can draw its very training set and give
# it to our no-PI.

# %%
legacy = np.random.RandomState(42)
x42, z42 = legacy.rand(2500), legacy.binomial(1, 0.3, 2500)
y42 = (1 - z42) * np.sin(2 * np.pi * x42) + z42 * legacy.uniform(-1, 1, 2500)
theirs = Dataset(x42[:, None], z42[:, None], y42 + legacy.normal(0, 0.1, 2500))

methods, test_x = SharingMethods(), np.linspace(0, 1, 1000)[:, None]
run = methods.run("no_pi", theirs, seed=0)
[network] = train(methods.recipe("no_pi"), [run], [200], device)
[(_, predict)] = methods.predictors("no_pi", network, theirs, is_regression=True)
on_theirs = np.mean((predict(test_x) - np.sin(2 * np.pi * test_x[:, 0])) ** 2)
print(f"error of no-PI: {on_theirs:.3f}")

# %% [markdown]
# No: that training set happens to be a mild one, and on it our no-PI comes within 0.002 of the published error.

# %% [markdown]
# ## Epochs and rows
#
# The authors do not rest their case on that one run. Their Figure 3 averages ten, over training and over
# sample sizes, and adds an **uncorrupted** model: no-PI on the rows with $z = 0$. We add TRAM zeros, and a shuffled $z$.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "Provodin's Figure 3. Left: 2,500 rows, 50 seeds. Right: 200 epochs, 20 seeds (50 at 2,500 rows). The bands are 95% intervals of each mean; paired differences are much tighter. The three forms of TRAM lie on one another."}, "image": {"alt": "Two panels of error. Against epochs, TRAM and its two placebos reach the level of 0.045 after 30 epochs and no-PI after 70. Against rows, all four stay near that level. The uncorrupted model is near zero in both."}}
arms = ["no_pi", "tram", "tram_zeros", "tram_shuffled", "uncorrupted"]
figure, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.9))
sine.draw_errors(axes[0], curves, "epochs", arms)
sine.draw_errors(axes[1], final, "n", arms)
axes[0].set(title="Convergence", ylabel="error against the clean function")
axes[1].set_title("Sample efficiency")
plots.legend(figure, columns=3)

# %% tags=["remove-input"]
early = claims.while_training(results)
head_start, from_z = early.gain("no_pi", "tram"), early.gain("tram_zeros", "tram")
Markdown(f"""
TRAM does converge sooner. Its lead peaks at 20 epochs, at {curves.gain("no_pi", "tram", epochs=20):.3f}, and
averages {head_start:.4f} over epochs 10 to 100. Of that, {from_z:.4f} is lost when $z$ is replaced by zeros.
So about {1 - from_z.mean / head_start.mean:.0%} of the head start has nothing to do with $z$. Provodin et al. put it down to
the architecture, in which the main difference is the PI head's extra layer. They suggest that it helps a network that is still underfitted.

With few rows TRAM keeps a small lead after 200 epochs: {final.gain("no_pi", "tram", n=100):.4f} at 100 rows.
It is above zero, and may be above our margin of {claims.ERROR_MARGIN} for "no difference", though the average over all sizes is below it. But TRAM zeros has most of it
too, {final.gain("no_pi", "tram_zeros", n=100):.4f}.
""")

# %% [markdown]
# ## The penalty of the head
#
# Are TRAM's early features really better? So far we have not looked at features, but at a head that is fitted to them. In the
# released notebook that head is a ridge regression, for TRAM and no-PI alike. It minimises
#
# $$
# \sum_i \big(y_i - w \cdot \phi(x_i)\big)^2 + \kappa \lVert w \rVert^2 ,
# $$
#
# with the penalty $\kappa = 0.5$. A penalty does not treat all features alike. If they hold the sine wave only faintly, the head needs large weights
# to bring it out, and the penalty forbids them. So we keep the very same networks, and change only $\kappa$.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "The same networks under heads with different penalties, on 2,500 rows. Left: the error through training, for the released penalty and a weak one. Right: the lead over no-PI, averaged over epochs 10 to 100. Means of 50 seeds with 95% intervals."}, "image": {"alt": "Left: with the released penalty no-PI falls to its final error later than TRAM. With the weak penalty both are there after 10 epochs, and lie on one another. Right: the lead of TRAM and of its two placebos is zero at weak penalties and grows with the penalty."}}
by_penalty = claims.while_training(penalised.table)
released, weak = claims.RELEASED_PENALTY, claims.WEAK_PENALTY
figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.9))
for arm in ["no_pi", "tram"]:
    for penalty, line in [(released, "-"), (weak, ":")]:
        at_penalty = penalised.where(n=2500, penalty=penalty)
        errors = {e: at_penalty.mean(arm, epochs=e) for e in range(0, 101, 10)}
        label = f"{plots.ARMS[arm].label}, κ = {penalty}"
        plots.curve(left, arm, errors, label=label, linestyle=line, markersize=3)
left.set(xlabel="epochs", ylabel="error against the clean function")
sine.draw_leads(right, by_penalty)
right.set_ylabel("lead over no-PI")
plots.legend(figure)

# %% tags=["remove-input"]
lead_at = {
    p: by_penalty.gain("no_pi", "tram", penalty=p) for p in (5, released, weak)
}
untrained = penalised.mean("no_pi", n=2500, epochs=0, penalty=0.0001)
few_rows = penalised.where(n=100, epochs=200, penalty=weak).gain("no_pi", "tram")
unrefitted = claims.without_refit(by_penalty)
Markdown(f"""
The lead is {lead_at[released]:.4f} at the released penalty, {lead_at[5]:.4f} at ten times that, and {lead_at[weak]:.4f} at
$\\kappa = {weak}$. So no-PI's early features hold the sine wave as well as TRAM's do. They hold it more faintly. In fact
*untrained* features reach an error of {untrained.mean:.3f} at $\\kappa = 0.0001$, so a weak penalty leaves no room for a lead.
The published one takes both the architecture, as Provodin et al. say, and the penalty. The lead with 100 rows shrinks too, to {few_rows:.4f} at $\\kappa = {weak}$.

The paper's Eq. 6 fits TRAM's head to frozen features, but the text mentions no penalty, and no refit of no-PI. So we also trained each last layer along with its network, as in our first example. Those errors are far larger: over epochs 10 to
100, no-PI averages {unrefitted.mean("no_pi").mean:.3f}, against {by_penalty.mean("no_pi", penalty=released).mean:.3f} with the refit. But there TRAM leads no-PI by {unrefitted.gain("no_pi", "tram"):.4f}, TRAM zeros by
{unrefitted.gain("tram_zeros", "tram"):.4f} and its shuffled twin by {unrefitted.gain("tram_shuffled", "tram"):.4f}. By this book's test, that is transfer, and it speaks for Collier et al.
It is a gain in speed, and much smaller than the refit's. Having seen it, we do not call TRAM's faster convergence explained by the penalty.
""")

# %% [markdown]
# ## Do the errors end at 0.045?
#
# Nearly. Write $f_\text{mean}$ for the mean of $y$ given $x$, and $f_\text{clean}$ for the clean function. A fit's error splits into
# the closed form, its own distance from that mean, and a cross term:
#
# $$
# \begin{aligned}
# \lVert f - f_\text{clean} \rVert^2 = {} & \lVert f_\text{mean} - f_\text{clean} \rVert^2 + \lVert f - f_\text{mean} \rVert^2 \\
# & + 2 \langle f - f_\text{mean},\; f_\text{mean} - f_\text{clean} \rangle .
# \end{aligned}
# $$

# %% tags=["remove-input"]
parts = [
    {"n": f"{n:,}", **sine.error_parts(final.where(n=n).table, arm)}
    for n in [2500, 10_000]
    for arm in ["no_pi", "tram"]
]
Markdown(table(parts))

# %% [markdown]
# The distance is ordinary estimation error, and shrinks with more rows. The cross term is positive for a
# fit that is flatter than the mean and negative for a steeper one, so it varies with the training set. With
# 10,000 rows, the closed form lies inside both intervals.
#
# As Provodin et al. quote them, Collier et al. claim a near-perfect fit to the *mean of $y$ given $x$*, and not to the clean function. TRAM does reach
# that. But so do no-PI, a little less closely, and TRAM zeros, neither of which has seen $z$. The differences are far below our margin, and we
# do not know how long Collier et al. trained, so our verdict on their contrast stays open.
#
# ## The rest of the family
#
# The paper cites three more ways to let $z$ shape a network. We ran each on the same features, rows and
# initial weights.
#
# - **Full marginalisation** averages a model of $(x, z)$ over $z$, as in the paper's Eq. 4. We average
#   TRAM's PI head over the training values of $z$, which is right here because $z$ is independent of $x$.
# - **Heteroscedastic dropout** multiplies the features by noise whose spread is learnt from $z$. Ours is a
#   small version of Lambert et al.'s, on the last layer only.
# - An **auxiliary task** makes the network predict $z$ as well as $y$.
#
# [The library](../book/library.md) has each of these as an estimator.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "The other methods, and the PI head asked at z = 0, on 2,500 rows. Means of 50 seeds with 95% intervals. Dropout and the auxiliary task each cover their own placebo. The PI head's early errors are off the scale."}, "image": {"alt": "Two panels of error against epochs. On the left, dropout and the auxiliary task converge a little later than no-PI to the same level. On the right, full marginalisation and the PI head with shuffled z fall slowly to that level, and the PI head at z = 0 falls on to zero."}}
figure, axes = plt.subplots(1, 2, figsize=(7.5, 4.2))
others = ["dropout", "dropout_shuffled", "auxiliary", "auxiliary_shuffled"]
sine.draw_errors(axes[0], curves, "epochs", ["no_pi", *others])
heads = ["marginalised", "pi_head_at_0", "pi_head_at_0_shuffled"]
sine.draw_errors(axes[1], curves, "epochs", ["no_pi", *heads])
axes[0].set(
    title="Other ways to train the features",
    ylabel="error against the clean function",
)
axes[1].set(title="Ways to use the PI head", ylim=(-0.008, 0.2))
plots.legend(figure, columns=3)


# %% tags=["remove-input"]
distance = Scores(results, "mse_to_mean").where(epochs=200, n=100)
done = curves.where(epochs=200)
lines = [
    {
        "After 200 epochs": plots.ARMS[arm].label,
        "Error": f"{done.mean(arm):.4f}",
        "Minus no-PI": f"{done.gain(arm, 'no_pi'):+.4f}",
        "Minus its shuffled twin": f"{done.gain(arm, twin):+.4f}" if twin else "",
    }
    for arm, twin in [
        ("tram", "tram_shuffled"),
        ("dropout", "dropout_shuffled"),
        ("auxiliary", "auxiliary_shuffled"),
        ("marginalised", None),
        ("pi_head_at_0", "pi_head_at_0_shuffled"),
        ("uncorrupted", None),
    ]
]
Markdown(f"""
{table(lines)}

Dropout and the auxiliary task learn more slowly, with the true $z$ or a shuffled one, and end beside no-PI. We did not tune them, and this task is a poor one for
the auxiliary head, since $x$ says nothing about $z$. But no tuning could move their limit, which is the mean
of $y$ given $x$.

Marginalisation starts late, because it has no refitted last layer to help it along. It ends at the same
limit, but with few rows it is the better estimate of that limit. With 100 rows, its distance from the mean of
$y$ given $x$ is {distance.gain("no_pi", "marginalised"):.4f} smaller than no-PI's. That fits the theory chapter,
where marginalisation won when we knew how $z$ depends on $x$.
""")

# %% [markdown]
# ## Asking the PI head
#
# One line of that table is different. The PI head, asked at $z = 0$, recovers the clean function, and
# with a shuffled $z$ it does not. So $z$ does explain the noise away. The no-PI head then puts it back.
# The idea is not new: Provodin et al.'s notebook tries it on a linear model, under the name of zero imputation. The library's estimator lets you ask either head.

# %%
model = TRAMRegressor(epochs=50, random_state=0, device=device)
model.fit(rows.X, rows.y, privileged=rows.Z)

new = corrupted.draw("regression", 20_000, np.random.default_rng(1))
clean, scored = np.sin(2 * np.pi * new.X[:, 0]), {}
heads = {"no-PI head": model.predict(new.X), "PI head": model.predict_at(new.X, z=0)}
print("error against the clean function, and against new labels")
for name, p in heads.items():
    scored[name] = np.mean((p - clean) ** 2), np.mean((p - new.y) ** 2)
    print(f"{name:12}{scored[name][0]:.3f}  {scored[name][1]:.3f}")

# %% [markdown]
# This does not break the ceiling of the first chapter. It answers another question, and is *worse* at
# predicting new labels. To exploit it, you must know three things that the data will not tell you.
#
# 1. **That you want the clean function**, and not the labels as they will arrive. A test set with the same
#    noise will rank the right model last.
# 2. **Which value of $z$ means clean**, and that it occurs wherever you will predict.
# 3. **That $z$ only corrupts.** If the careless annotator was given the hard cases, the rows with $z = 0$
#    are a biased sample.
#
# Someone who knows all that could also just drop the rows with $z = 1$. Here that is the uncorrupted model,
# and it does as well.
#
# ## Text, code and this run
#
# | | The paper's text | The released notebook | This run |
# | --- | --- | --- | --- |
# | The last layer | TRAM's is fitted to its frozen features | refitted by ridge regression on the frozen features, for no-PI too | as released; also other penalties, and no refit |
# | How $z$ enters | an input of the PI head | through the first layer of $x$, added to the features | as released; the library and the example above put it beside the features |
# | An epoch | | one full-batch Adam step at rate 0.01 | the same |
# | Noise | $N(0, 0.1)$ | standard deviation 0.1 | as released |
# | Initial weights | | fresh for every model and every number of epochs | shared by the models of a seed, and followed through training |
# | Runs | | one for Figure 2, ten for Figure 3 | 50, and 20 for the other sizes |
#
# We ran Provodin et al.'s version of the experiment, and not Collier et al.'s own code or their image and text
# benchmarks. The verdicts are about this task alone. It has one feature and a small network, which cannot memorise its
# noisy labels. [Later work](../book/related.md#label-noise) finds TRAM's benefit where a network can.
#
# ## Verdicts

# %% tags=["remove-input"]
chapter.verdicts()

# %% [markdown]
# ## What to take away
#
# - With enough rows, a flexible head that is fitted to $y$ without $z$ converges to the mean of $y$ given $x$, noise included. Features
#   that keep what $x$ says change how soon, and not where.
# - When a method adds layers, feed it zeros before you credit $z$.
# - When features are judged by a head that is fitted to them, vary that head's penalty before you credit the features.
# - If you want the clean function and know which $z$ is clean, ask the PI head, or train on the clean rows alone.
#
# **Try it.** In the first example, replace `z` by `torch.zeros_like(z)`. Which curves of the figure move?
# Then remove the `detach`. Does the no-PI head end anywhere else?

# %% tags=["remove-cell"]
# What the text says in words.
wave = np.sin(2 * np.pi * grid.numpy())
assert (
    np.mean((deployed - 0.7 * wave) ** 2) < 0.01
    and np.mean((at_0 - wave) ** 2) < 0.01
)
assert np.mean(at_1**2) < 0.02
assert (
    0 < lead.low < lead.high < published_lead / 2
    and 0.02 < np.mean(unpaired >= published_lead) < 0.3
)
assert converged.min() > 0.037 and abs(on_theirs - 0.037) < 0.002
assert (
    max(
        set(curves.table["epochs"]),
        key=lambda e: curves.gain("no_pi", "tram", epochs=e).mean,
    )
    == 20
)
assert (
    abs(lead_at[released].mean - head_start.mean) < 1e-4
)  # the two studies share their networks
assert (
    lead_at[weak].high < head_start.mean / 10 and lead_at[5].low > 2 * head_start.mean
)
assert untrained.high < by_penalty.mean("no_pi", penalty=released).low
assert few_rows.mean < final.gain("no_pi", "tram", n=100).mean / 3
assert all(
    unrefitted.gain(a, "tram").low > 0
    for a in ["no_pi", "tram_zeros", "tram_shuffled"]
)
assert (
    unrefitted.mean("tram").low
    > by_penalty.mean("no_pi", penalty=released).high + 0.05
)
assert claims.over_sizes(results).gain("no_pi", "tram").high < claims.ERROR_MARGIN
assert from_z.high < head_start.mean / 3
assert final.gain("no_pi", "tram", n=100).high > claims.ERROR_MARGIN
assert (
    final.gain("no_pi", "tram_zeros", n=100).mean
    > final.gain("no_pi", "tram", n=100).mean / 2
)
for arm in ["no_pi", "tram"]:
    assert final.mean(arm, n=10_000).low < 0.045 < final.mean(arm, n=10_000).high
assert all(
    abs(done.gain(arm, "no_pi").mean) < 0.002 for arm in [*others, "marginalised"]
)
assert (
    done.mean("pi_head_at_0").high < 0.001
    and done.mean("pi_head_at_0_shuffled").low > 0.04
)
assert done.gain("uncorrupted", "pi_head_at_0").mean < 0.0005
assert distance.gain("no_pi", "marginalised").low > 0
assert scored["PI head"][0] < 0.01 and scored["PI head"][1] > scored["no-PI head"][1]
