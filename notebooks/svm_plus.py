# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # SVM+
#
# **Does SVM+ learn from fewer rows than an SVM?** On Momeni and Tatwawadi's three data sets it beats the SVM of
# their scripts, and so does SVM+ with noise for $z$. That SVM allows no slack at all. Against an ordinary
# soft-margin SVM, and averaged over the learning curve, the lead is gone. On the digits with which Vapnik and Vashist began the field
# we find, with a protocol of our own, a lead of half a point, and most of it stays when $z$ is shuffled.

# %% tags=["parameters"]
mode = "check"
device = "auto"

# %% tags=["hide-input"]
import inspect

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import Markdown
from sklearn.neighbors import NearestCentroid
from sklearn.svm import SVC

from lupi import SVMPlus
from lupi.evaluation.evidence import interval
from lupi.replication.book import plots
from lupi.replication.book.chapter import Chapter
from lupi.replication.book.text import table
from lupi.replication.claims.svm_plus import TASKS, over_sizes
from lupi.replication.data.svm_tables import NAMES
from lupi.replication.runs.scores import Scores
from lupi.svm import reference

plots.use_style()
chapter = Chapter("svm_plus", mode, device)
results = chapter.load("svm-plus")
errors, areas = Scores(results, "error"), over_sizes(results)

# %% [markdown]
# ## Slacks that must be explained
#
# An SVM fits $f(x) = w \cdot x + b$ to labels $y = \pm 1$. It asks each row for a margin of 1, and lets the row
# fall short by a slack $\xi_i$, at a cost of $C$:
#
# $$
# \min\; \tfrac12 \lVert w \rVert^2 + C \sum_i \xi_i
# \quad \text{subject to} \quad y_i f(x_i) \ge 1 - \xi_i, \quad \xi_i \ge 0 .
# $$
#
# That makes $n$ free numbers, one for each row. In [the theory chapter](theory.ipynb), an oracle who knew them
# made learning much faster. SVM+ (Vapnik and Vashist, 2009) has no oracle, so it *predicts* them from $z$, with
# a **correcting function** $\xi(z) = w^* \cdot z + b^*$:
#
# $$
# \begin{gathered}
# \min\; \tfrac12 \lVert w \rVert^2 + \tfrac{\gamma}{2} \lVert w^* \rVert^2 + C \sum_i \xi(z_i) \\
# \text{subject to} \quad y_i f(x_i) \ge 1 - \xi(z_i), \quad \xi(z_i) \ge 0 .
# \end{gathered}
# $$
#
# A row may now miss its margin only if its $z$ offers an excuse. This is the form that Momeni and Tatwawadi use, and the only one in this book. Vapnik and
# Izmailov (2015, section 4.1) later strengthened it: their slack also uses the label, and has a free part for each row.
#
# The library's reference solver is this problem,
# word for word, in cvxpy:

# %% tags=["remove-input"]
Markdown(f"```python\n{inspect.getsource(reference.primal)}```")

# %% [markdown]
# ## A picture of the correcting function
#
# Here is a generated case that suits the method. A sensor reports $x$, the class's position plus an error. In
# training we also know how far that error pushed each row *toward the wrong class*, along both axes. That is $z$.


# %%
def sensor(n, rng):
    y = rng.choice([-1.0, 1.0], n)
    error = rng.normal(size=(n, 2))
    return 0.7 * y[:, None] + error, -y[:, None] * error, y


x, z, y = sensor(60, np.random.default_rng(0))
model = SVMPlus(C=1, gamma=1, kernel="linear", privileged_kernel="rbf")
model.fit(x, y, privileged=z)
slacks = model.correcting_function(z)

# %% tags=["hide-input"] mystnb={"figure": {"caption": "SVM+ on 60 generated rows. Left: the decision boundary and its margins; the larger a row, the more slack it is allowed. Right: the correcting function that allows it."}, "image": {"alt": "Left: two overlapping classes and a diagonal boundary, with large markers on the wrong side. Right: contours of the correcting function, which is near zero in the lower left and rises toward the upper right, where the error pushed rows toward the wrong class."}}
ticks = np.linspace(-3.2, 3.2, 120)
plane = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.7))
values = model.decision_function(plane).reshape(120, 120)
left.contour(ticks, ticks, values, [-1, 0, 1], colors="k", linestyles=[":", "-", ":"])
allowed = model.correcting_function(plane).reshape(120, 120)
shading = right.contourf(ticks, ticks, allowed, 8, cmap="Greys", alpha=0.7)
figure.colorbar(shading, label="slack ξ(z)")
for sign, colour, marker in [(1, "#0072B2", "o"), (-1, "#E69F00", "^")]:
    in_class = y == sign
    look = {"c": colour, "marker": marker, "lw": 0, "label": f"y = {sign:+d}"}
    left.scatter(*x[in_class].T, s=12 + 35 * slacks[in_class], **look)
    right.scatter(*z[in_class].T, s=20, **look)
left.set(title="regular space", xlabel="$x_1$", ylabel="$x_2$")
right.set(title="privileged space", xlabel="$z_1$", ylabel="$z_2$")
plots.legend(figure)

# %% [markdown]
# Rows that were pushed far get much slack, whatever their class, and the others get almost none. Does that give a
# better boundary? One data set cannot say, so we draw 200, of 20 rows each, and keep the settings as they are. Besides the SVM and a
# placebo, we try the simplest classifier that suits this sensor: assign a row to the class whose mean is nearer.

# %%
rng = np.random.default_rng(1)
new_x, _, new_y = sensor(5000, rng)
wrong = {"SVM": [], "SVM+": [], "SVM+, shuffled z": [], "nearer mean": []}
for _ in range(200):
    few_x, few_z, few_y = sensor(20, rng)
    fitted = [SVC(C=1, kernel="linear").fit(few_x, few_y)] + [
        SVMPlus(1, 1, "linear", "rbf").fit(few_x, few_y, privileged=given)
        for given in (few_z, rng.permutation(few_z))
    ]
    fitted.append(NearestCentroid().fit(few_x, few_y))
    for error_rates, classifier in zip(wrong.values(), fitted, strict=True):
        error_rates.append(np.mean(classifier.predict(new_x) != new_y))
for name, error_rates in wrong.items():
    print(f"{name:17} test error {interval(error_rates)}")

# %% [markdown]
# It does. SVM+ makes about two points fewer errors than the SVM, and with $z$ shuffled it makes more. So $z$
# can improve an SVM, when it says how hard each row is. We built this $z$ to say just that. But the nearer mean does as well with
# no $z$: what $z$ has mended is the SVM's own waste of these twenty rows.
#
# ## The dual, and the intercept
#
# Give the two constraints multipliers $\alpha_i \ge 0$ and $\beta_i \ge 0$. Setting the Lagrangian's derivatives
# to zero gives $w = \sum_i \alpha_i y_i x_i$ and $\gamma w^* = \sum_i \delta_i z_i$, where
# $\delta_i = \alpha_i + \beta_i - C$. Only dot products remain, so $x$ and $z$ may each have a kernel, $K$ and
# $K^*$:
#
# $$
# \max_{\alpha, \beta \ge 0}\; \sum_i \alpha_i - \tfrac12 \sum_{ij} \alpha_i \alpha_j y_i y_j K_{ij}
#   - \frac{1}{2\gamma} \sum_{ij} \delta_i \delta_j K^*_{ij}
# $$
#
# subject to $\sum_i \alpha_i y_i = 0$ and $\sum_i \delta_i = 0$. An ordinary SVM has $\delta_i = 0$ for every
# row, so that $\alpha_i \le C$. Here a row may exceed $C$, at a price.
#
# The intercept is easy to get wrong. In an SVM, a support vector with $\alpha_i < C$ lies on the margin, and that
# gives $b$. In SVM+ a row with $\alpha_i > 0$ lies at $y_i f(x_i) = 1 - \xi(z_i)$, so $b$ depends on the
# correcting function. We check that, and check the default solver against the reference.

# %%
support = model.alpha_[0] > 1e-6
margins = y * model.decision_function(x)
gap = abs(margins + slacks - 1)[support].max()
print(f"y f(x) + ξ(z) − 1 at support vectors: {gap:.0e}")

slow = SVMPlus(1, 1, "linear", "rbf", solver="reference").fit(x, y, privileged=z)
for solved in (model, slow):
    numbers = np.hstack([solved.coef_[0], solved.intercept_, solved.objective_])
    print(
        f"{solved.solver:10} w, b, objective:", *(f"{value:.5f}" for value in numbers)
    )

# %% [markdown]
# [Speed](../book/benchmarks.md) describes the fast solver.
#
# ## Two limits, in which z drops out
#
# **As $\gamma \to \infty$**, the correcting function must be constant. Every row gets the same slack $\xi$, and
# the constraints read $y_i f(x_i) \ge 1 - \xi$. If the classes can be separated, that is the **hard-margin** SVM,
# with $f$ scaled by $1 - \xi$.
#
# **As $\gamma \to 0$**, with a Gaussian kernel on distinct $z_i$, the correcting function can take any value at
# each row. The slacks are free again, and that is the ordinary **soft-margin** SVM.
#
# So $\gamma$ moves SVM+ from one SVM to the other, *whatever $z$ is*. If the soft margin is the better of the two,
# SVM+ can beat the hard margin with no help from $z$. Keep that in mind for the experiment.
#
# ## The learning curves
#
# Momeni and Tatwawadi (section II-A) split the columns of three tables into $x$ and $z$.
#
# | Set | Rows | $x$ | $z$ | $y$ |
# | --- | --- | --- | --- | --- |
# | Ionosphere, radar returns | 351 | columns 3 to 9 | columns 10 to 15 | good or bad |
# | Ring, a simulated benchmark of two Gaussians | 7,400 | the first 10 columns | the last 10 | the class |
# | Wine | 178 | cultivar, alcohol, malic acid, ash | the next 5 columns | proline at or above its median |
#
# The scripts use Gaussian kernels, and choose $C$ and $\gamma$ from $\{10, 1, 0.1, 0.01\}$ by five-fold
# validation. They tune a $C$ for the SVM too, but its solver sets no upper bound on $\alpha$, so that $C$ has no
# effect. That looks unintended, since the text specifies a soft margin, but it makes the released baseline a hard-margin SVM. We run that, and beside it a soft-margin SVM with 16 values
# of $C$ from 100 to 0.01, as many settings as SVM+ may try.


# %% tags=["hide-input"] mystnb={"figure": {"caption": "Momeni and Tatwawadi's Figures 1 to 3, with the released Gaussian kernels and our controls. Means of 20 random training sets, tested on all other rows, with 95% intervals."}, "image": {"alt": "Three panels of test error against training rows. The hard-margin SVM stays above the others as rows are added. SVM+ and its shuffled twin run together. The soft-margin SVM is with them on Ring, and below them on Ionosphere and Wine."}}
def draw_curves(kernel, arms):
    figure, axes = plt.subplots(1, 3, figsize=(7.5, 3.6))
    for ax, task in zip(axes, TASKS, strict=True):
        task_errors = errors.where(task=task, kernel=kernel)
        for arm in arms:
            means = {
                n: task_errors.mean(arm, n=n) for n in task_errors.table["n"].unique()
            }
            plots.curve(ax, arm, means, marker=None)
        ax.set(title=NAMES[task], xlabel="training rows n")
    axes[0].set_ylabel("test error")
    plots.legend(figure, columns=3)


draw_curves("rbf", ["hard_margin", "svm", "svm_plus", "plus_shuffled", "plus_random"])


# %% tags=["remove-input"]
def leads(kernel, controls):
    return table(
        {
            "Lead of SVM+ over": plots.ARMS[arm].label,
            **{
                NAMES[
                    task
                ]: f"{areas.gain(arm, 'svm_plus', task=task, kernel=kernel):+.3f}"
                for task in TASKS
            },
        }
        for arm in controls
    )


controls = ["svm_released_grid", "svm", "plus_shuffled", "plus_random"]
ring_end = errors.where(task="ring", kernel="rbf", n=150)
Markdown(f"""
The report gives its results as plots, which our copy lacks, so we compare with the claims in its text. Here is how much lower the error of SVM+ is, averaged
over each curve. The intervals cover the draw of training sets from these tables, not other tables.

{leads("rbf", ["hard_margin", *controls])}

The first row agrees with the report: the curve of SVM+ lies lower. The other rows say where it comes from. A soft margin ties with
SVM+ on Ring and beats it on the other two sets, and SVM+ does no worse when its $z$ is shuffled or replaced by noise.
Serra-Toro et al. (2014) tried random features as $z$ before us. As Provodin et al. report it, they got the results of an
ordinary SVM.

The end of Ring's curve is kinder to SVM+. At 150 rows it leads the soft margin by
{ring_end.gain("svm", "svm_plus"):+.3f}, and its shuffled twin by {ring_end.gain("plus_shuffled", "svm_plus"):+.3f}.
That is one of {len(results.groupby(["task", "n"]))} points on these curves, and among so many, one interval may exclude 0 by chance. Both controls keep most of the lead over the released SVM.
""")

# %% [markdown]
# ## The text's linear kernels
#
# The report's text says that the kernels are linear. We run that too, on standardised columns. No line separates
# these classes once there are enough rows, so there is no hard-margin arm.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "The same experiment with linear kernels on x and z."}, "image": {"alt": "Three panels of test error against training rows. The soft-margin SVM improves. SVM+ and its placebos improve for the first few sizes, and then rise to the error of guessing, which they reach by about 70 rows."}}
draw_curves("linear", ["svm", "svm_plus", "plus_shuffled", "plus_random"])

# %% tags=["remove-input"]
linear = results.query("kernel == 'linear' and arm == 'svm_plus'")
largest = linear[linear["n"] == linear.groupby("task")["n"].transform("max")]
collapsed = largest.groupby("task")["collapsed"].mean()
Markdown(f"""
{leads("linear", ["svm", "plus_shuffled"])}

Here SVM+ gets *worse* with more rows. A linear correcting function cannot excuse a few scattered rows without
excusing their neighbours too. Once the classes overlap enough, the cheapest solution is to give up: $w = 0$,
and a slack of 1 for everyone. At the largest sizes, that is the tuned model in {collapsed["ionosphere"]:.0%} of the runs
on Ionosphere, {collapsed["ring"]:.0%} on Ring and {collapsed["wine"]:.0%} on Wine. `SVMPlus` warns when it happens, and
predicts the larger class. On Wine, where the real $z$ leads shuffled $z$, it puts the collapse off.
""")

# %% [markdown]
# ## How much do C and γ matter?
#
# The authors found SVM+ sensitive to its settings. We go back to Gaussian kernels, and try every pair of a wider
# grid, with no tuning.

# %%
grid = Scores(chapter.load("svm-plus-grid"), "error")

# %% tags=["hide-input"] mystnb={"figure": {"caption": "Test error of SVM+ at each set's largest size, with the true z and with z shuffled. Means of 20 training sets, with 95% intervals. The grey strip is the report's range of γ."}, "image": {"alt": "Six panels of error against gamma, one curve for each C. At large gamma all curves meet the hard-margin SVM's error. At small gamma they spread out by C, and the best reach the soft-margin SVM's. The shuffled row looks like the true one."}}
costs, gammas = [0.1, 1, 10, 100], sorted(grid.table["gamma"].dropna().unique())
figure, axes = plt.subplots(2, 3, sharex=True, sharey="col", figsize=(7.5, 5.4))
for row, arm in zip(axes, ["svm_plus", "plus_shuffled"], strict=True):
    for ax, task in zip(row, TASKS, strict=True):
        task_grid = grid.where(task=task)
        ax.axvspan(0.01, 10, color="0.93", zorder=0)
        for C, colour in zip(costs, plots.shades(4), strict=True):
            means = {gamma: task_grid.mean(arm, C=C, gamma=gamma) for gamma in gammas}
            plots.curve(ax, "svm_plus", means, color=colour, label=f"C = {C}", ms=2.5)
        plots.level(ax, "hard_margin", task_grid.mean("hard_margin"))
        plots.level(ax, "svm", task_grid.mean("svm", C=1))
        ax.set(xscale="log", xticks=[1e-6, 1e-2, 1e2])
    row[0].set_ylabel(f"test error of {plots.ARMS[arm].label}")
for top, bottom, task in zip(*axes, TASKS, strict=True):
    top.set_title(NAMES[task])
    bottom.set_xlabel("γ")
plots.legend(figure, columns=3)

# %% tags=["remove-input"]
means = grid.table.groupby(["arm", "task", "C", "gamma"])["error"].mean()
released = means["svm_plus"].loc[:, 0.01:10, 0.01:10].groupby("task")
spans = [
    f"{low:.3f} to {released.max()[task]:.3f} on {NAMES[task]}"
    for task, low in released.min().items()
]
loose = grid.table.query("unconverged > 0")
Markdown(f"""
The black line is the soft margin at $C = 1$. Both limits show: on the right every curve ends at the hard margin, and on
the left $C = 1$ comes down to the soft one, or near it. Within the report's own grid, the error ranges from
{", from ".join(spans)}. Shuffling $z$ leaves much the same picture, so the settings matter more than it does.

In {len(loose)} of this grid's {len(means) * 20:,} fits, all at $\\gamma = 10^{{-6}}$, rounding kept the solver from proving its
objective to five digits. Among all the fits behind the learning curves, there was {results["unconverged"].sum():.0f} such.
""")

# %% [markdown]
# ## The digits that began the field
#
# Momeni and Tatwawadi's $z$ is just more columns of a table. Vapnik and Vashist (2009) had something richer in mind: a teacher's comments.
# They took handwritten fives and eights from MNIST, and shrank them to 10×10 pixels to make the task hard. Each of 100 training digits got a
# description in poetic language, which was then coded as 21 scores. That is $z$. The data also holds a second kind of description, with 31 scores.
#
# We have their data, but not the part of their paper that reports on it, so the protocol is ours. We draw 40 to 90 of the 100 digits, half of each class.
# Kernels are Gaussian. Each arm takes the setting with the fewest errors on the 4,002 validation digits, and is scored on the 1,866 test digits.
#
# The SVM chooses among 12 settings of $C$ and the kernel's width. SVM+ has those too, and also $\gamma$ and the width for $z$, which makes 96. More choices
# are an advantage in themselves, so we add an SVM with a finer grid of 96.

# %%
digits = chapter.load("svm-plus-digits")

# %% tags=["hide-input"] mystnb={"figure": {"caption": "Fives against eights. Left: test error. Right: the lead over the SVM with 12 settings, averaged over the sizes. Means of 20 draws from the same 100 digits, with 95% intervals."}, "image": {"alt": "Left: the errors of the SVM, SVM+ and SVM+ with shuffled descriptions fall together from 0.15 to 0.08. Right: SVM+ leads the SVM by about 0.0046, and the four other arms, three of which have no true description, by about 0.003."}}
by_size, digit_areas = Scores(digits, "error"), over_sizes(digits)
figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.5), width_ratios=[1.2, 1])
for arm in ["svm", "plus_shuffled", "svm_plus"]:
    plots.curve(left, arm, {n: by_size.mean(arm, n=n) for n in digits["n"].unique()})
left.set(xlabel="training rows n", ylabel="test error")
rivals = ["svm_plus", "plus_ying_yang", "plus_shuffled", "plus_random", "svm_fine"]
digit_leads = {arm: digit_areas.gain("svm", arm) for arm in rivals}
plots.forests([right], {"": digit_leads}, "lead over the SVM")
plots.legend(figure)

# %% tags=["remove-input"]
beyond = {arm: digit_areas.gain(arm, "svm_plus") for arm in rivals[2:]}
Markdown(f"""
SVM+ with the poetic descriptions does beat the SVM, by {digit_leads["svm_plus"]:.4f}. But it leads by {digit_leads["plus_shuffled"].mean:.4f} when each digit is given another's
description, and the SVM with the finer grid leads by {digit_leads["svm_fine"].mean:.4f}. So most of the lead comes from having more models to choose among.

What is left for the poetry is {beyond["plus_shuffled"]:+.4f} over shuffled descriptions, {beyond["plus_random"]:+.4f} over random ones, and
{beyond["svm_fine"]:+.4f} over the finer grid. That may be real. It is about {1866 * beyond["plus_shuffled"].mean:.0f} of the 1,866 test digits, and the intervals cover
only the draw from these 100 training digits. With other grids or another scaling, the authors may well have seen a larger lead. So our verdict on their claim stays open.
The second kind of description gives a lead of {digit_leads["plus_ying_yang"].mean:.4f}.
""")

# %% [markdown]
# ## Text, code and this run
#
# | | The report's text | The released scripts | This run |
# | --- | --- | --- | --- |
# | Kernels | linear | Gaussian, $\exp(-d^2 / \text{mean } d^2)$, on unscaled columns | both |
# | The SVM | soft margin, with $C$ tuned | no bound on $\alpha$: a hard margin | both; the hard margin as $C = 10^8$ |
# | Wine's label | age | the last column of the table, which is proline | proline |
# | Training rows | | Ring and Wine reorder one fixed pool | a fresh draw for each size and seed |
# | Test rows | 201, 7,250 and 108 | Ionosphere's start at row 151, so the two largest training sets overlap them | all rows that are not trained on |
# | Validation | | five folds in order; the width for the held-out rows is computed anew | the same folds, redrawn if one would leave a single class; one width for each fit |
# | Repetitions | | 10 on Ionosphere, 20 on the others | 20 |
#
# ## Verdicts

# %% tags=["remove-input"]
chapter.verdicts()

# %% [markdown]
# ## What to take away
#
# - With a Gaussian kernel on $z$, SVM+ has both the hard-margin and the soft-margin SVM as limits, so beating the worse of the two says nothing about
#   $z$. Compare with a soft margin that is tuned as finely, and with shuffled $z$.
# - Our one clear gain over the SVM came from a generated $z$ that said how *hard* a row is, and a simpler model of $x$ matched it.
# - With linear kernels and overlapping classes, look for $w = 0$ before you trust a prediction.
#
# **Try it.** In the sensor example, set `gamma=1e-6`, and compare `coef_` with that of `SVC(C=1, kernel="linear")`.
# Then shuffle $z$. What changes?

# %% tags=["remove-cell"]
# What the text says in words.
assert abs(margins + slacks - 1)[support].max() < 1e-4
assert np.allclose(model.intercept_, slow.intercept_, atol=1e-4)
assert set(loose["gamma"]) <= {1e-6}
assert 0.015 < np.mean(wrong["SVM"]) - np.mean(wrong["SVM+"]) < 0.025
assert np.mean(wrong["SVM+, shuffled z"]) > np.mean(wrong["SVM"])
assert abs(np.mean(wrong["nearer mean"]) - np.mean(wrong["SVM+"])) < 0.003
assert 0.004 < digit_leads["svm_plus"].mean < 0.006
assert all(
    0 < lead.mean < digit_leads["svm_plus"].mean / 2 for lead in beyond.values()
)
for task in TASKS:
    gaussian = areas.where(task=task, kernel="rbf")
    assert gaussian.gain("hard_margin", "svm_plus").low > 0
    assert gaussian.gain("svm", "svm_plus").high < (0.01 if task == "ring" else 0)
    assert all(gaussian.gain(arm, "svm_plus").low < 0 for arm in controls[2:])
assert collapsed.min() > 0.9
on_wine = results.query("task == 'wine' and kernel == 'linear'").groupby("arm")
gave_up = on_wine["collapsed"].mean()
assert gave_up["svm_plus"] < gave_up["plus_shuffled"]
