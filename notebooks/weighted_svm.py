# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Weighted SVMs
#
# **Can one cost for each row do what SVM+ does?** In principle, yes: the right costs replicate SVM+, and can find rules that are beyond
# it. On generated outliers, a teacher learns such costs from $z$. On the report's five tasks we found none that needed $z$. Flags for easy and hard rows gain
# nothing that we can measure. A teacher's margins help on one task, where a teacher on $x$ does about as well.

# %% tags=["parameters"]
mode = "check"
device = "auto"

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import Markdown
from sklearn.svm import SVC

from lupi import MarginTransferSVM, SVMPlus
from lupi.evaluation.evidence import typeset
from lupi.replication.book import plots
from lupi.replication.book.chapter import Chapter
from lupi.replication.book.text import table
from lupi.replication.claims.svm_plus import TASKS, over_sizes
from lupi.replication.claims.weighted_svm import FAR_OUTLIERS, FLAG_TASKS, few_rows
from lupi.replication.data.svm_tables import NAMES
from lupi.replication.runs.scores import Scores

plots.use_style()
chapter = Chapter("weighted_svm", mode, device)
equivalence = chapter.load("svm-equivalence")
results = chapter.load("weighted-svm")
errors, areas = Scores(results, "error"), over_sizes(results)
learnt_runs = chapter.load("learnt-weights")
learnt = over_sizes(learnt_runs)

# %% [markdown]
# ## SVM+ is a weighted SVM
#
# A **weighted SVM** gives each row a cost $c_i$ of its own:
#
# $$
# \min\; \tfrac12 \lVert w \rVert^2 + \sum_i c_i\, \xi_i
# \quad \text{subject to} \quad y_i f(x_i) \ge 1 - \xi_i, \quad \xi_i \ge 0 .
# $$
#
# Lapin, Hein and Schiele (2014) showed that this can always replicate SVM+. To see why, give the two constraints
# multipliers $\alpha_i \ge 0$ and $\beta_i \ge 0$. A feasible point is optimal exactly when
#
# $$
# w = \sum_i \alpha_i y_i x_i, \qquad \sum_i \alpha_i y_i = 0, \qquad \alpha_i + \beta_i = c_i ,
# $$
#
# and each multiplier is 0 unless its constraint is tight. A solution of [SVM+](svm_plus.ipynb), with
# $\xi_i = \xi(z_i)$, meets all of these conditions but the third. So they *define* $c_i = \alpha_i + \beta_i$, and
# it meets that one too.
#
# Let us try it on the last chapter's generated sensor, whose $z$ says how far an error pushed each row toward the
# wrong class. The second model never sees $z$, only the costs.

# %%


def sensor(n, rng):
    y = rng.choice([-1.0, 1.0], n)
    error = rng.normal(size=(n, 2))
    return 0.7 * y[:, None] + error, -y[:, None] * error, y


x, z, y = sensor(60, np.random.default_rng(0))
plus = SVMPlus(C=1, gamma=1, kernel="linear").fit(x, y, privileged=z)
costs = plus.alpha_[0] + plus.beta_[0]
weighted = SVC(C=1, kernel="linear", tol=1e-8).fit(x, y, sample_weight=costs)
ordinary = SVC(C=1, kernel="linear", tol=1e-8).fit(x, y)

for name, model in {"SVM+": plus, "weighted SVM": weighted, "SVM": ordinary}.items():
    print(f"{name:13} w = {model.coef_[0].round(4)}, b = {model.intercept_[0]:.4f}")

# %% tags=["remove-input"]
true = equivalence.query("arm == 'multipliers'")
mixed = equivalence.query("arm == 'multipliers_shuffled'")
other_b = (true["b_difference"] > 1e-3).mean()
Markdown(f"""
The first two share their $w$. We repeated this on {len(true)} problems of 70 rows, from the last chapter's three tables,
with both kernels and every $C$ and $\\gamma$ of the report's grid. On the test rows, $w \\cdot x$ never differed by more than
{true["w_difference"].max():.0e}. With the same costs shuffled, the largest difference in a problem was typically
{mixed["w_difference"].median():.1f}, so the check can fail.

The intercept needs care. The weighted SVM's objective is often flat in $b$, and scikit-learn then picks one of
many optima: in {other_b:.0%} of our problems, not that of SVM+. So we put the $w$ and $b$ of SVM+ into that objective. They
attain its minimum, to {true["excess"].abs().max():.0e} of its value.
""")

# %% [markdown]
# This is no short cut, since we had to solve SVM+ to find the costs. But it says that, the intercept aside, all
# that SVM+ takes from $z$ is one number for each row.
#
# ## Weights that no SVM+ can match
#
# Lapin et al. also show that the converse fails. We have not seen their counterexample, so here is an argument of our own. SVM+ can
# always set $w = 0$ and every slack to 1, at a price of $Cn$. Its optimum costs no more than that, so its slacks have a mean of at most 1. A row's
# **margin** $y_i f(x_i)$ is at least 1 minus its slack. Hence, whatever $z$, $C$ and $\gamma$ are,
#
# $$
# \frac1n \sum_i y_i f(x_i) \ge 0 .
# $$
#
# SVM+ can forgive a row, but cannot write it off. A weighted SVM can, as three rows show:

# %%
line, labels = np.array([[0.0], [1.0], [4.0]]), np.array([1, -1, 1])
written_off = SVC(kernel="linear").fit(line, labels, sample_weight=[10, 10, 0.5])
margins = labels * written_off.decision_function(line)
print(f"margins {margins.round(2)}, with a mean of {margins.mean():.2f}")

# %% [markdown]
# Would anyone want such a rule, and could its costs be learnt from $z$? We built a problem for the purpose. Two classes lie around $(1, 1)$ and
# $(-1, -1)$. One row in ten has the wrong label, and lies 1, 5 or 20 times as far out. The privileged feature is a second opinion: the true class, plus noise.
#
# A logistic regression on $z$ is the teacher. A row's cost is proportional to the probability that the teacher gives its label, or to the fourth power of that, as
# validation prefers. The SVM+ of this book has to read a slack off $z$ alone, so we also run it on $y \cdot z$, which says whether the two opinions agree. (Vapnik and Izmailov's later form, which we do not run, uses the label itself.)
# The kernel on $x$ is linear. That on $z$ is Gaussian,
# which we chose after a first run in which a linear one left SVM+ at chance.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "Test error on generated rows with mislabelled outliers, averaged over 20, 40 and 70 training rows. The test rows have outliers too, so a linear rule cannot get much below 0.17. Means of 20 seeds, with 95% intervals."}, "image": {"alt": "Three dot plots, for outliers ever farther out. With near outliers, both forms of SVM+ have a higher error than the rest. With far ones, weights from z keep a much lower error than the SVM, SVM+ and the placebos. An SVM with a Gaussian kernel on x is lower still."}}
arms = ["svm", "svm_plus", "plus_agreement", "weights", "weights_shuffled"]
arms += ["weights_self", "svm_gaussian"]
outliers = {
    f"Distance {distance}": {
        arm: learnt.mean(arm, task=f"outliers-{distance}") for arm in arms
    }
    for distance in (1, 5, 20)
}
figure, axes = plt.subplots(1, 3, sharey=True, sharex=True, figsize=(7.5, 3.2))
plots.forests(axes, outliers, "test error")
plt.show()

# %% tags=["remove-input"]
far = {arm: error.mean for arm, error in outliers["Distance 20"].items()}
far_margins = learnt_runs[learnt_runs["task"] == FAR_OUTLIERS].groupby("arm")[
    "mean_margin"
]
near_collapsed = (
    learnt_runs.query("task == 'outliers-1'").groupby("arm")["collapsed"].mean()
)
Markdown(f"""
With the farthest outliers, the learnt costs reach an error of {far["weights"]:.2f}, where SVM+ has {min(far["svm_plus"], far["plus_agreement"]):.2f} at best. Their mean margin is
{typeset(far_margins.mean()["weights"], ".2f")}, which no SVM+ allows. Neither shuffled $z$ nor a teacher on $x$ finds such costs, so here $z$ has helped a linear SVM.

The limit on the margin is not all that holds SVM+ back here. It trails the plain SVM with the nearest outliers too, where its fit collapses to
a constant in {near_collapsed["svm_plus"]:.0%} of the runs, or {near_collapsed["plus_agreement"]:.0%} with $y \\cdot z$. This problem was built for weights, and its errors are no ranking of the two methods in general.

Nor were weights the only way out. Far outliers can be recognised from $x$, and an SVM with a Gaussian kernel and no $z$ reaches {far["svm_gaussian"]:.2f}.
The rest of the chapter looks for useful costs in the report's own tasks.
""")

# %% [markdown]
# ## Should a hard row cost more, or less?
#
# **Margin transfer** (Sharmanska et al., 2014) says less. In the report's version, a teacher $g$ is fitted to $z$,
# and each row costs $C$ times its margin under the teacher, $y_i\, g(z_i)$, or times a small floor if that is
# larger. If even the teacher gets a row wrong, the student should not try hard.
#
# SVM+ says more, as Lapin et al. show. Recall that $\gamma w^* = \sum_i (c_i - C)\, z_i$ and $\sum_i (c_i - C) = 0$. Together these give
#
# $$
# \sum_i (c_i - C)\, \xi(z_i) = \gamma \lVert w^* \rVert^2 \ge 0 :
# $$
#
# on the whole, the rows with more slack have the higher costs. Margin transfer needs a $z$ that tells the classes
# apart, so to compare the two we give its teacher a second sensor, with half of the first one's error.

# %%
better = 0.7 * y[:, None] - 0.5 * y[:, None] * z
transfer = MarginTransferSVM(teacher=SVC(kernel="linear"), kernel="linear")
transfer.fit(x, y, privileged=better)
print(f"weights from {transfer.weights_.min():.1f} to {transfer.weights_.max():.1f}")

# %% tags=["hide-input"] mystnb={"figure": {"caption": "The cost that each method gives to the same 60 generated rows. The ordinary SVM gives every row a cost of 1, the dotted line."}, "image": {"alt": "Two scatter plots of cost against how far a row was pushed toward the wrong class. For SVM+, most costs are zero and a few are large. For margin transfer, the cost falls in a straight line to its floor."}}
push = z.sum(axis=1) / 2**0.5
figure, axes = plt.subplots(1, 2, sharex=True)
for ax, arm, row_costs in zip(
    axes, ["svm_plus", "margin"], [costs, transfer.weights_[0]], strict=True
):
    ax.scatter(push, row_costs, s=16, c=plots.ARMS[arm].colour, lw=0)
    ax.axhline(1, color="0.3", linestyle=":")
    ax.set(title=plots.ARMS[arm].label, xlabel="push toward the wrong class")
    ax.set_ylabel("cost $c_i$")
plt.show()

# %% [markdown]
# The two have little in common. Margin transfer lowers the cost steadily as a row gets harder. In this fit, SVM+ gives most rows no
# cost at all, and puts the whole budget on a few: those on the shifted margin, and easy ones whose slack is held at 0.
# The inequality above is true of their sum, and is hard to see in single rows. The costs of SVM+ are thus no
# simple score of difficulty, which someone could have written down in advance.
#
# ## Two costs, for easy rows and hard ones
#
# In Momeni and Tatwawadi's section II-B, the label thresholds a measurement, and
# $z$ is a flag that says whether the measurement is near the threshold. Easy rows get one cost and hard rows
# another. The function that tunes the two is not in their release, so we choose them as their plain SVM chooses its $C$: by five-fold validation, from
# $\{100, 10, 1, 0.1, 0.01\}$. That leaves the direction to the data. The kernel is linear.
#
# | Set | Rows | $x$ | $y$ | A row is hard if |
# | --- | --- | --- | --- | --- |
# | Abalone | 4,177 | 7 sizes and weights | more than 9 rings | it has exactly 9 |
# | Wine, 7 columns | 178 | cultivar and 6 measurements | proline at or above its median | proline is within 0.25 standard deviations of the median |
#
# Two costs make 25 settings, against the plain SVM's 5. So besides shuffled flags, we add an SVM with 25 values of
# $C$. We also run SVM+ with the flag as its $z$.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "Momeni and Tatwawadi's Figures 4 and 5, with SVM+ and shuffled flags. Means of 20 random training sets, tested on all other rows, with 95% intervals."}, "image": {"alt": "Two panels of test error against training rows. The SVM and the SVMs with true and shuffled flags fall together. SVM+ starts with them, and then rises to an error of one half."}}
figure, axes = plt.subplots(1, 2, figsize=(7.5, 3.6))
for ax, task in zip(axes, FLAG_TASKS, strict=True):
    task_errors = errors.where(task=task)
    for arm in ["svm", "flags", "flags_shuffled", "svm_plus"]:
        means = {
            n: task_errors.mean(arm, n=n) for n in task_errors.table["n"].unique()
        }
        plots.curve(ax, arm, means, marker=None)
    ax.set(title=NAMES[task], xlabel="training rows n")
axes[0].set_ylabel("test error")
plots.legend(figure)

# %% tags=["remove-input"]
few = few_rows(results)
collapsed = results.query("arm == 'svm_plus'").groupby("task")["collapsed"].mean()
most = max(few.gain("svm", "flags", task=task).high for task in FLAG_TASKS)
leads = table(
    {
        "Lead of costs by flag over": plots.ARMS[arm].label,
        **{
            f"{NAMES[task]}, {sizes}": f"{scores.gain(arm, 'flags', task=task):+.3f}"
            for task in FLAG_TASKS
            for sizes, scores in {"few rows": few, "all sizes": areas}.items()
        },
    }
    for arm in ["svm", "svm_fine", "flags_shuffled", "svm_plus"]
)
Markdown(f"""
A lead is how much lower the error is, averaged over the smaller half of the sizes ("few rows") or over all.

{leads}

The report finds that knowing the difficulty helps in many cases, though not much at the larger sizes. We see no lead
at either end, and our intervals leave room for {most:.3f} at most. That does not refute the report. Our copy lacks its
plots, and we had to assume the grid of costs.

SVM+ does badly, for a reason that has nothing to do with tuning. A flag has two values, so all easy rows share *one*
slack. As soon as no line separates the easy rows, that slack must be 1 or more, which $w = 0$ already achieves. So unless a line saves more
on the hard rows than it costs on the easy ones, the fit collapses to a constant.
The tuned model ends there in {collapsed["abalone"]:.0%} of the runs on Abalone, and {collapsed["wine-flags"]:.0%} on the seven columns of Wine.

On Abalone, every hard row has 9 rings, and so belongs to the negative class. A lower cost for hard rows is there also a
lower cost for that class.
""")

# %% [markdown]
# ## Margin transfer
#
# The report defines margin transfer in section I-C, and does not run it. We do, on all five of its tasks. The teacher
# is an SVM with $C = 1$, and the floor is 0.1. On the first three tasks, $z$ and the Gaussian kernels are those of
# the last chapter. On the last two the kernels are linear, and $z$ is the very measurement that $y$ thresholds, so
# the teacher is nearly perfect.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "How much lower the test error of margin transfer is than that of an SVM with the same five values of C, averaged over each task's sizes. Paired 95% intervals from 20 seeds."}, "image": {"alt": "Leads over the SVM on five tasks. Margin transfer is at zero or just below on four, and clearly ahead on Wine. With shuffled z it is behind on all five, and far behind on the last three."}}
figure, ax = plt.subplots(figsize=(7.5, 3.3))
for offset, arm, fill in [
    (-0.12, "margin", "full"),
    (0.12, "margin_shuffled", "none"),
]:
    gains = [areas.gain("svm", arm, task=task) for task in NAMES]
    ax.errorbar(
        [gain.mean for gain in gains],
        np.arange(len(gains)) + offset,
        xerr=[gain.high - gain.mean for gain in gains],
        fmt="o",
        ms=6,
        fillstyle=fill,
        color=plots.ARMS[arm].colour,
        label=plots.ARMS[arm].label,
    )
ax.axvline(0, color="0.3")
ax.set_yticks(range(len(NAMES)), NAMES.values())
ax.set(ylim=(len(NAMES) - 0.5, -0.5), xlabel="lead over the SVM")
plots.legend(figure)

# %% tags=["remove-input"]
over_svm = {task: areas.gain("svm", "margin", task=task) for task in NAMES}
over_placebo = {
    task: areas.gain("margin_shuffled", "margin", task=task) for task in NAMES
}
on_wine = {
    arm: learnt.gain("svm", arm, task="wine")
    for arm in ["margin", "margin_self", "weights", "weights_self"]
}
Markdown(f"""
On Wine, margin transfer leads the SVM by {over_svm["wine"]:.3f}, and shuffled $z$ does not. Elsewhere the lead is nil or slightly negative, even with the two nearly perfect teachers.

Does Wine's lead need $z$? We ran it again at 20, 40 and 70 rows, beside a teacher on $x$. The teacher on $z$ gains {on_wine["margin"]:.3f}, and the one on $x$ gains
{on_wine["margin_self"]:.3f}. The probabilities that we used for the outliers tell the same story. Of the first three tasks they help on Wine alone, by {on_wine["weights"].mean:.3f} from $z$ and by
{on_wine["weights_self"].mean:.3f} from $x$.

Now look at Abalone. Margin transfer beats its placebo there by {over_placebo["abalone"]:.3f}, and a study with no other
control would call that a triumph. But the placebo *harms*: a teacher with nothing to go on favours the larger class, and
gives the rows of the other class almost no weight. The true $z$ merely does no harm.
""")

# %% [markdown]
# ## Text, code and this run
#
# | | The report's text | The released scripts | This run |
# | --- | --- | --- | --- |
# | Compared with | SVM+, by the section's title | a plain SVM | both |
# | Choice of the two costs | | the function that tunes them is not in the release | all 25 pairs of the plain SVM's grid, which is our assumption |
# | Abalone's training rows | | drawn from all 4,177 rows, so about 4% of the test rows are trained on at $n = 150$ | never tested on |
# | Wine's training rows | | one fixed pool of 60, reordered | a fresh draw for each size and seed |
# | Repetitions | | 10 | 20 |
# | Margin transfer | weights are margins, with a floor; a row with a negative margin gets none, which implies a floor of 0 | not run | a floor of 0.1, not tuned |
#
# ## Verdicts
#
# Our rule for Lapin et al.'s counterexample first asked for a lower test error too, than that of SVM+ and of the placebos. After seeing the results we dropped that part,
# because their claim is about which rules can be found. The record meets both versions.

# %% tags=["remove-input"]
chapter.verdicts()

# %% [markdown]
# ## What to take away
#
# - Whatever SVM+ learns from $z$, one cost for each row could have told an ordinary SVM. But those costs come from
#   solving SVM+, and do not look like a score of difficulty.
# - Costs can write a row off, which SVM+ cannot. That helped a linear SVM against far outliers that $z$ exposed.
# - In the original SVM+, rows with the same $z$ get the same slack. If $z$ has few values, and the model cannot separate the rows that share one, the fit can collapse.
# - A method must beat its placebo, the plain model *and* a teacher on $x$. Any one comparison can mislead.
#
# **Try it.** Fit `SVC(kernel="linear")` to the sensor's rows with `transfer.weights_[0]` as `sample_weight`, and then with
# those weights shuffled. Score both on `sensor(5000, ...)`. How many training sets do you need before you would
# trust the difference?

# %% tags=["remove-cell"]
# What the text says in words.
assert np.allclose(plus.coef_, weighted.coef_, atol=1e-3)
assert not np.allclose(plus.coef_, ordinary.coef_, atol=0.1)
assert (costs - 1) @ plus.correcting_function(z) > 0
assert (costs < 1e-3).mean() > 0.5 and np.corrcoef(push, transfer.weights_[0])[
    0, 1
] < -0.9
assert np.allclose(margins, [1, 1, -7], atol=0.02)
assert far_margins.min()[["svm", "svm_plus", "plus_agreement"]].min() > -1e-3
assert all(
    learnt.gain(rival, "weights", task=FAR_OUTLIERS).low > 0.01
    for rival in ("svm_plus", "plus_agreement", "weights_shuffled", "weights_self")
)
for arm in ("svm_plus", "plus_agreement"):
    assert learnt.gain(arm, "svm", task="outliers-1").low > 0
assert sorted(far, key=far.get)[:2] == ["svm_gaussian", "weights"]
assert [t for t in TASKS if learnt.gain("svm", "weights", task=t).low > 0] == ["wine"]
for arm in ("margin", "weights"):
    assert learnt.gain(f"{arm}_self", arm, task="wine").low < 0
    assert on_wine[f"{arm}_self"].mean > 0.75 * on_wine[arm].mean
for scores in (few, areas):
    for task in FLAG_TASKS:
        lead = scores.gain("svm", "flags", task=task)
        assert lead.low < 0 < lead.high
        assert scores.gain("svm_plus", "flags", task=task).low > 0
assert [task for task, lead in over_svm.items() if lead.low > 0] == ["wine"]
assert all(-0.005 < over_svm[task].mean < 0.002 for task in set(NAMES) - {"wine"})
assert all(areas.gain("svm", "margin_shuffled", task=task).high < 0 for task in NAMES)
