# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Audit your own data
#
# **Does my privileged information help?** `lupi.audit` answers that for one table, with the controls of this book.
# We watch it on a case that transfers and on one that only seems to, and then measure how often it is wrong.

# %% tags=["parameters"]
mode = "check"
device = "auto"

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from scipy.stats import binomtest
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LinearRegression

import lupi
from lupi.methods.registry import METHODS
from lupi.replication.book import plots, text
from lupi.replication.book.chapter import Chapter

plots.use_style()
chapter = Chapter("own_data", mode, device)
results, intervals = chapter.load("audit-errors"), chapter.load("audit-coverage")

# %% [markdown]
# ## The test
#
# The audit splits the rows into five folds, several times over. On each fold it trains every method five ways: with your $z$,
# without it (the **twin**), and with three **placebos**: $z$ shuffled, a constant, and a copy of $x$. A method earns the verdict
# `transfer` only if it beats all four.
#
# "Beats" needs an interval, and the usual one would be too short. The folds share most of their training rows, and the
# repeats test the same rows again, so 25 folds are far from 25 experiments. We use Nadeau and Bengio's correction. With $k$ differences
# of mean $\bar d$ and variance $\hat\sigma^2$, the interval is
#
# $$
# \bar d \;\pm\; t_{k-1} \sqrt{\Big(\frac{1}{k} + \frac{n_{\text{test}}}{n_{\text{train}}}\Big) \hat\sigma^2} .
# $$
#
# The second term does not shrink with $k$: no number of repeats makes up for few rows. And since five methods are five chances
# to be lucky, $t_{k-1}$ is then taken for 99% in place of 95%.
#
# ## A case that transfers
#
# These are generated rows, as in [experiment 1](synthetic.ipynb): $z$ is the score before noise turns it into a label.

# %%
rng = np.random.default_rng(0)
X = rng.normal(size=(200, 50))
Z = X @ rng.normal(size=50)
y = Z + rng.normal(size=200) > 0

real = lupi.audit(X, y, privileged=Z)
real

# %% [markdown]
# The second answer is the test of transfer: look for a method whose blue interval clears zero, and whose placebos' marks lie well behind.
# Here that is SVM+. The first answer asks whether a model that keeps $z$ would do better, and the third whether a method beats the best
# ordinary model, and not just its twin. Both lean toward yes, but 200 rows cannot settle them. That is why the first never gates the second.
# `real.model` is the model to deploy, and needs only `X`.
#
# ## A case that only seems to
#
# Now $z$ is pure noise. The user's model is least squares with 50 columns and 100 rows, which overfits badly.

# %%
X = rng.normal(size=(100, 50))
y = X.sum(axis=1) / 50**0.5 + 1.5 * rng.normal(size=100)
noise = rng.normal(size=(100, 3))

seeming = lupi.audit(X, y, privileged=noise, model=LinearRegression())
seeming

# %% [markdown]
# Distillation from $z$ beats its twin by a wide margin. A comparison with and without $z$ would end there, with a success. But shuffled
# $z$ and constant $z$ gain as much. A teacher who knows nothing predicts about the mean of $y$, and blending that into the labels shrinks
# the student's coefficients. That is a penalty in disguise, and the linear model with a tuned penalty scores higher still.
#
# ## How often is it wrong?
#
# We ran the audit on tables whose answer we know: 34 of each kind, the fewest that give 200 with a useless $z$. In six kinds, $z$ is useless. Three are the 200 rows of experiment 1, with $z$
# replaced by noise, a constant or a copy of $x$. One is 200 rows of [the breast cancer table](when_it_helps.ipynb) with its $z$ shuffled, and
# one is all of its 569 rows, likewise, with only 100 labels. The sixth is the overfitted regression above, and is the only one that departs from the defaults, by passing its `model`.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "The audit's overall verdict, on equally many tables of each kind. Only in the last kind does z hold anything to transfer."}, "image": {"alt": "Seven stacked bars. The six kinds with useless z are almost wholly inconclusive, or a method effect for the overfitted regression. The bar for experiment 1 is mostly transfer."}}
CASES = {
    "noise": "z is noise",
    "shuffled": "z is shuffled",
    "constant": "z is constant",
    "copy-of-x": "z is a copy of x",
    "unlabelled": "z is shuffled, 469 unlabelled",
    "method-alone": "overfitted, z is noise",
    "clean-labels": "experiment 1, real z",
}
COLOURS = {
    "transfer": "#0072B2",
    "method_effect": "#E69F00",
    "no_gain": "#009E73",
    "harm": "#CC79A7",
    "inconclusive": "#CCCCCC",
}
tables = results.drop_duplicates(["case", "seed"])
counts = pd.crosstab(tables["case"], tables["overall"])
counts = counts.reindex(index=list(CASES), columns=list(COLOURS), fill_value=0)
figure, ax = plt.subplots(figsize=(7.5, 3.2))
counts.rename(CASES).plot.barh(
    ax=ax, stacked=True, color=COLOURS, width=0.7, legend=False
)
ax.set(xlabel="tables", ylabel="", ylim=(len(CASES) - 0.5, -0.5))
plots.legend(figure, columns=5)


# %% tags=["remove-input"]
def rate(cases):
    verdicts = counts.loc[cases].sum()
    found, total = verdicts["transfer"], verdicts.sum()
    low, high = binomtest(found, total).proportion_ci()
    return f"{found} of {total}, or {found / total:.1%} (95% interval {low:.1%} to {high:.1%})"


useless = list(CASES)[:-1]
finders = results.query("case == 'clean-labels' and verdict == 'transfer'")["arm"]
by_method = " and ".join(
    f"{METHODS[name].title} in {count}"
    for name, count in finders.value_counts().items()
)
overfitted = results.query("case == 'method-alone'")
fooled = overfitted.query("low > 0")["seed"].nunique()
Markdown(f"""
- **False alarms:** {rate(useless)}. A constant and a copy of $x$ are themselves placebos, so they cannot raise one. On the other
  four kinds it is {rate(["noise", "shuffled", "unlabelled", "method-alone"])}.
- **Real transfer found:** {rate(["clean-labels"])}. It is shown by {by_method}.
- **What the placebos are for:** on the overfitted regression, some method beats its twin in {fooled} of {overfitted["seed"].nunique()} tables.

A useless $z$ gets `no_gain` on {counts.loc[useless, "no_gain"].sum()} of these tables. That verdict needs *every* method's interval to end below the margin, which small tables seldom
allow. So `inconclusive` is a common answer, and it means what it says. Experiment 1 is also a strong effect: the gains of a point or two that
[we found on real data](when_it_helps.ipynb) took 40 draws and large test sets to see, and one table with 100 labels is unlikely to show them.
""")

# %% [markdown]
# ## Groups and time
#
# The interval above takes the rows to be independent. Rows from five hospitals are not: they hold five experiments, however often we
# split them. So the audit counts no split twice, and with $G$ groups it puts the smaller of $k$ and $G$ in the place of $k$.
#
# In time order, the folds test five consecutive blocks of the later half. If the relation between $x$ and $y$ drifts, neighbouring
# blocks err together, and their variance understates the error. So the audit treats all five as one test set, and takes the whole later half for
# $n_{\text{test}}$. That is a rule of thumb and not a theorem. We chose it among three widenings, after trying them on tables much like those below.
#
# To measure both, we generate regressions with 300 rows and five columns, whose slopes differ from group to group or move with time. $z$ is
# the signal without its noise. On each table, the audit's folds compare distillation with its twin, both by least squares. An interval **misses**
# if it does not hold the mean gain over all the tables of its kind.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "How often a 99% interval misses, with an exact 95% interval for that rate. The dashed line is the 1% that it promises. The plain interval is Nadeau and Bengio's without the two changes."}, "image": {"alt": "Miss rates for eleven kinds of table. The plain interval is well beyond 1% for three groups, uneven groups and every drift. The audit's is near or below 1%, except for a trend and for a drift that z does not follow."}}
DESIGNS = {
    "independent": "independent rows",
    "3-groups": "3 groups",
    "5-groups": "5 groups",
    "5-uneven-groups": "5 uneven groups",
    "8-groups": "8 groups",
    "20-groups": "20 groups",
    "steady": "time, no drift",
    "walk": "slopes wander",
    "break": "slopes jump once",
    "trend": "slopes trend",
    "walk-beyond-z": "slopes wander, z lacks two",
}
truth = intervals.groupby(["design", "arm"])["effect"].transform("mean")
missed = (intervals["effect"] - truth).abs() > intervals["half_99"]
by_design = missed.groupby([intervals["arm"], intervals["design"]])
misses, draws = by_design.sum(), by_design.size().iloc[0]
figure, ax = plt.subplots(figsize=(6.5, 4.2))
for arm, name, look, shift in [
    ("plain", "plain interval", {"color": "#777777", "fmt": "s"}, -0.15),
    ("audit", "the audit's", {"color": "#0072B2", "fmt": "o"}, 0.15),
]:
    missed_in = misses[arm][list(DESIGNS)].to_numpy()
    ends = np.transpose(
        [binomtest(count, draws).proportion_ci() for count in missed_in]
    )
    heights, errors = (
        np.arange(len(missed_in)) + shift,
        100 * np.abs(ends - missed_in / draws),
    )
    ax.errorbar(100 * missed_in / draws, heights, xerr=errors, label=name, **look)
ax.axvline(1, color="black", linestyle="--", linewidth=1)
ax.set_yticks(range(len(DESIGNS)), DESIGNS.values())
ax.set(xlabel="intervals that miss (%)", ylim=(len(DESIGNS) - 0.5, -0.5))
plots.legend(figure, columns=2)

# %% tags=["remove-input"]
missing = misses.unstack("arm") / draws
grouped = missing.filter(like="groups", axis=0).max()
drifting = missing.loc[["walk", "break", "trend"]]
hardest = missing.loc["walk-beyond-z"]
Markdown(f"""
Each kind has {draws:,} tables. With groups, the plain 99% interval misses up to {grouped["plain"]:.1%} of the time, and the audit's up to
{grouped["audit"]:.1%}. Under the first three drifts, the plain one misses {drifting["plain"].min():.1%} to {drifting["plain"].max():.1%} of the time, and the audit's
{drifting["audit"].min():.1%} to {drifting["audit"].max():.1%}.

In the last kind, $z$ lacks two of the five columns. What it is worth then depends on where their slopes have wandered, and one table shows only
one such history. There the audit's interval still misses {hardest["audit"]:.1%} of the time, against {hardest["plain"]:.1%}. **Under a strong drift, read a
verdict as one about this stretch of time.** With groups, or with no drift, the audit errs on the safe side, and pays for it with wide intervals.
""")

# %% [markdown]
# ## Small draws from one table
#
# To study a method, we often want it at a chosen number of labels. [`lupi.compare`](../book/compare.md) takes the audit's folds, and draws that many
# training rows from each. It is tempting to treat 20 such draws as 20 experiments, and to use Student's plain interval. But they come from one table.
#
# So `compare` keeps the audit's allowance, whatever the size of a draw. Draws that test the same group or the same block of time count once, by their mean.
# Only where the rows are independent, and so many that two draws seldom meet, does it allow less: the rows that a draw uses, over those that it leaves.
# We measure this on the same kinds of table, and on one more with 50,000 rows.

# %% tags=["remove-input"]
draws_missed = chapter.load("compare-coverage")
keys = ["design", "n", "arm"]
target_gain = draws_missed.groupby(keys)["effect"].transform("mean")
draws_missed["missed"] = (draws_missed["effect"] - target_gain).abs() > draws_missed[
    "half_95"
]
miss_rate = draws_missed.groupby(keys)["missed"].mean().unstack("arm")
KINDS = {
    "Independent rows": ["independent", "large"],
    "Groups": [name for name in DESIGNS if "groups" in name],
    "Time, no drift": ["steady"],
    "Drift": ["walk", "break", "trend"],
    "Drift that z does not follow": ["walk-beyond-z"],
}
worst = pd.DataFrame(
    {kind: miss_rate.loc[names].max() for kind, names in KINDS.items()}
).T
lines = [
    {
        "Tables": kind,
        "Plain interval": f"{row['plain']:.1%}",
        "`compare`": f"{row['compare']:.1%}",
    }
    for kind, row in worst.iterrows()
]
sizes = " and ".join(map(str, draws_missed["n"].unique()))
Markdown(f"""
How often a 95% interval misses, at its worst over each row's kinds of table and over draws of {sizes} labels. Each rate counts
{draws_missed["seed"].nunique()} tables, so one near 5% is uncertain by about 2 points either way.

{text.table(lines)}

The plain interval can miss far more often than the 5% that it promises. That of `compare` errs on the safe side, except under a drift.
""")

# %% [markdown]
# ## Your table
#
# Replace the first three lines. Columns may hold numbers, labels, dates and gaps. Leave the target empty in rows that have no label, and
# they serve as unlabelled rows. If several rows come from one patient or customer, pass `groups`. If you will predict the future, pass `time`.
# If a code such as −999 stands for a gap, pass `missing`. Read any warning at the top of the report first, and check its list of how each column was read.

# %%
table = load_breast_cancer(as_frame=True).frame  # or pd.read_csv("mine.csv")
target = "target"
privileged = [name for name in table if name.startswith("worst")]

X = table.drop(columns=[target, *privileged])
lupi.audit(X, table[target], privileged=table[privileged], learning_curve=True)

# %% [markdown]
# For a spreadsheet as it comes, with a title above the header or decimal commas, use the command:
#
# ```sh
# lupi audit mine.xlsx --target outcome --privileged biopsy,stay --report audit.html
# ```
#
# [The reference](../book/audit.md) has the verdicts' rules, the models and the limits.
#
# ## What to take away
#
# - A gain over the twin is not yet transfer. It must survive the placebos.
# - Transfer is not yet a reason to deploy. The method must also beat the best ordinary model.
# - Decide on $z$, the metric and the seed before you run the audit. Its intervals allow for the methods that it tries, and not for the
#   audits that you try.
#
# **Try it.** In the second case, set `noise = X.sum(axis=1)`, so that $z$ is the clean signal. Does distillation from $z$ now clear its placebos?

# %% tags=["remove-cell"]
# What the text says in words, and the error rates that the audit must keep.
assert real.verdict == "transfer" and seeming.verdict == "method_effect"
assert real.table.loc["svm-plus", "verdict"] == "transfer"
assert [answer.startswith("Not clearly") for answer in real.answers.values()] == [
    True,
    False,
    True,
]
means = seeming.scores.groupby(["model", "given"])["score"].mean()
assert means["linear model", "x"] > means["distillation-z"].max()
shares = counts.div(counts.sum(axis=1), axis=0)
assert shares.loc[useless, "transfer"].mean() <= 0.05
assert shares.loc[useless, "no_gain"].mean() < 0.2
assert shares.loc["clean-labels", "transfer"] >= 0.65
assert grouped["audit"] <= 0.01 < grouped["plain"]
assert (drifting["audit"] < drifting["plain"] / 2).all() and hardest["audit"] > 0.02
assert worst["compare"].iloc[:3].max() < 0.05 < worst["compare"].iloc[3:].min()
assert worst["plain"].min() > 0.08 and draws_missed["seed"].nunique() == 500
