# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # When it does help
#
# **Is there a place where privileged information pays on real data?** Yes: where labels are few, and many more rows
# have $x$ and $z$ but no label. With 25 labels, distillation beats its placebos on all four real sets, and the best
# model of $x$ that we tried on three. One of the three is Abalone, whose $z$ gives the hidden labels away. With 100 labels it beats that
# model on two. With 800, or with no unlabelled rows, less than one point of AUC is left.

# %% tags=["parameters"]
mode = "check"
device = "auto"

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import Markdown
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lupi import DistillationClassifier
from lupi.evaluation.evidence import interval
from lupi.replication.book import plots
from lupi.replication.book.chapter import Chapter
from lupi.replication.book.gain_maps import OTHER_TEACHERS, WITHOUT_Z, GainMap
from lupi.replication.book.text import table
from lupi.replication.data.pools import NAMES, whole_table

plots.use_style()
chapter = Chapter("when_it_helps", mode, device)
results = pd.concat([chapter.load("gain-maps"), chapter.load("gain-controls")])
maps = {task: GainMap.of(results, task) for task in NAMES}
REAL, MANY = ["abalone", "breast-cancer", "smoker", "heart"], 2000


def draw_maps(tasks, limit):
    _, axes = plt.subplots(
        len(tasks),
        3,
        sharey=True,
        squeeze=False,
        figsize=(7.5, 0.7 + 1.75 * len(tasks)),
    )
    for row, task in zip(axes, tasks, strict=True):
        gain_map = maps[task]
        gains = [gain_map.over_twin, gain_map.placebo_over_twin, gain_map.over_best]
        for ax, gain in zip(row, gains, strict=True):
            gain_map.draw(ax, gain, limit)
        name = NAMES[task].removesuffix(" (generated)")
        row[0].set_ylabel(f"{name}\nunlabelled rows")
    titles = ["Student\nover its twin", "Better placebo\nover the twin"]
    titles.append("Student over the\nbest model of x")
    for top, bottom, title in zip(axes[0], axes[-1], titles, strict=True):
        top.set_title(title)
        bottom.set_xlabel("labelled rows")
    plt.show()


# %% [markdown]
# ## Where to look
#
# The earlier chapters leave a clue. On [the large tables](real_data.ipynb) we found little room, and labels were
# plentiful. And in [the linear model](appendix_a.ipynb), a least-squares teacher on $(x, z)$ helped only through unlabelled rows.
# Such rows arise when the scan and the biopsy are on file, but the outcome takes five years.
#
# We imitate that case on a table of tumours. The rows are real, but the split into $x$ and $z$ and the hiding of labels are artificial. $x$ is how much ten measurements of the cell nuclei vary, and $z$ is
# their worst values. We keep 30 labels, and hide those of 370 more rows.

# %%
rows, rng = whole_table("breast-cancer"), np.random.default_rng(0)
aucs = {"x alone": [], "30 rows with z": [], "and 370 unlabelled": []}
for _ in range(30):
    x, z, y = rows.take(rng.permutation(len(rows.y)))
    few_labels = np.where(np.arange(400) < 30, y[:400], np.nan)
    twin = make_pipeline(StandardScaler(), LogisticRegression()).fit(x[:30], y[:30])
    students = [
        DistillationClassifier(teacher_sees="xz", allow_unlabelled=True).fit(
            x[:used], few_labels[:used], privileged=z[:used]
        )
        for used in (30, 400)
    ]
    for scores, model in zip(aucs.values(), [twin, *students], strict=True):
        scores.append(roc_auc_score(y[400:], model.predict_proba(x[400:])[:, 1]))
for name, scores in aucs.items():
    print(f"{name:19} AUC {interval(scores):.3f}")

# %% [markdown]
# The teacher sees $z$, so it can label the other rows better than any model of $x$ could. The student then learns from
# 400 rows in place of 30. But one setting without a placebo proves little, so we map the whole region.
#
# ## The maps
#
# The method is Lopez-Paz et al.'s (section 4.2). On the images of CIFAR-10 they found a gain with unlabelled rows and none without, and Yang et al.
# analyse it for linear models. The data sets, maps and placebos here are ours.
#
# Teacher and student are logistic regressions with $C = 1$, and
# $T = 1$, $\lambda = 0.5$. The **twin** is the student without a teacher, which earlier chapters call no-PI. The **placebos** are shuffled $z$ and
# self-distillation, with the same unlabelled rows. The **best model of $x$** is the best of the twin, a logistic
# regression whose penalty is tuned, one with a strong fixed penalty ($C = 0.01$), and gradient boosting. We pick it by
# its mean test score, which favours it a little. We added the fixed penalty after a first run, since tuning on 25 labels is unreliable.
#
# | Set | $x$ | $z$ | $y$ | The teacher sees |
# | --- | --- | --- | --- | --- |
# | [Experiment 1](synthetic.ipynb), generated | 50 features | the noise-free score | its sign, after noise | $z$ |
# | Abalone | 7 sizes and weights | the number of rings | more than 9 rings | $x$ and $z$ |
# | Breast cancer | 10 measurements' spread | their worst values | malignant | $x$ and $z$ |
# | Smoker or Drinker, from 60,000 of its rows | [as before](real_data.ipynb) | as before, one-hot | drinks | $x$ and $z$ |
# | Heart Disease | as before | as before, one-hot | heart disease or attack | $x$ and $z$ |
#
# Abalone is the most favourable case that can be: its $z$ settles $y$, so the hidden labels could be read off it. Every
# labelled sample has at least three rows of each class.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "Generated data: gains in points of AUC, as means of 40 draws. A gain or loss is bold if its own 95% interval excludes 0, with no allowance for the number of cells."}, "image": {"alt": "Three grids of gains. The student gains everywhere, most with 25 labels and many unlabelled rows. The placebo gains nothing, and the third grid repeats the first."}}
draw_maps(["clean-labels"], limit=25)

# %% [markdown]
# This is the ideal: $z$ is one number, it is the very thing that $x$ predicts, and the teacher need learn almost nothing.
# It helps even with no unlabelled rows. The real sets are more modest.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "The same on four real sets, with a colour scale of ±5 points. Breast cancer has only 427 rows to train on, so its top row uses all that are left. Smoker or Drinker draws on 60,000 of its 991,346 rows. The intervals cover draws from these tables, and not other tables."}, "image": {"alt": "Twelve grids of gains. On every set the student's gain over its twin is largest at the top left, with few labels and many unlabelled rows, and near zero along the bottom row. The placebos gain little, except on Heart Disease. Against the best model of x, Heart Disease is negative from 50 labels."}}
draw_maps(REAL, limit=5)

# %% tags=["remove-input"]
without_unlabelled = max(
    maps[task].over_twin(n, 0).mean for task in REAL for n in maps[task].values("n")
)
heart, cancer = maps["heart"], maps["breast-cancer"]
Markdown(f"""
- **The bottom rows are empty.** With no unlabelled rows, no gain of this teacher passes {without_unlabelled:.1f} points, however few the labels.
- **The gain lives at the top left.** With 25 labels it is {maps["abalone"].over_twin(25, MANY):+.1f} on Abalone,
  {cancer.over_twin(25, MANY):+.1f} on breast cancer and {maps["smoker"].over_twin(25, MANY):+.1f} on Smoker or Drinker. The placebos have the same
  unlabelled rows and do not gain, so the cause is $z$.
- **The twin is not the model to beat.** On Heart Disease with 25 labels, the student gains {heart.over_twin(25, MANY):+.1f} over its
  twin. But a strong penalty gains most of that with no $z$, and leaves the student {heart.over_best(25, MANY):+.1f}. From 50 labels
  the student is behind. On breast cancer, a tuned penalty overtakes it at 200.
""")

# %% [markdown]
# ## Two controls for the maps
#
# Both readings could be an accident of the models that we chose, so we added two controls after seeing the maps, on the same draws.
#
# **Are the bottom rows empty because the teacher sees $x$?** We [proved](appendix_a.ipynb#the-same-for-logistic-regression) that such a teacher, if it has no
# penalty, can do nothing there, and ours has only a mild one. So we try the two teachers that helped on generated data: one on $z$ alone, and one on $(x, z)$ with an L1 penalty.
#
# **Could the unlabelled rows help without $z$?** We give their $x$ to two ordinary methods. Self-training adds the rows that the
# model is sure of to its training set. The other method finds the first 1, 2 or 4 principal components of all rows, and fits the labels to those.


# %% tags=["remove-input"]
lines = [
    {
        "Lead over the best model of x": NAMES[task],
        "Other teachers, no unlabelled rows": f"{maps[task].best_of(OTHER_TEACHERS):+.1f}",
        "Unlabelled rows without z": f"{maps[task].best_of(WITHOUT_Z):+.1f}",
        "Unlabelled rows with z, 25 labels": f"{maps[task].over_best(25, MANY):+.1f}",
    }
    for task in REAL
]
Markdown(f"""
The first two columns give the best of their methods at any size from 25 to 200 labels, chosen on the test rows, which flatters them. All figures are points of AUC.

{table(lines)}

The bottom rows are not quite empty: another teacher finds up to {max(maps[task].best_of(OTHER_TEACHERS).mean for task in REAL):.1f} points. And on three sets the
unlabelled rows are of little use without $z$. On Heart Disease they do help: principal components beat the best model of $x$, which the student does not clearly do.
""")

# %% [markdown]
# ## How good must z be?
#
# We spoil $z$ by mixing it with another row's: $\rho\, z + \sqrt{1 - \rho^2}\, z'$. Its correlation with the true $z$ is then
# $\rho$, and $\rho = 0$ is the shuffled placebo.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "The gain over the twin against the quality of z, with 100 labels and the most unlabelled rows. Means of 40 draws with 95% intervals. Where the best model of x lies at 0, it is the twin. The last panel is discussed below."}, "image": {"alt": "Six panels. On Abalone and breast cancer the gain grows from zero as z gets better. On generated data it is already large at a correlation of 0.4. On Heart Disease it stays below the best model of x. On Smoker or Drinker it is negative with one-hot z, and positive with z as numbers."}}
figure, axes = plt.subplots(2, 3, sharex=True, figsize=(7.5, 5.2))
order = [
    "clean-labels",
    "abalone",
    "breast-cancer",
    "heart",
    "smoker",
    "smoker-numbers",
]
for ax, task in zip(axes.flat, order, strict=True):
    gain_map, twin = maps[task], maps[task].twin(100)
    shuffled, itself = (
        interval(gain_map.scores.of(arm, n=100, m=MANY) - twin)
        for arm in ("shuffled", "self")
    )
    gains = {
        rho: gain_map.over_twin(100, MANY, rho) for rho in gain_map.values("quality")
    }
    plots.curve(ax, "student", {0: shuffled, **gains})
    plots.level(ax, "best_on_x", interval(gain_map.best_ordinary(100) - twin))
    plots.level(ax, "self", itself)
    ax.set_title(NAMES[task].replace(", ", ",\n").replace(" (", "\n("))
for ax in axes[1]:
    ax.set_xlabel("quality ρ")
for ax in axes[:, 0]:
    ax.set_ylabel("gain, points of AUC")
plots.legend(figure, columns=3)

# %% tags=["remove-input"]
kept = {
    rho: [
        maps[task].over_twin(100, MANY, rho).mean
        / maps[task].over_twin(100, MANY).mean
        for task in REAL[:2]
    ]
    for rho in (0.7, 0.4)
}
Markdown(f"""
A rough $z$ is worth little on Abalone and breast cancer. At $\\rho = 0.7$ they keep {kept[0.7][0]:.0%} and {kept[0.7][1]:.0%} of the gain, and at 0.4
next to nothing. The generated set forgives more, since its student averages the teacher's errors over 2,000 rows. But there the
teacher sees $z$ alone, so a useless $z$ makes a useless teacher, and does harm. Beating *that* placebo would prove nothing.
""")

# %% [markdown]
# ## What is it worth in labels?
#
# Points of AUC are hard to price. So we ask how many labels the best model of $x$ needs to equal the student, by reading its
# learning curve backwards. The table gives those numbers. The curves flatten, so take them as rough.


# %% tags=["remove-input"]
def matched(gain_map, n):
    labels = gain_map.labels_to_match(n, MANY)
    if np.isinf(labels):
        return f"over {max(gain_map.values('n', 'no_pi')):,}"
    return f"{float(f'{labels:.2g}'):,.0f}"


Markdown(
    table(
        {
            "Student with the most unlabelled rows": NAMES[task],
            **{f"and {n} labels": matched(maps[task], n) for n in (25, 50, 100, 200)},
        }
        for task in ["clean-labels", *REAL]
    )
)

# %% [markdown]
# A number above its column's is a saving, and one below it a loss. Abalone's is large because its $z$ gives the hidden labels away. On the other real sets,
# $z$ is worth tens of labels at best. That matters when a label costs a biopsy or a year, and not when it costs a click.
#
# ## The threshold, again
#
# For least squares on Gaussian data, with $z$ independent of $x$, [we derived](appendix_a.ipynb) that a teacher on $(x, z)$ helps if and only if
#
# $$
# m > 0 \qquad\text{and}\qquad \lVert v \rVert^2 > \frac{d_z\, \sigma^2}{n - d_x - d_z - 1},
# $$
#
# with $m$ unlabelled rows, $d_z$ columns of $z$, and $v$ their effect on $y$. The maps show the first condition as their empty
# bottom rows, and the quality curves show the effect's size. The formula also says that *width* costs: the teacher must estimate
# $d_z$ more coefficients from the same few labels.
#
# That could explain why the student gains nothing on Smoker or Drinker at 100 labels, where one-hot coding turns five columns
# into 54. After seeing that, we ran the same set with the five left as numbers.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "Smoker or Drinker with 2,000 unlabelled rows: the same five privileged columns, coded in two ways. Means of 40 draws with 95% intervals."}, "image": {"alt": "Two curves of gain against labelled rows. Both start near two points at 25 labels. The one for five numbers stays above zero, and the one for 54 one-hot columns dips below zero at 100 and 200 labels."}}
figure, ax = plt.subplots(figsize=(7.5, 3))
sizes = maps["smoker"].values("n")
for task, arm, label in [
    ("smoker-numbers", "student", "z as 5 numbers"),
    ("smoker", "student_xz", "z as 54 one-hot columns"),
]:
    plots.curve(
        ax, arm, {n: maps[task].over_twin(n, MANY) for n in sizes}, label=label
    )
ax.axhline(0, color="black", linewidth=0.8)
plots.log_axis(ax, sizes, "labelled rows")
ax.set_ylabel("gain over the twin")
plots.legend(figure)

# %% tags=["remove-input"]
wide, narrow = (
    maps[task].over_twin(100, MANY) for task in ("smoker", "smoker-numbers")
)
Markdown(f"""
At 100 labels the gain goes from {wide:+.1f} to {narrow:+.1f}. The formula is a guide here, and no more. In these sets $z$ depends
on $x$, and the models have a penalty. And it says nothing about fewer labels than columns, where the one-hot teacher gains most.
""")

# %% [markdown]
# ## When is LUPI worth trying?
#
# This advice rests on four real tables, linear models and generated data. [Other work](../book/related.md) finds gains in settings that we have not tried.
#
# 1. **Is there room?** If several unlike models of $x$ have stopped improving with more labels, and agree, a teacher probably has little to add.
# 2. **Do you have unlabelled rows with $z$?** Then try distillation from $x$ and $z$, which gave our largest gains on real data. Give the same
#    rows to an ordinary semi-supervised model too.
# 3. **Is $z$ a cleaner version of the label, which $x$ could predict?** Then try a teacher on $z$ alone, even without unlabelled rows.
#    It gained much on generated data, and under one point on our real sets.
# 4. **Does $z$ mark bad labels?** Then ask [TRAM's privileged head](tram.ipynb) for the clean ones, or drop those rows.
#    We tested this only on generated data, where $z$ marks the bad labels exactly.
# 5. **Tune the ordinary model first**, and try a narrow coding of $z$. That helped on the one set where we compared two codings.
# 6. **Test it against a placebo.** [The next chapter](own_data.ipynb) does that for you, from 30 labels up.
#
# **Try it.** In the first example, pass `x[:used]` as the privileged features. How much of the gain do the unlabelled rows give by
# themselves?

# %% tags=["remove-cell"]
# What the text says in words.
alone, labelled_only, with_unlabelled = (np.mean(scores) for scores in aucs.values())
assert with_unlabelled > max(alone, labelled_only) + 0.01
for task in REAL:
    gain_map = maps[task]
    assert (gain_map.over_best(25, MANY).low > 0) == (task != "heart")
    assert gain_map.scores.gain("student", "shuffled", n=25, m=MANY).low > 0
    assert gain_map.scores.gain("student", "self", n=25, m=MANY).low > 0
    assert (gain_map.over_best(100, MANY).low > 0) == (task in REAL[:2])
    assert task == "heart" or gain_map.placebo_over_twin(25, MANY).low <= 0
    assert gain_map.over_best(800 if task != "breast-cancer" else 200, MANY).mean < 1
    assert maps[task].best_of(OTHER_TEACHERS).mean < 1
    assert (maps[task].best_of(WITHOUT_Z).mean > 0.2) == (task == "heart")
assert heart.best_of(WITHOUT_Z).low > 0
assert without_unlabelled < 0.5 and max(kept[0.4]) < 0.1
assert heart.over_best(25, MANY).mean < heart.over_twin(25, MANY).mean / 2
assert all(heart.over_best(n, MANY).high < 0 for n in heart.values("n")[1:])
assert cancer.over_best(100, MANY).mean > 0 > cancer.over_best(200, MANY).mean
assert wide.mean < 0 < narrow.low and maps["clean-labels"].over_twin(100, 0).low > 0
assert all(
    maps[task].labels_to_match(n, MANY) < n + 100
    for task in REAL[1:]
    for n in (25, 50, 100, 200)
)
