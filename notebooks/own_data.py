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
# **Does my privileged information help?** Suppose that your table has columns $z$ which are known in training, but will be missing at prediction, when you have only the
# columns $x$. The function `lupi.audit` tests whether training with $z$ gives a better model of $x$, and whether $z$ is really the cause.
#
# We watch it on a case where $z$ helps and on one where it only seems to, and write a small audit by hand. Then we measure how often it is wrong.
# It seldom credits a useless $z$. But on a small table, it often cannot decide.

# %% tags=["parameters"]
mode = "check"  # "quick" runs a small version, with the settings below
device = "auto"
settings = {
    "audit-errors": {
        "z_quality": 1.0,  # from 1, the true z, down to 0, a shuffled z
        # "cases": ["clean-labels", "method-alone"],  # the kinds of table
        # "rows": 400,  # labelled rows in each table
        # "seeds": 3,  # tables of each kind
    },
    "audit-coverage": {
        # "designs": ["5-uneven-groups", "trend"],  # groups, or a drift in time
    },
    "compare-coverage": {"repeats": 20},  # draws from each table
}

# %% tags=["hide-input"]
from IPython.display import Markdown

from lupi.replication.book import plots
from lupi.replication.book.chapter import Chapter
from lupi.replication.book.pages import own_data as page

plots.use_style()
chapter = Chapter("own_data", mode, device, settings)
results = chapter.load("audit-errors")
intervals = chapter.load("audit-coverage")
small_draws = chapter.load("compare-coverage")
chapter.show_own_runs()

# %% [markdown]
# ## The test
#
# The audit tries up to five methods that can learn from $z$: [distillation](synthetic.ipynb) from a teacher on $z$, the same from a teacher on $x$ and $z$, the network [TRAM](tram.ipynb),
# and two support vector machines, [SVM+](svm_plus.ipynb) and [margin transfer](weighted_svm.ipynb#margin-transfer). It trains each method in five ways.
#
# - Once with your $z$.
# - Once without it. That model is the method's **twin**, which earlier chapters call no-PI.
# - Three times with a stand-in for $z$ that tells nothing new: $z$ shuffled among the rows, a constant, and a copy of $x$. These are the method's **placebos**.
#
# A model's **gain** over another is how much higher it scores on rows that neither was trained on. For classes the score is the AUC, the area under the ROC curve. For a regression it is $R^2$,
# the share of the variance of $y$ that the model explains. It is negative for a model that does worse than the mean of $y$.
# A method earns the verdict `transfer` only if it beats its twin and all three placebos.
#
# The scores come from cross-validation. The audit splits the rows into five **folds**, and tests on each in turn after training on the other four. With few rows it repeats
# this up to five times, each with a new split. So there are up to 25 differences between any two models, and one *beats* the other if the confidence interval for their mean lies above zero.
#
# The usual interval, Student's $t$ interval, would be too short. It takes the differences to be independent. But the folds share most of their training rows, and the
# repeats test the same rows again, so 25 folds are far from 25 experiments. We use Nadeau and Bengio's correction. With $k$ differences
# of mean $\bar d$ and variance $\hat\sigma^2$, their interval is
#
# $$
# \bar d \;\pm\; t_{k-1} \sqrt{\Big(\frac{1}{k} + \frac{n_{\text{test}}}{n_{\text{train}}}\Big) \hat\sigma^2} .
# $$
#
# Here $t_{k-1}$ is a quantile of Student's distribution (the 97.5% one for a 95% interval), and $n_{\text{test}}$ and $n_{\text{train}}$ count the rows on which one fold tests and trains. Their ratio is the correction, and with five folds it is $1/4$.
# It does not shrink with $k$: no number of repeats makes up for few rows.
#
# Last, five methods are five chances to be lucky. So the audit divides the usual 5% risk among the methods that it tries, which is Bonferroni's rule. With five methods each interval is one of 99%, so that all five hold together at 95%, which is the level that the report names.
#
# ## A case that transfers
#
# These rows are generated as in [experiment 1 of the chapter on distillation](synthetic.ipynb). The label is the sign of a linear score of $x$ plus noise, and $z$ is that score without the noise.

# %%
import numpy as np

import lupi

rng = np.random.default_rng(0)
X = rng.normal(size=(200, 50))
Z = X @ rng.normal(size=50)
y = Z + rng.normal(size=200) > 0

real = lupi.audit(X, y, privileged=Z)
real

# %% [markdown]
# The report answers three questions, and the second is the test of transfer. Its figure has a row for each method. The blue dot and bar are the method's gain over its twin, with the interval. The marks under them
# are the gains of its placebos. The grey band is the **margin**, within which a gain counts as negligible; by default it is 0.01.
# The table adds each method's gain over its **closest placebo**, the one that it is least sure to beat. For `transfer`, both intervals in a method's row must lie above zero. Here that is so for SVM+.
#
# The first question is whether a model that could keep $z$ at prediction would do better. The third is whether a method beats the best
# **ordinary model**, a linear model or gradient boosting trained on $x$ alone, and not just its own twin. It takes the method with the highest score, which need not be one that showed transfer.
# Both answers lean toward yes, but 200 rows cannot settle them.
# So transfer can be clear while the first answer is not, and that is why the audit tests for transfer whatever the first answer is.
#
# `real.model` is the model to deploy: the best of the ordinary models and of the methods that showed transfer. It needs only `X`.
#
# ## A case that only seems to
#
# In this regression, $z$ is pure noise. The user brings a model of their own, which distillation takes for its student. It is least squares, and with 50 columns and 100 rows it overfits badly.
# We ask for one method only, and pass our own folds, so that we can repeat this audit by hand.

# %%
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import RepeatedKFold

X = rng.normal(size=(100, 50))
y = X.sum(axis=1) / 50**0.5 + 1.5 * rng.normal(size=100)
noise = rng.normal(size=(100, 3))
folds = RepeatedKFold(n_splits=5, n_repeats=5, random_state=0)

seeming = lupi.audit(
    X,
    y,
    privileged=noise,
    methods=["distillation-z"],
    model=LinearRegression(),
    cv=folds,
)
seeming

# %% [markdown]
# Distillation from $z$ beats its twin by a long way. A comparison with and without $z$ would end there, and report a success. But its placebos with shuffled
# $z$ and constant $z$ gain as much. So the verdict is `method_effect`: the method helps, but we cannot credit that to $z$.
#
# How can a teacher who knows nothing help? It predicts about the mean of $y$ for every row. Blending that into the labels shrinks
# the student's coefficients, which is just what an overfitted model needs. It is a penalty in disguise, and the report's linear model on $x$, whose penalty is tuned, scores higher still.
#
# ## The audit in miniature
#
# Let us repeat that audit by hand. The teacher is a ridge regression of $y$ on $z$, which is least squares with a penalty on large coefficients. The student is least squares on $x$,
# and its target is half the label and half the teacher's prediction.


# %%
def linear(x, y, penalty=0):
    """Fit ridge regression to standardised columns, and return its rule."""
    centre, spread = x.mean(axis=0), x.std(axis=0)
    spread[spread == 0] = 1
    u = (x - centre) / spread
    w = np.linalg.solve(u.T @ u + penalty * np.eye(u.shape[1]), u.T @ y)
    return lambda rows: y.mean() + (rows - centre) / spread @ w


def distil(x, z, y):
    teacher = linear(z, y, penalty=1)
    return linear(x, (y + teacher(z)) / 2)


# %% [markdown]
# On each fold we train the method in the five ways, and score each on the test rows. The placebos are made from the training rows alone. Like the audit, we measure $R^2$ against the variance of all the labels, which is steadier than that of one small fold.

# %%
import pandas as pd


def fold_scores(X, Z, y, folds):
    """Return R² with a row for each fold, and a column for each way to train."""
    rng, scores = np.random.default_rng(0), []
    for train, test in folds.split(X):
        x, z, labels = X[train], Z[train], y[train]
        rules = {
            "z": distil(x, z, labels),
            "twin": linear(x, labels),
            "shuffled z": distil(x, rng.permutation(z), labels),
            "constant z": distil(x, np.zeros_like(z), labels),
            "copy of x": distil(x, x, labels),
        }
        errors = {way: rule(X[test]) - y[test] for way, rule in rules.items()}
        scores.append({way: 1 - np.mean(e**2) / y.var() for way, e in errors.items()})
    return pd.DataFrame(scores)


# %% [markdown]
# Then we subtract each rival's score from the method's, fold by fold, and put the corrected interval on the differences. There is one method, so it is a 95% interval. Transfer needs all four lower ends above zero.

# %%
from scipy import stats


def half_width(differences, correction=1 / 4):
    k = len(differences)
    t = stats.t.ppf(0.975, k - 1)
    return t * np.sqrt((1 / k + correction) * differences.var(ddof=1))


def gains(scores):
    """Return the method's gain over each rival, with the ends of its interval."""
    differences = scores.drop(columns="z").rsub(scores["z"], axis=0)
    gain, half = differences.mean(), half_width(differences)
    return pd.DataFrame({"gain": gain, "low": gain - half, "high": gain + half})


scores = fold_scores(X, noise, y, folds)
by_hand = gains(scores)
print(by_hand.round(3))

# %% [markdown]
# The method beats its twin, but neither shuffled $z$ nor constant $z$. The report above should hold the same score for every fold, and the same interval over the twin. We leave out only the shuffled placebo,
# since the audit draws shuffles of its own.

# %%
report = seeming.scores.query("model == 'distillation-z'")
report = report.pivot(index="fold", columns="given", values="score")
report = report.rename(columns={"z in training": "z", "x": "twin"})
score_gap = (scores - report).drop(columns="shuffled z").abs().to_numpy().max()

reported = seeming.table.loc["distillation-z", ["effect", "low", "high"]]
interval_gap = np.abs(by_hand.loc["twin"].to_numpy() - reported.to_numpy()).max()
print(f"largest difference in a fold's score: {score_gap:.0e}")
print(f"largest difference in the interval:   {interval_gap:.0e}")

# %% [markdown]
# ## How often is it wrong?
#
# An audit can err in two ways. It can raise a **false alarm**, by saying `transfer` of a useless $z$. Or it can overlook a $z$ that helps. To count both, we ran it on
# seven kinds of table whose answer we know. In one kind $z$ helps: it has 200 rows of experiment 1, as above. In the other six, $z$ is useless.
#
# - Three are such rows too, with $z$ replaced by noise, by a constant, or by a copy of $x$.
# - One is 200 rows of [the breast cancer table](when_it_helps.ipynb), with its $z$ shuffled.
# - One is all 569 rows of that table, again with $z$ shuffled, but with only 100 labels.
# - One is the overfitted regression above, with every method that suits a regression. It alone departs from the audit's defaults, by passing its `model`.
#
# We drew 34 tables of each kind, the fewest that give 200 with a useless $z$. Each table gets one overall verdict. We have met `transfer` and `method_effect`, which need only one method to earn them.
# `no_gain` says that no method gains more than the margin, `harm` that every method loses to its twin, and `inconclusive` that none of these was shown. In the figure, a blue piece in any of the first six bars would be a false alarm.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "The audit's overall verdicts, with one bar for each kind of table and equally many tables in each. The two kinds with shuffled z are breast cancer. Only in the last kind does z hold anything to transfer."}, "image": {"alt": "Seven stacked bars. The six kinds with useless z are almost wholly inconclusive, or a method effect for the overfitted regression. The bar for experiment 1 is mostly transfer."}}
counts = page.verdict_counts(results)
page.draw_verdicts(counts)

# %% tags=["remove-input"]
useless = list(page.CASES)[:-1]
overfitted = results.query("case == 'method-alone'")
fooled = overfitted.query("low > 0")["seed"].nunique()
Markdown(f"""
- **False alarms:** {page.transfers(results, useless)}. Two of the kinds are too easy: a constant and a copy of $x$ are themselves placebos, and cannot beat themselves. On the other
  four kinds the count is {page.transfers(results, ["noise", "shuffled", "unlabelled", "method-alone"])}.
- **Real transfer found:** {page.transfers(results, ["clean-labels"])}. It is shown by {page.finders(results)}.
- **What the placebos are for:** on the overfitted regression, some method beats its twin in {fooled} of {overfitted["seed"].nunique()} tables. Without placebos, each of those would be a false alarm.

One might expect a useless $z$ to get `no_gain`, but that is the verdict on {counts.loc[useless, "no_gain"].sum()} of these {counts.loc[useless].sum().sum()} tables. That verdict needs *every* method's interval to end below the margin, which small tables seldom
allow. So `inconclusive` is a common answer, and it means that the rows cannot decide.

Note also that the effect in experiment 1 is strong. The gains of 0.01 or 0.02 in AUC that
[we found on real data](when_it_helps.ipynb) took 40 draws to see, and all but breast cancer had large test sets. One table with 100 labels is unlikely to show them.
""")

# %% [markdown]
# ## Groups and time
#
# The interval above allows for folds that overlap, but it still takes the rows to be independent. Often they are not, and the audit changes the interval in two such cases.
#
# **Groups.** Rows from five hospitals hold five experiments, however often we split them. So a fold never trains on a group that it tests, and the audit counts no split twice.
# With $G$ groups, it puts the smaller of $k$ and $G$ in the place of $k$.
#
# **Time.** If the rows are in time order, the folds test five consecutive blocks of the later half, each after training on the earlier rows. The relation between $x$ and $y$ may **drift**, or change with time. Then neighbouring
# blocks err together, and their variance understates the error. So the audit treats all five as one test set, and takes the whole later half for
# $n_{\text{test}}$. That is a rule of thumb and not a theorem. We chose it among three ways to widen the interval, after trying them on tables much like those below.
#
# To measure both changes, we generate regressions with 300 rows and five columns. Their slopes differ from group to group, or move with time: they wander at random, jump once, or follow a trend. For comparison, two kinds of table keep their slopes fixed.
# The privileged $z$ is $y$ without its noise. On each table, the audit's folds compare distillation with its twin, both by least squares.
#
# For the true gain, we take the mean over all the tables of one kind. An interval **misses** if it does not hold that mean, and a 99% interval promises to miss only 1% of the time. We compare the audit's interval with the
# **plain** one, which here is Nadeau and Bengio's without the two changes. Our **record**, the stored table of results, has each table's gain as `effect`, and half the width of its interval as `half_99`.
# Its column `design` names the kind of table, and `arm` says which of the two intervals it is.

# %%
truth = intervals.groupby(["design", "arm"])["effect"].transform("mean")
intervals["missed"] = (intervals["effect"] - truth).abs() > intervals["half_99"]
miss_rate = intervals.pivot_table("missed", index="design", columns="arm")

# %% tags=["hide-input"] mystnb={"figure": {"caption": "How often a 99% interval misses the true gain, for each kind of table. A mark is the rate of misses, and its bar the uncertainty of that rate (exact, at 95%). The dashed line is the promised 1%. A mark to the right of it means that the intervals are too short."}, "image": {"alt": "Miss rates for eleven kinds of table. The plain interval is well beyond 1% for three groups, uneven groups and every drift. The audit's is near or below 1%, except for a trend and for a drift that z does not follow."}}
page.draw_misses(intervals)

# %% tags=["remove-input"]
grouped = miss_rate.filter(like="groups", axis=0).max()
drifting = miss_rate.loc[["walk", "break", "trend"]]
hardest = miss_rate.loc["walk-beyond-z"]
Markdown(f"""
Each kind has {intervals["seed"].nunique():,} tables. With groups, the plain 99% interval misses up to {grouped["plain"]:.1%} of the time, and the audit's up to
{grouped["audit"]:.1%}. When the slopes wander, jump or trend, the plain one misses {drifting["plain"].min():.1%} to {drifting["plain"].max():.1%} of the time, and the audit's
{drifting["audit"].min():.1%} to {drifting["audit"].max():.1%}.

The last kind is the hardest, a drift that $z$ does not follow. Its slopes wander, and its $z$ leaves out the effects of two of the five columns. What $z$ is worth then depends on where those two slopes have wandered, and one table shows only
one such history. There the audit's interval still misses {hardest["audit"]:.1%} of the time, against {hardest["plain"]:.1%} for the plain one. **Under a strong drift, read a
verdict as one about this stretch of time.** With groups, or with no drift, the audit errs on the safe side, and pays for it with wide intervals.
""")

# %% [markdown]
# ## Small draws from one table
#
# To study a method, we often want to see it at a chosen number of labels, say 30. The function [`lupi.compare`](../book/compare.md) does that. It takes the audit's folds, and draws that many
# training rows from each. It is tempting to treat 20 such draws as 20 experiments, and to use Student's interval with no correction. But they all come from one table, and share its luck.
#
# So `compare` keeps the audit's correction, whatever the size of a draw. Draws that test the same group or the same block of time count once, by their mean.
# There is one exception, for rows that are independent, and so many that two draws seldom share any. The correction is then smaller: it is the number of rows that a draw trains and tests on, over the number that it leaves unused.
#
# We count the misses as before, on the same kinds of table and on one more, with 50,000 independent rows. This time the intervals are of 95%, and the plain one is Student's.

# %% tags=["remove-input"]
worst = page.worst_misses(small_draws)
sizes = " and ".join(map(str, small_draws["n"].unique()))
Markdown(f"""
Each line of the table gathers one or more kinds of table, with draws of {sizes} labels, and gives the highest rate of misses among them. Each rate counts
{small_draws["seed"].nunique()} tables, so one near 5% could as well be 3% or 7%.

{page.worst_table(worst)}

The plain interval can miss far more often than the 5% that it promises. That of `compare` errs on the safe side, except under a drift.
""")

# %% [markdown]
# ## Your table
#
# To audit a table of yours, replace the three lines that set `table`, `target` and `privileged`. Columns may hold numbers, labels, dates and gaps.
#
# - Leave the target empty in rows that have no label. Distillation can still learn from their $x$ and $z$.
# - If several rows come from one patient or customer, pass `groups`. If you will predict the future, pass `time`.
# - If a code such as −999 stands for a gap, pass `missing`.
#
# Read any warning at the top of the report first, and check its list of how each column was read. With `learning_curve=True`, the report also asks whether more labels would do as much as $z$.
# The example is breast cancer again, but $z$ has less room to help than in the last chapter: every row has its label, and $x$ also holds the measurements' means.
# To keep it quick, we ask for one method. On your own table, leave out `methods`, and the audit tries all that suit it.

# %%
from sklearn.datasets import load_breast_cancer

table = load_breast_cancer(as_frame=True).frame  # or pd.read_csv("mine.csv")
target = "target"
privileged = [name for name in table if name.startswith("worst")]

regular = table.drop(columns=[target, *privileged])
lupi.audit(
    regular,
    table[target],
    privileged=table[privileged],
    methods=["distillation-xz"],
    learning_curve=True,
)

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
# - A gain over the twin is not yet transfer. The method must beat its placebos too.
# - Transfer is not yet a reason to deploy. The method must also beat the best ordinary model.
# - Decide on $z$, the score and the random seed before you run the audit. Its intervals allow for the several methods that it tries. They do not allow for your trying
#   several audits and keeping the best.
#
# ## Exercises
#
# These use the miniature audit, and the overfitted regression in `X` and `y`.
#
# ### 1. A z that knows the answer
#
# Replace the noise by the best $z$ that you could hope for: `X.sum(axis=1)`, which is the clean signal up to its scale. Predict first: does distillation from $z$ then beat its placebos?
# Try it also on a table of 400 rows.

# %% [markdown]
# #### Solution

# %%
rng = np.random.default_rng(1)
more_X = rng.normal(size=(400, 50))
more_y = more_X.sum(axis=1) / 50**0.5 + 1.5 * rng.normal(size=400)

clean = {}
for x, labels in [(X, y), (more_X, more_y)]:
    signal = x.sum(axis=1, keepdims=True)
    clean[len(x)] = gains(fold_scores(x, signal, labels, folds))
    print(f"{len(x)} rows\n{clean[len(x)].round(3)}\n")

# %% [markdown]
# With 100 rows it does not. Nearly all of the gain over the twin still comes from the shrinking, which shuffled and constant $z$ give too. The method is a little ahead of those two, but the intervals include zero.
# With 400 rows, that gain over the placebos is about the same, and the intervals are short enough to show it. So a failure to show transfer is no proof that $z$ is useless.

# %% [markdown]
# ### 2. Repeat until it is significant
#
# Repeating the folds costs nothing but time. Audit the noise with 1, 5 and 25 repeats, and compare the half-widths of the plain interval (Student's) and the corrected one, for the gain over the twin. From the formula, what does each tend to?

# %% [markdown]
# #### Solution
#
# The plain half-width tends to zero. The corrected one tends to $1.96\, \hat\sigma \sqrt{1/4}$, which is about one standard deviation of the differences.

# %%
halves = {}
for repeats in (1, 5, 25):
    splits = RepeatedKFold(n_splits=5, n_repeats=repeats, random_state=0)
    repeated = fold_scores(X, noise, y, splits)
    d = repeated["z"] - repeated["twin"]
    halves[repeats] = plain, corrected = half_width(d, correction=0), half_width(d)
    print(f"repeats {repeats:<2}  plain {plain:.2f}  corrected {corrected:.2f}")
print(f"standard deviation of the differences {d.std():.2f}")

# %% [markdown]
# Going from 1 repeat to 5 shortens both. Going on to 25 about halves the plain interval again, and hardly changes the corrected one. With the plain interval, enough repeats would make any difference on these 100 rows look certain.

# %% [markdown]
# ### 3. The penalty in disguise
#
# With a constant $z$, the teacher predicts the mean label $\bar y$ for every row. Write the student's predictions in terms of the twin's. Use the fact that the predictions of least squares are linear in its targets.

# %% [markdown]
# #### Solution
#
# The student's targets are $\frac12 y + \frac12 \bar y$. Fitted to $y$, least squares gives the twin. Fitted to the constant $\bar y$, it gives that constant. So by linearity,
#
# $$
# f_{\text{student}}(x) = \tfrac12 f_{\text{twin}}(x) + \tfrac12 \bar y .
# $$

# %%
student, twin = distil(X, np.zeros((100, 1)), y), linear(X, y)
halfway = (twin(more_X) + y.mean()) / 2
shrink_gap = np.abs(student(more_X) - halfway).max()
print(f"largest difference on new rows: {shrink_gap:.0e}")

# %% [markdown]
# So this placebo is the twin with every slope halved. That adds bias, but it leaves a quarter of the slopes' variance, which is a good trade for a model that overfits so badly.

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
assert worst["plain"].min() > 0.08 and small_draws["seed"].nunique() == 500
assert score_gap < 1e-5 and interval_gap < 1e-5 and shrink_gap < 1e-9
shrinking = ["shuffled z", "constant z"]
assert by_hand.loc["twin", "low"] > 0 > by_hand.loc[shrinking, "gain"].max()
few, many = clean[100].loc[shrinking], clean[400].loc[shrinking]
assert few["low"].max() < 0 < few["gain"].min() and clean[400]["low"].min() > 0
assert few["gain"].max() < clean[100].loc["twin", "gain"] / 5
assert (few["gain"] - many["gain"]).abs().max() < 0.02
assert all(np.less(halves[5], halves[1]))
assert (
    0.35 < halves[25][0] / halves[5][0] < 0.6 and halves[25][1] > 0.85 * halves[5][1]
)
