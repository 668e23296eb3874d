# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The spiral
#
# **Can a teacher on $z$ help a neural network, by telling it which rows are easy?** Not on this spiral. The
# authors' notebook shows a large gain, and we get it too. But it stays when the teacher's weights are shuffled, or replaced
# by a single number. The weights are about 4 where the baseline's are 1, and that amounts to a longer step and a
# weaker penalty.

# %% tags=["parameters"]
mode = "check"
device = "auto"

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import Markdown
from matplotlib.colors import ListedColormap
from scipy.special import softmax

from lupi.datasets import spiral
from lupi.evaluation.evidence import interval
from lupi.nets import MLP, GradientDescent, Recipe, Run, cross_entropy, train
from lupi.replication.book import plots
from lupi.replication.book.chapter import Chapter
from lupi.replication.book.text import points, table
from lupi.replication.claims.spiral import PUBLISHED, RATE, STEPS, as_released
from lupi.replication.runs.scores import Scores

plots.use_style()
chapter = Chapter("spiral", mode, device)
results = chapter.load("spiral")
accuracy = as_released(results)

# %% [markdown]
# ## The data in both spaces
#
# Momeni and Tatwawadi (section II-C) carry the idea of the last chapter over to neural networks, and call the
# result LUPI-FNN. Their data is generated. Each class $k = 0, 1, 2$ has 300 rows, with radii $r$ evenly spaced
# from 0 to 1:
#
# $$
# \theta = \frac{2\pi k}{3} + 2\pi r + N(0, 0.4^2), \qquad x = (r \sin\theta,\; r \cos\theta), \qquad z = (r, \theta).
# $$
#
# The privileged angle is not wrapped to one turn, so $z$ unrolls the spiral into three straight bands.

# %%
rng = np.random.default_rng(0)
x, z, y = spiral.draw(300, noise=0.4, rng=rng)
labels = np.eye(3)[y]

# %% tags=["hide-input"] mystnb={"figure": {"caption": "One training set, as the student and the teacher see it. Colour and marker show the class."}, "image": {"alt": "Left: three interleaved spiral arms. Right: the same rows by radius and angle, where they form three parallel bands."}}
colours = ["#0072B2", "#E69F00", "#009E73"]


def scatter_classes(ax, columns, size=7):
    for k, marker in enumerate("o^s"):
        ax.scatter(*columns[y == k].T, s=size, c=colours[k], marker=marker, lw=0)


figure, (left, right) = plt.subplots(1, 2)
scatter_classes(left, x)
scatter_classes(right, z)
left.set(title="regular features x", xlabel="$x_1$", ylabel="$x_2$", aspect="equal")
right.set(title="privileged features z", xlabel="radius r", ylabel="angle θ")
plt.show()

# %% [markdown]
# ## The weights
#
# The teacher is a linear softmax classifier on $z$. Each row then gets a weight $c_i$ in the student's loss:
#
# $$
# L(w) = \frac{1}{n} \sum_i c_i\, \ell\big(f_w(x_i), y_i\big) + \frac{\kappa}{2} \lVert w \rVert^2 ,
# $$
#
# where $\ell$ is the cross-entropy. The report's text takes $c_i$ to be the teacher's **probability** of the
# row's class. The released notebook computes the probabilities too, but takes $c_i$ from the **largest logit**,
# the score before the softmax. We try both.

# %%
linear = Recipe(MLP(init="small"), cross_entropy, GradientDescent(0.4, 1e-4))
[teacher] = train(linear, [Run(0, z, labels)], [4000], device)
logits = teacher.predict(z)

weights = {
    "no_pi": np.ones(len(y)),
    "probability": softmax(logits, axis=1)[labels == 1],
    "logit": logits.max(axis=1),
}
weights["logit_shuffled"] = rng.permutation(weights["logit"])
print(
    f"the teacher is right on {np.mean(logits.argmax(axis=1) == y):.0%} of the rows"
)
for name in ("probability", "logit"):
    c = weights[name]
    print(f"{name:12} from {c.min():.2f} to {c.max():5.2f}, mean {c.mean():.2f}")

# %% tags=["hide-input"] mystnb={"figure": {"caption": "The two kinds of weight, as colours on the teacher's view of the rows. Note the scales."}, "image": {"alt": "Two scatter plots of the three bands. Probabilities are near 1 except where two bands meet. The largest logit is low throughout the middle band and rises to about 8 at the outer edges of the other two."}}
figure, axes = plt.subplots(1, 2, sharey=True)
for ax, name in zip(axes, ("probability", "logit"), strict=True):
    dots = ax.scatter(*z.T, c=weights[name], s=8, lw=0, vmin=0, cmap="viridis")
    figure.colorbar(dots)
    ax.set(title=plots.ARMS[name].label, xlabel="radius r")
axes[0].set_ylabel("angle θ")
plt.show()

# %% [markdown]
# The probability is low where two bands meet, as a measure of ease should be. The largest logit is something
# else. It is low all through the middle band, however safe a row is, and it is not confined to $[0, 1]$.
#
# ## Four students
#
# The student has 100 ReLU units, and takes 10,000 full-batch steps of size $\eta = 0.1$ with
# $\kappa = 0.001$. Cross-entropy is linear in its targets, so we weight a row by scaling its target. All four
# students start from the same weights. The test rows are noisier, as the authors' are, and ours are drawn afresh.

# %%
network = MLP((100,), init="small")
recipe = Recipe(network, cross_entropy, GradientDescent(rate=0.1, penalty=0.001))
runs = [Run(0, x, c[:, None] * labels) for c in weights.values()]
students = dict(zip(weights, train(recipe, runs, [10_000], device), strict=True))

test = spiral.draw(3000, noise=0.5, rng=rng)
right_share = {
    name: np.mean(student.predict(test.X).argmax(axis=1) == test.y)
    for name, student in students.items()
}

# %% tags=["hide-input"] mystnb={"figure": {"caption": "The four students' decision regions, with the training rows and the test accuracy of this one run."}, "image": {"alt": "Four panels of decision regions. With no weights and with probability weights, the regions cut across the arms near the centre and at the tips. With logit weights, true or shuffled, they follow the arms more closely."}}
ticks = np.linspace(-1.05, 1.05, 300)
plane = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
figure, axes = plt.subplots(2, 2, sharex=True, sharey=True, figsize=(6.6, 6.6))
for ax, (name, student) in zip(axes.flat, students.items(), strict=True):
    regions = student.predict(plane).argmax(axis=1).reshape(300, 300)
    ax.pcolormesh(ticks, ticks, regions, cmap=ListedColormap(colours), alpha=0.25)
    scatter_classes(ax, x, size=5)
    title = f"{plots.ARMS[name].label}: {right_share[name]:.2f}"
    ax.set(title=title, xlabel="$x_1$", ylabel="$x_2$", aspect="equal")
    ax.label_outer()
    ax.grid(False)

# %% [markdown]
# The two upper students have not finished learning the spiral. The two lower ones nearly have, although the last
# one's weights were dealt out at random.
#
# ## Over twenty seeds
#
# We add more controls. One keeps only the *size* of the logits, by giving their mean to every row. Another keeps
# only their *pattern*, by dividing them by their mean.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "Test accuracy with the notebook's settings: means of 20 seeds with 95% intervals. The diamonds are the notebook's one run, and the vertical line is the best that any rule on x can do."}, "image": {"alt": "A dot plot. No weights, probabilities and normalised logits score about 0.8. Logits score about 0.93, and shuffled or constant logits slightly more. The best possible is 0.96."}}
arms = ["no_pi", "probability", "probability_shuffled", "logit_normalised"]
arms += ["logit", "logit_shuffled", "constant"]
figure, ax = plt.subplots(figsize=(7.5, 3))
plots.forest(ax, {arm: accuracy.mean(arm) for arm in arms})
for arm, value in PUBLISHED.items():
    plots.published(ax, arm, {value: arms.index(arm)})
ax.axvline(spiral.best_accuracy(0.5), color="0.3", linestyle=":")
ax.set_xlabel("test accuracy")
plt.show()

# %% tags=["remove-input"]
size = accuracy.table.query("arm == 'logit'")["mean_weight"].mean()
lines = [
    {
        "Weights": plots.ARMS[arm].label,
        "Mean weight": f"{accuracy.where(arm=arm).table['mean_weight'].mean():.2f}",
        "Accuracy": f"{accuracy.mean(arm).mean:.3f}",
        "Gain over no-PI": f"{accuracy.gain(arm, 'no_pi'):+.3f}" if number else "",
    }
    for number, arm in enumerate(arms)
]
Markdown(f"""
{table(lines)}

The notebook's result reproduces. Every arm with a mean weight of {size:.1f} gains, and no arm with a mean weight near
1 does. What the teacher says about *which* rows matter is worth {accuracy.gain("logit", "logit_shuffled"):+.3f} against
the same weights shuffled, so it does a little harm.
""")

# %% [markdown]
# ## Why a constant weight helps
#
# Give every row the weight $c$. One step of gradient descent is then
#
# $$
# w \leftarrow w - \eta\,\big(c\, \nabla \bar\ell + \kappa w\big)
#   = w - c\eta\, \Big(\nabla \bar\ell + \frac{\kappa}{c}\, w\Big),
# $$
#
# where $\bar\ell$ is the unweighted mean loss. That is exactly the baseline, with a step $c$ times as long and a
# penalty $c$ times as weak. The authors do describe their weights as a learning rate for each row. What the
# comparison needs is a baseline with the same *average* rate.
#
# So we take the two effects apart. We run the baseline with longer steps, and with a quarter of the penalty.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "Left: test accuracy while training with steps of 0.1. Right: after 10,000 steps of other sizes. Means of 20 seeds, with 95% intervals."}, "image": {"alt": "Left: the baseline is still rising at the last step, a little faster with a weaker penalty, while logit and constant weights level off early and higher. Right: the baseline peaks near 0.89 at steps of 0.4 to 0.8, and probability weights stay just below it."}}
scores = Scores(results, "accuracy")
final, rates = scores.where(steps=STEPS), sorted(results["rate"].unique())
figure, (left, right) = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.8))
for arm in ["no_pi", "weak_penalty", "logit", "constant"]:
    steps = [step for step in results["steps"].unique() if step >= 1000]
    plots.curve(left, arm, {s: scores.mean(arm, rate=RATE, steps=s) for s in steps})
for arm in ["no_pi", "probability"]:
    plots.curve(right, arm, {rate: final.mean(arm, rate=rate) for rate in rates})
plots.log_axis(right, rates, "step size η")
left.set(xlabel="steps", ylabel="test accuracy")
plots.legend(figure, columns=3)


# %% tags=["remove-input"]
def tuned(arm):
    """Each seed takes the step size that reaches the lowest training objective."""
    rows = final.where(arm=arm).table
    chosen = rows.loc[rows.groupby("seed")["objective"].idxmin()]
    return chosen.set_index("seed")["accuracy"]


step_gain = interval(tuned("no_pi") - accuracy.of("no_pi"))
both_tuned = interval(tuned("probability") - tuned("no_pi"))
Markdown(f"""
The baseline is still climbing when it is stopped. Let each seed choose its step size by the lowest training
objective, which uses neither $z$ nor test rows. That alone gains {points(step_gain.mean)} points, for an accuracy
of {interval(tuned("no_pi"))}. The weaker penalty alone gains {points(accuracy.gain("weak_penalty", "no_pi").mean)}.
The constant weight does both, and gains {points(accuracy.gain("constant", "no_pi").mean)}.

The probabilities are below 1, so they shorten the step. Does that hide a benefit? With the step size chosen
for both arms, their gain is {both_tuned:+.3f}. We found no setting here in which the text's weights give its 3%, but
the text does not say which settings it used, so this does not refute it.
""")

# %% [markdown]
# ## Text, code and this run
#
# | | The report's text | The released notebook | This run |
# | --- | --- | --- | --- |
# | Weight of a row | probability of its class | largest logit; the notebook's prose says largest probability | probability of its class, and largest logit |
# | Gain | 3% on average | 0.82 to 0.93 | see above |
# | Test rows | | 900 with noise 0.5, from the training rows' seed, so their noise is the training noise stretched | 9,000 fresh ones with noise 0.5 |
# | Initial weights | | drawn anew for each network | shared by the arms of a seed |
# | Runs | an average | one | 20 |
#
# The authors call the method a heuristic, and write that experiments with real data are needed to confirm it.
#
# ## Verdicts

# %% tags=["remove-input"]
chapter.verdicts()

# %% [markdown]
# ## What to take away
#
# - Row weights have a size as well as a pattern. The size changes the step and the penalty, so divide weights by
#   their mean before you compare.
# - Shuffling the weights is a one-line control, and here it settles the question.
# - A problem that is easy in $z$ need not become easier in $x$ through row weights. This student still had to bend its
#   boundary around the spiral.
#
# **Try it.** Give hard rows *more* weight: add `2 - weights["probability"]`, divided by its mean, to `weights`.
# Does it beat its own shuffled copy?

# %% tags=["remove-cell"]
# What the text says in words.
assert 3.5 < size < 4.5 and weights["logit"].max() > 7
assert weights["logit"][y == 1].max() < size
assert min(right_share["logit"], right_share["logit_shuffled"]) > 0.9
assert max(right_share["no_pi"], right_share["probability"]) < 0.86
assert all(accuracy.gain(arm, "no_pi").high < 0 for arm in arms[1:4])
assert all(accuracy.gain(arm, "no_pi").low > 0.08 for arm in arms[4:])
assert accuracy.gain("logit", "logit_shuffled").high < 0
assert all(final.gain("probability", "no_pi", rate=r).mean < 0.03 for r in rates)
assert (
    interval(accuracy.of("no_pi") - scores.of("no_pi", rate=RATE, steps=8000)).low > 0
)
