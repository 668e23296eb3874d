# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Real data
#
# **Do distillation and TRAM help on large real tables?** No, on the three of the paper's four that we could
# run, which confirms Provodin et al.'s finding. We add that there seems to be little to win: the other models of $x$ that we tried
# do hardly better than the network without $z$. TRAM even loses clearly on one table, and we find a likely cause.

# %% tags=["parameters"]
mode = "check"
device = "auto"

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import Markdown
from scipy.special import expit

from lupi import TRAMClassifier
from lupi.replication.book import plots
from lupi.replication.book.chapter import Chapter
from lupi.replication.book.text import table
from lupi.replication.claims.real_data import ARMS, LOGGED, METRIC, PUBLISHED, final
from lupi.replication.data.real_tables import NAMES
from lupi.replication.runs.scores import Scores

plots.use_style()
chapter = Chapter("real_data", mode, device)
results = chapter.load("real-data")
TASKS = ["heart", "neo", "smoker"]
UNITS = {"accuracy": "accuracy, %", "normalised_auc": "2·AUC − 1, %"}
shown = results.assign(**{column: 100 * results[column] for column in UNITS})


def label(arm):
    return plots.ARMS["teacher_xz" if arm == "teacher" else arm].label


# %% [markdown]
# ## Four tables
#
# Provodin et al. (2024, section 5) split the columns of four public tables into $x$ and $z$. They train on 70% of
# the rows, and test on the rest.
#
# | Set | Rows | $x$ | $z$ | $y$ |
# | --- | --- | --- | --- | --- |
# | Heart Disease | 253,680 | 6 answers on health, such as blood pressure and diabetes | age, income, days of poor health, difficulty walking | heart disease or attack |
# | NASA-NEO | 90,836 | an asteroid's diameter and speed | its miss distance and magnitude | hazardous |
# | Smoker or Drinker | 991,346, of which **we have 60,000** | 10 measurements, most of them blood tests | age, sex, weight, height, smoking | drinks |
# | Repeat Buyers | **not run** | the user's age and gender, the weekday, the item | clicks, and marking a favourite | a purchase |
#
# Four networks compete, each with one residual block of width 148. **No-PI** sees $x$. The **teacher** sees $x$ and
# $z$, also at prediction, so it cannot be deployed. The **student** learns the teacher's probabilities from $x$, with
# $T = \lambda = 1$. **TRAM** trains its features through a head that sees $z$. We add a placebo for each method:
# self-distillation and TRAM zeros.
#
# The metric is accuracy for two of the sets. For the others it is $2\,\text{AUC} - 1$, which is 0 for a random
# ranking and 1 for a perfect one.
#
# ## Figure 4

# %% tags=["hide-input"] mystnb={"figure": {"caption": "Provodin's Figure 4: the metric and the loss during training, on 10,000 fixed test rows. Means of 10 seeds with 95% intervals; the first steps are off the scale. Smoker or Drinker uses 60,000 of its 991,346 rows."}, "image": {"alt": "Six panels against training steps. On all three sets the teacher is clearly best, and no-PI, the student and both placebos end together. TRAM ends with them on NASA-NEO, a little behind on Heart Disease, and well behind on Smoker or Drinker."}}
figure, axes = plt.subplots(2, 3, sharex=True, figsize=(7.5, 5.6))
for pair, task in zip(axes.T, TASKS, strict=True):
    for ax, column in zip(pair, [METRIC[task], "loss"], strict=True):
        curves = Scores(shown, column).where(task=task, test_rows="curve")
        steps = sorted(set(curves.table["steps"]))[1:]
        for arm in ["teacher", "self", "tram_zeros", "tram", "student", "no_pi"]:
            means = {step: curves.mean(arm, steps=step) for step in steps}
            look = {"teacher": "teacher_xz", "student": "student_xz"}.get(arm, arm)
            plots.curve(ax, look, means, marker=None, linewidth=1.2)
        settled = curves.table.query("steps >= 200").groupby(["arm", "steps"])[column]
        low, high = settled.mean().min(), settled.mean().max()
        ax.set_ylim(low - (high - low) / 6, high + (high - low) / 6)
        ax.set_ylabel(UNITS.get(column, "cross-entropy"))
    pair[0].set_title(NAMES[task].replace(" (", "\n("))
    pair[1].set_xlabel("steps")
plots.legend(figure, columns=3)

# %% [markdown]
# ## Table 2
#
# The final models, on all the test rows. Ours are means of 10 seeds. Beside them stand the paper's table, and the
# means of the logs that the authors released.


# %% tags=["remove-input"]
def beside_published(task):
    for position, arm in enumerate(ARMS):
        line = {"Set": "" if position else NAMES[task], "Model": label(arm)}
        for part, (name, column, scale, digits) in enumerate(
            [("Metric", METRIC[task], 100, 2), ("Loss", "loss", 1, 4)]
        ):
            ours = "not run"
            if task in TASKS:
                ours = f"{scale * final(results, task, column).mean(arm).mean:.{digits}f}"
            paper, logs = (
                scale * row[task][part][position] for row in (PUBLISHED, LOGGED)
            )
            line[f"{name}, ours"] = ours
            line[f"{name}, published (logs)"] = (
                f"{paper:.{digits}f} ({logs:.{digits}f})"
            )
        yield line


def largest_gap(part, column):
    return max(
        abs(final(results, task, column).mean(arm).mean - logged)
        for task in ["heart", "neo"]
        for arm, logged in zip(ARMS, LOGGED[task][part], strict=True)
    )


Markdown(f"""
{table(line for task in [*TASKS, "repeat-buyers"] for line in beside_published(task))}

On Heart Disease and NASA-NEO, our means lie within {100 * largest_gap(0, None):.2f} points and {largest_gap(1, "loss"):.4f} of the logs.
Smoker or Drinker shows the published pattern on a sixteenth of the rows.
""")

# %% [markdown]
# Repeat Buyers needs an account, and we have not had it. Its figures above are the authors' alone. If you have
# [its two files](../book/data.md), this runs it:
#
# ```sh
# lupi run real-data --set tasks=repeat-buyers
# ```
#
# ## No gain, within what margin?
#
# A difference that is not significant is not yet "no gain". We say that a method has none if the whole interval of
# its gain lies below **one point**, in accuracy and in $2\,\text{AUC} - 1$. The networks of one seed share their first
# weights and their batches, so the intervals are paired.


# %% tags=["remove-input"]
def gain(task, arm, column=None, over="no_pi"):
    return final(shown, task, column).gain(arm, over)


gains = table(
    {
        "Gain over no-PI, points": label(arm),
        **{NAMES[task]: f"{gain(task, arm):+.2f}" for task in TASKS},
    }
    for arm in ["student", "self", "tram", "tram_zeros", "teacher"]
)
Markdown(f"""
{gains}

No method's interval comes near a gain of one point. The teacher is ahead on every set, and its student keeps almost none of
that lead. Its best showing is in the other metric on Smoker or Drinker, where 2·AUC − 1 gains
{gain("smoker", "student", "normalised_auc"):+.2f}. TRAM is behind no-PI on Smoker or Drinker, and a little on Heart Disease, while TRAM zeros hardly is.

In the figure, the student's loss does fall sooner than no-PI's. So does that of self-distillation, whose teacher never
saw $z$: soft labels speed up training, and both had a finished teacher to start from.

As in the paper, the seeds share one split. So these intervals cover the luck of training, and not that of drawing
the rows.
""")

# %% [markdown]
# ## Could any method have won?
#
# It is tempting to read the teacher's lead as the prize. It is not. A deployed model is a function of $x$, and none has
# a lower cross-entropy than $p(y \mid x)$. For any model $q$, the loss splits into three parts:
#
# $$
# \underbrace{H(y \mid x, z)}_{\text{a perfect teacher}}
# + \underbrace{I(y; z \mid x)}_{\text{out of reach without } z}
# + \underbrace{\mathbb{E}\, \mathrm{KL}\big(p(y \mid x) \,\Vert\, q(y \mid x)\big)}_{\text{the room}} .
# $$
#
# The teacher's lead estimates the second part. Privileged information can shrink only the third, which more rows shrink
# too. To see how much of it is left, we try quite different models of $x$.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "The networks beside other models, with 95% intervals over 10 seeds, most of them narrower than their dots. Only the last two rows see z at prediction. Smoker or Drinker uses 60,000 of its 991,346 rows."}, "image": {"alt": "Three panels of dots. No-PI, the student and gradient boosting on x stand nearly in one column on each set, and the two models that see z stand far to the right. On NASA-NEO the majority class is in the same column as no-PI."}}
rivals = [
    "majority",
    "no_pi",
    "student",
    "tram",
    "boosting",
    "teacher",
    "boosting_xz",
]
figure, axes = plt.subplots(1, 3, sharey=True, figsize=(7.5, 3.3))
for ax, task in zip(axes, TASKS, strict=True):
    scores = final(shown, task)
    plots.forest(
        ax, {arm.replace("teacher", "teacher_xz"): scores.mean(arm) for arm in rivals}
    )
    ax.axvline(scores.mean("no_pi").mean, color="0.3", linestyle=":", linewidth=1)
    ax.set(title=NAMES[task].replace(" (", "\n("), xlabel=UNITS[METRIC[task]])
    majority, lowest, *_, highest = sorted(scores.mean(arm).mean for arm in rivals)
    if lowest - majority > 5:
        ax.set_xlim(lowest - 3, highest + 1)
        ax.text(lowest - 2.9, 0, f"← {majority:.0f}", va="center")
plt.show()

# %% tags=["remove-input"]
heart, neo = final(shown, "heart"), final(shown, "neo")
ceiling = gain("heart", "lookup_on_test")
Markdown(f"""
**On Heart Disease we can bound the score on this test set.** Its $x$ is six categories, with 240 combinations in all. A lookup table
of each combination's rate in the training rows scores {heart.mean("lookup").mean:.2f}, beside no-PI's {heart.mean("no_pi").mean:.2f}.
Now cheat, and fill the table from the *test* rows. No function of $x$ can rank those rows better, and it scores
{heart.mean("lookup_on_test").mean:.2f}. So on these test rows, no model of these six columns could have led our no-PI by more than {ceiling.mean:.1f} points of
2·AUC − 1. That bounds one metric on one test set. It is not the ceiling of the population, which it tends to overstate, because the
table has also fitted the test rows' noise. And it says nothing of a no-PI that had fewer rows to learn from.

**On NASA-NEO, accuracy says almost nothing.** Calling every asteroid harmless scores {neo.mean("majority").mean:.2f}%, and no-PI scores
{neo.mean("no_pi").mean:.2f}%. The networks do learn, as the AUC shows.
""")

# %% tags=["remove-input"]
ranks = {
    task: final(results, task, "normalised_auc") for task in ["neo", "neo-apart"]
}
auc = {
    (task, arm): (1 + scores.mean(arm).mean) / 2
    for task, scores in ranks.items()
    for arm in rivals
}
lines = table(
    {
        "NASA-NEO": label(arm),
        "AUC": f"{auc['neo', arm]:.4f}",
        "AUC, asteroids apart": f"{auc['neo-apart', arm]:.4f}",
        "Accuracy, asteroids apart": f"{final(shown, 'neo-apart', 'accuracy').mean(arm).mean:.2f}",
    }
    for arm in rivals
)
Markdown(f"""
A row of this table is one approach of an asteroid, and most asteroids come by several times. After the random split, over
80% of the test rows have their asteroid among the training rows too, with its diameter and its label. So we also split by asteroid.

{lines}

On the random split, gradient boosting leads no-PI by {auc["neo", "boosting"] - auc["neo", "no_pi"]:.3f} in AUC, which looks like room. With the
asteroids apart, that lead is gone. The likely cause is that trees can recognise an asteroid by its exact diameter.
The networks keep their order on both splits, so the paper's comparison stands.

One of the two privileged columns is no secret, either: the diameter in $x$ is a monotone function of the magnitude.

**On Smoker or Drinker** there is no such bound to compute. Gradient boosting differs from no-PI by {gain("smoker", "boosting"):+.2f}
points. Two unlike models that agree suggest little room, but do not prove it.
""")

# %% [markdown]
# ## Why does TRAM lose on Smoker or Drinker?
#
# TRAM's features are trained for $p(y \mid x, z)$. They need to hold only what $x$ adds *to $z$*. Whatever $x$ says about
# $y$ by way of $z$, the PI head gets from $z$ itself, so nothing asks the features to keep it. The deployed head has no $z$,
# and needs just that.
#
# We can build such a case. In these generated rows, $z$ says whether $|x_1|$ is large, and $y$ depends on $z$ and $x_2$.


# %%
def through_z(n, rng):
    x = rng.normal(size=(n, 2))
    z = np.where(np.abs(x[:, 0]) + 0.2 * rng.normal(size=n) > 0.67, 1.0, -1.0)
    return x, z, rng.random(n) < expit(1.5 * z + x[:, 1])


rng = np.random.default_rng(0)
(x, z, y), (new_x, new_z, new_y) = through_z(4000, rng), through_z(20_000, rng)
toy = {}
for name, given in {"TRAM": z, "TRAM zeros": 0 * z}.items():
    model = TRAMClassifier(epochs=20, random_state=0, device=device)
    toy[name] = model.fit(x, y, privileged=given).score(new_x, new_y)
    print(f"{name:11} accuracy {toy[name]:.3f}")

# %% [markdown]
# The true $z$ does harm. With zeros, the features had to learn $|x_1|$, and with $z$ they did not.
#
# Does the same happen with the patients? It would if blood tests tell of drinking largely by telling of sex, age and smoking.
# That makes three predictions. TRAM zeros should not lose. A stronger deployed head on TRAM's features should win some of the
# loss back, as far as the features still hold $x$ by accident. And a model that learns from $x$ only *what $z$ says* of $y$ should come
# close to no-PI.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "Smoker or Drinker, 60,000 of its 991,346 rows: test accuracy with 95% intervals over 10 seeds. The two stronger heads are fitted afterwards to TRAM's frozen features. The last row is gradient boosting from x to the probabilities of a model of y on z."}, "image": {"alt": "Dots on one accuracy axis. No-PI and TRAM zeros are highest, and TRAM is lowest with the model that goes through z alone. The two stronger heads lie in between, closer to no-PI."}}
smoker = final(shown, "smoker")
heads = [
    "no_pi",
    "tram_zeros",
    "tram",
    "tram_linear_head",
    "tram_deep_head",
    "through_z",
]
figure, ax = plt.subplots(figsize=(7.5, 2.8))
plots.forest(ax, {arm: smoker.mean(arm) for arm in heads})
ax.set_xlabel(UNITS["accuracy"])
plt.show()

# %% tags=["remove-input"]
lost = -gain("smoker", "tram").mean
regained = {arm: gain("smoker", arm, over="tram").mean / lost for arm in heads[3:5]}
by_way_of_z = (
    gain("smoker", "through_z", over="majority").mean
    / gain("smoker", "no_pi", over="majority").mean
)
Markdown(f"""
The evidence is mixed. TRAM loses {lost:.1f} points, while TRAM zeros differs from no-PI by {gain("smoker", "tram_zeros"):+.2f}. So the
loss needs a $z$ that varies; we did not run a shuffled one here. A linear head that is solved to convergence regains {regained["tram_linear_head"]:.0%} of the loss, and
a head with a hidden layer {regained["tram_deep_head"]:.0%}: much is still in the features, in directions that the released head does
not learn in 1,000 steps. Most of the loss is thus a head that has not converged, and only the rest can be information that the features dropped. The route through $z$ alone gives {by_way_of_z:.0%} of no-PI's lead over the majority class, which still
leaves it {-gain("smoker", "through_z").mean:.1f} points behind.

We chose these two heads after a trial on one seed, scored on the same test rows. Take them as a diagnosis, and not as a
tuned method.
""")

# %% [markdown]
# ## Text, code and this run
#
# | | The paper's text | The released code and logs | This run |
# | --- | --- | --- | --- |
# | The split | by timestamp | random and stratified, with seed 42 | as released; NASA-NEO also by asteroid |
# | Training | 50 epochs of Adam at 0.001 | 1,000 steps of 1,024 rows, with a rate that warms up to 0.006 and decays | as released; `--set schedule=text` selects the text's, which we have not run at this scale |
# | Precision | | bfloat16 on a GPU | float32 |
# | Test scores | on the test data | means over 100 random batches of 1,024 test rows, so the published ± includes that noise | all test rows |
# | AUC | | ranks rows by the smaller of the two logits | ranks them by the probability |
# | Smoker or Drinker | about 900,000 patients | the whole file, less duplicates | 60,000 rows; `--set smoker_rows=all` takes the whole file |
# | Repeat Buyers' $z$ | clicks and adding to the cart | clicks and marking a favourite | as released, with the clicks' terciles from training rows only |
# | Repeat Buyers' teacher | | the student learns from the checkpoint with the best test loss | as released |
#
# A few entries of Table 2 differ from the logs, as the parentheses above show. On Heart Disease, the metrics of TRAM and
# distillation have changed places. The teacher on Smoker or Drinker has 73.08 for the logs' 73.80. None of this changes the
# paper's conclusion.
#
# ## Verdicts

# %% tags=["remove-input"]
chapter.verdicts()

# %% [markdown]
# ## What to take away
#
# - A teacher's lead shows that $z$ is informative. It does not show that there is anything to transfer.
# - Before trying LUPI, measure the room: compare a few unlike models of $x$, and the majority class.
# - On these three tables, with plentiful labels, the two methods add nothing. That says little of the case where rows are few, or of
#   the [large tasks on which others report gains](../book/related.md).
# - TRAM can do harm when $x$ predicts $y$ by way of $z$, as our generated rows show. That may be part of its loss on Smoker or Drinker.
#
# **Try it.** In `through_z`, raise the noise from 0.2 to 2, so that $x_1$ says little about $z$. What happens to the gap between
# TRAM and TRAM zeros?

# %% tags=["remove-cell"]
# What the text says in words.
assert toy["TRAM"] < toy["TRAM zeros"] - 0.05
assert 0 < ceiling.mean < 1
assert all(
    gain(task, arm).high < 0.1 for task in TASKS for arm in ["student", "tram"]
)
assert gain("heart", "tram").high < gain("heart", "tram_zeros").low
assert auc["neo", "boosting"] > auc["neo", "no_pi"] + 0.005
assert auc["neo-apart", "boosting"] < auc["neo-apart", "no_pi"]
assert (
    abs(gain("neo", "no_pi", over="majority").mean) < 0.1
    and auc["neo", "no_pi"] > 0.85
)
assert abs(gain("smoker", "boosting").mean) < 1
assert abs(gain("smoker", "tram_zeros").mean) < lost / 4
assert all(0.5 < share < 1 for share in regained.values()) and by_way_of_z > 0.8
