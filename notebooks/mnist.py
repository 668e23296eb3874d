# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # MNIST: a head start, and what it costs
#
# **Does a teacher who sees the sharp image improve a classifier of blurred digits?** After 50
# epochs it seems to, by 15 points in the original setting. But the baseline has not finished learning by then. Give it
# the epochs that the teacher used and it wins. Provodin et al. raised both objections, and their logs show both effects, as our runs do. When both are trained to the end, less than one
# point of the gain is left, and a plain logistic regression is about as good as either.

# %% tags=["parameters"]
mode = "check"
device = "auto"

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import Markdown
from scipy.special import softmax
from sklearn.datasets import load_digits

from lupi.datasets.mnist import reduce
from lupi.evaluation.evidence import interval
from lupi.methods.soft_targets import blend
from lupi.nets import MLP, Recipe, RMSprop, Run, cross_entropy, train
from lupi.replication.book import plots
from lupi.replication.book.chapter import Chapter
from lupi.replication.book.text import points, table
from lupi.replication.claims import mnist as claims
from lupi.replication.runs.scores import Scores

plots.use_style()
chapter = Chapter("mnist", mode, device)
sweep = Scores(chapter.load("mnist-sweep"), "accuracy")
curves = Scores(chapter.load("mnist"), "accuracy")

# %% [markdown]
# ## The claim
#
# Lopez-Paz et al. (2016) shrink the 28×28 digits of MNIST to 7×7. The small image is $x$ and the
# original is $z$. Teacher and student are networks with two hidden layers of 20 units, and both
# learn from the same 300 or 500 digits. In the released script, the student minimises
#
# $$
# (1 - \lambda)\, \mathrm{CE}\big(y, f(x)\big) + \lambda\, T^2\, \mathrm{CE}\big(s, f(x)\big), \qquad s = \operatorname{softmax}\big(g(z) / T\big),
# $$
#
# where CE is the cross-entropy. Lopez-Paz et al. report a significant gain over no-PI. Provodin et al.
# (2024) answer that the script stops after 50 epochs, and that the gain disappears if all models
# train longer.
#
# Note the factor $T^2$. At $T = 10$ and $\lambda = 0.5$ the soft labels weigh 100 times as much as
# the hard ones, so the student is in effect taught by the teacher alone.
#
# ## A small version
#
# scikit-learn comes with 1,797 real handwritten digits of 8×8 pixels. They are not MNIST, but they
# need no download. We take the full image as $z$ and a 4×4 reduction as $x$, and train a teacher on
# 300 of them for 50 epochs.

# %%
digits = load_digits()
order = np.random.default_rng(0).permutation(len(digits.target))
images, y = digits.images[order] / 16, digits.target[order]
x, z = reduce(images, 4).reshape(-1, 16), images.reshape(-1, 64)
hard = np.eye(10)[y[:300]]

recipe = Recipe(
    MLP((20, 20)), cross_entropy, RMSprop.keras(0.001, 1e-7), batch_size=32
)
[teacher] = train(recipe, [Run("teacher", z[:300], hard)], epochs=[50], device=device)
logits = teacher.predict(z[:300])

# %% tags=["hide-input"] mystnb={"figure": {"caption": "One training digit as the teacher and the student see it, and the teacher's class probabilities at two temperatures. Note the different scales."}, "image": {"alt": "A digit at 8 by 8 pixels and at 4 by 4 pixels, and two bar charts of class probabilities. At temperature 1 one bar dominates. At temperature 10 all ten classes have a visible share."}}
figure, axes = plt.subplots(1, 4, figsize=(7.5, 2.1), width_ratios=[1, 1, 1.6, 1.6])
for ax, image, title in zip(
    axes, [images[0], x[0].reshape(4, 4)], ["z", "x"], strict=False
):
    ax.imshow(image, cmap="gray_r")
    ax.set(title=f"{title} (a {y[0]})", xticks=[], yticks=[])
    ax.spines[:].set_visible(True)
for ax, T in zip(axes[2:], [1, 10], strict=True):
    ax.bar(range(10), softmax(logits[0] / T), color=plots.ARMS["teacher"].colour)
    ax.set(title=f"soft label, T = {T}", xlabel="digit", xticks=range(10))

# %% [markdown]
# At $T = 1$ the soft label is nearly the hard one, since the teacher has fitted its training rows.
# At $T = 10$ it ranks all ten digits by how much this one resembles them. The student gets ten
# numbers from each row in place of one.
#
# Now we train students and no-PI models side by side, from eight initialisations each. `train` runs
# all sixteen networks as one stacked computation, and `blend` folds the two loss terms into one
# target and one weight.

# %%
T, imitation = 10, 0.5
target, weight = blend(
    hard, softmax(logits / T, axis=1), 1 - imitation, imitation * T**2
)

runs = [Run(seed, x[:300], hard) for seed in range(8)]
runs += [Run(seed, x[:300], target, weight) for seed in range(8)]
epochs = [10, 20, 50, 100, 200, 400]

small = {arm: {epoch: [] for epoch in epochs} for arm in ["no_pi", "student"]}
for model in train(recipe, runs, epochs, device):
    accuracy = np.mean(model.predict(x[300:]).argmax(axis=1) == y[300:])
    small["no_pi" if model.index < 8 else "student"][model.epoch].append(accuracy)

# %% tags=["hide-input"] mystnb={"figure": {"caption": "The small version, on scikit-learn's digits. Means of eight initialisations on one training set, with 95% intervals."}, "image": {"alt": "Test accuracy against epochs. The student rises earlier than no-PI, and no-PI catches up with longer training."}}
figure, ax = plt.subplots(figsize=(5.5, 3))
for arm, accuracies in small.items():
    plots.curve(
        ax, arm, {epoch: interval(values) for epoch, values in accuracies.items()}
    )
plots.log_axis(ax, epochs, "epochs")
ax.set_ylabel("test accuracy")
ax.legend()
plt.show()
# %% [markdown]
# The student learns sooner, and no-PI catches up. What you conclude depends on where you stop. Let
# us see whether MNIST behaves in the same way.
#
# ## The original sweep
#
# Lopez-Paz et al. tried six temperatures and eleven imitation weights, at 50 epochs with batches of
# 128. With 300 rows, that is only 150 gradient steps. We ran the grid with 30 seeds to their 10.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "The sweep on MNIST at 50 epochs. Top: against the imitation weight. Bottom: against the temperature, with students averaged over all λ > 0 and the placebos at λ = 0.5. Means of 30 seeds with 95% intervals."}, "image": {"alt": "Four panels, for 300 and 500 rows. Accuracy jumps from λ = 0 to 0.1 and is flat beyond. Against temperature it peaks at 10 to 20, close to the published marks, well above no-PI and the placebos and well below the teacher."}}
imitations = sorted(sweep.table["imitation"].dropna().unique())
temperatures = list(claims.SWEEP_STUDENTS[300])
figure, axes = plt.subplots(2, 2, sharey="row", figsize=(7.5, 6.6))
for (top, bottom), n in zip(axes.T, claims.SIZES, strict=True):
    scores = sweep.where(n=n)
    for T, colour in zip(temperatures, plots.shades(6), strict=True):
        means = {
            w: scores.mean("student", temperature=T, imitation=w) for w in imitations
        }
        plots.curve(
            top, "student", means, color=colour, label=f"student, T = {T}", marker=""
        )
    top.set(title=f"n = {n}", xlabel="imitation weight λ (0 is no-PI)")

    plots.curve(
        bottom,
        "student",
        {T: claims.sweep_students(sweep, n, T) for T in temperatures},
    )
    plots.published(bottom, "student", claims.SWEEP_STUDENTS[n])
    for arm in ["self", "shuffled"]:
        plots.curve(
            bottom, arm, {T: scores.mean(arm, temperature=T) for T in temperatures}
        )
    for arm, logged in [
        ("teacher", claims.SWEEP_TEACHER),
        ("no_pi", claims.SWEEP_NO_PI),
    ]:
        plots.level(bottom, arm, scores.mean(arm, epochs=50))
        plots.published(bottom, arm, {50: logged[n]})
    plots.log_axis(bottom, temperatures, "temperature T")
for ax in axes[:, 0]:
    ax.set_ylabel("test accuracy")
plots.legend(figure, diamonds="Lopez-Paz's log (published)")

# %% tags=["remove-input"]
Markdown(f"""
The gain is there. With 300 rows, no-PI scores {sweep.mean("no_pi", n=300, epochs=50).mean:.3f} and the
students at $T = 10$ score {claims.sweep_students(sweep, 300, 10).mean:.3f}. There, any $\\lambda$ above 0 does
about equally well, as the factor $T^2$ led us to expect. But a classifier that gets half the digits
wrong has hardly begun to learn: after 100 epochs, no-PI is at
{sweep.mean("no_pi", n=300, epochs=100).mean:.3f}.
""")

# %% [markdown]
# ## Training for longer
#
# Provodin et al.'s script fixes $T = 10$ and $\lambda = 0.5$, and varies the number of epochs, which teacher and
# student share. Their batches hold 32 rows, so an epoch has about four times as many steps as above. Here
# is their Figure 1, from 100 seeds.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "Provodin's Figure 1 on MNIST, continued to 400 epochs. Means of 100 seeds; the 95% intervals are barely wider than the lines. Self-distillation lies almost on no-PI."}, "image": {"alt": "Two panels of test accuracy against epochs, for 300 and 500 rows. The student starts well above no-PI, and the two nearly meet by 200 epochs, near the level of logistic regression. Published values lie on our curves."}}
epochs = list(claims.LOGGED[300])
figure, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 4))
for ax, n in zip(axes, claims.SIZES, strict=True):
    for column, arm in enumerate(claims.ARMS):
        plots.curve(ax, arm, {e: curves.mean(arm, n=n, epochs=e) for e in epochs})
        plots.published(
            ax, arm, {e: claims.LOGGED[n][e][column] for e in claims.FIGURE_EPOCHS}
        )
    plots.level(ax, "logistic_l2", curves.mean("logistic_l2", n=n))
    ax.set_title(f"n = {n}")
    plots.log_axis(ax, epochs, "epochs")
axes[0].set_ylabel("test accuracy")
plots.legend(figure, columns=3, diamonds="Provodin's log (published)")


# %% tags=["remove-input"]
def gain(n, epochs, arm="student", over="no_pi"):
    return curves.gain(arm, over, n=n, epochs=epochs)


def row(n, epochs):
    logged = dict(zip(claims.ARMS, claims.LOGGED[n][epochs], strict=True))
    means = {
        title: f"{curves.mean(arm, n=n, epochs=epochs).mean:.3f} ({logged[arm]:.3f})"
        for title, arm in [
            ("Teacher", "teacher"),
            ("No-PI", "no_pi"),
            ("Student", "student"),
        ]
    }
    return {
        "n": n,
        "Epochs": epochs,
        **means,
        "Student minus no-PI": f"{gain(n, epochs):+.3f}",
    }


logistic = [curves.mean("logistic_l2", n=n).mean for n in claims.SIZES]
final = [curves.mean("student", n=n, epochs=400).mean for n in claims.SIZES]
Markdown(f"""
Mean test accuracy, with the mean of Provodin et al.'s log in parentheses:

{table(row(n, e) for n in claims.SIZES for e in claims.FIGURE_EPOCHS)}

With 300 rows, the gain falls from {points(gain(300, 50).mean)} points at 50 epochs to
{points(gain(300, 200).mean)} at 200. It does not quite reach zero. At 400 epochs it is
{gain(300, 400):+.4f} with 300 rows and {gain(500, 400):+.4f} with 500: inside our margin of one point,
but real.

Two more things show in the figure. No-PI ends slightly *above* the teacher: with so few rows the sharp
image is no advantage to this network, and the teacher is the better model only while no-PI is
undertrained. And logistic regression on the small images scores {logistic[0]:.3f} and
{logistic[1]:.3f}, against {final[0]:.3f} and {final[1]:.3f} for the students after 400 epochs.
""")

# %% [markdown]
# ## The teacher is not free
#
# A student at 50 epochs stands on a teacher that also trained for 50. Provodin et al. point out that
# the fair rival is therefore no-PI at 100. That count is still kind to distillation, because an epoch
# of the teacher, with 784 inputs to the student's 49, takes more arithmetic.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "The student's accuracy minus no-PI's, when no-PI trains for as many epochs as the student, and when it trains for as many as student and teacher together. Paired 95% intervals over 100 seeds."}, "image": {"alt": "Two panels of the student's gain against epochs. At equal epochs the gain starts high and falls toward zero. With the teacher's epochs counted, it is negative up to 100 epochs and slightly positive from 300."}}
figure, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.3))
for ax, n in zip(axes, claims.SIZES, strict=True):
    plots.curve(ax, "student", {e: gain(n, e) for e in epochs}, label="equal epochs")
    charged = {e: claims.gain_at_equal_cost(curves, n, e) for e in epochs}
    plots.curve(
        ax,
        "student",
        charged,
        label="teacher's epochs counted",
        linestyle=":",
        marker="s",
    )
    ax.axhline(0, color=plots.ARMS["no_pi"].colour, linewidth=1)
    ax.set_title(f"n = {n}")
    plots.log_axis(ax, epochs, "the student's epochs")
axes[0].set_ylabel("accuracy minus no-PI's")
plots.legend(figure)

# %% [markdown]
# Wherever the gain is large, spending the same epochs on no-PI is better still. Only the small
# remainder after long training survives the charge.
#
# ## Where does the head start come from?
#
# At $T = 10$, self-distillation gives no head start, which seems to credit $z$. (At $T = 5$ in the
# sweep, it does give one.) But that placebo is unfair in its
# own way. A teacher on $x$ is as undertrained after 50 epochs as no-PI is, while the teacher on $z$
# has all but converged. So we add a teacher on $x$ that has converged further, by giving it ten times
# the learning rate, and we give no-PI that rate too.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "Each arm's accuracy minus that of no-PI, with every network trained for 50 epochs. Only the student makes use of z. Paired 95% intervals over 100 seeds."}, "image": {"alt": "Two dot plots. Self-distillation gains nothing, and shuffled z and a teacher that says zero lose. Self-distillation from a faster teacher gains much of what the student does. No-PI with ten times the rate gains more than the student."}}
arms = ["student", "self", "self_fast", "shuffled", "zeros", "no_pi_fast"]
figure, axes = plt.subplots(1, 2, sharey=True, sharex=True, figsize=(7.5, 2.9))
panels = {f"n = {n}": {arm: gain(n, 50, arm) for arm in arms} for n in claims.SIZES}
plots.forests(axes, panels, "accuracy minus no-PI's")

# %% tags=["remove-input"]
Markdown(f"""
A faster teacher that never sees $z$ gives {points(gain(300, 50, "self_fast").mean)} of the student's
{points(gain(300, 50).mean)} points with 300 rows, and {points(gain(500, 50, "self_fast").mean)} of
{points(gain(500, 50).mean)} with 500. So much of the head start comes from having a teacher that is
further along, whatever it looks at. And no teacher is needed: with the higher rate, no-PI gains
{points(gain(300, 50, "no_pi_fast").mean)} and {points(gain(500, 50, "no_pi_fast").mean)} points by itself.

The remainder after long training is different: no placebo gives it. At 400 epochs, the best network
without $z$ is no-PI with the higher rate, and the student leads it by
{gain(300, 400, over="no_pi_fast"):+.4f} and {gain(500, 400, over="no_pi_fast"):+.4f}. That may be
transfer. It is also less than one digit in 200, and with 300 rows logistic regression is better still.
""")

# %% [markdown]
# ## A collapse in the logs
#
# Provodin et al.'s figure ends at 200 epochs, and their log goes on to 400. There, many students score
# exactly 0.098, which is the share of zeros in the test set and what a network with NaN outputs
# would score. Our students do not collapse. Why did theirs?
#
# The script computes the soft labels from the logits $g_k$ as $e^{g_k/T} / \sum_j e^{g_j/T}$, in single precision, without
# first subtracting the largest logit. If all the logits of one row fall below about $-1{,}040$, this is
# $0/0$. Whether they can depends on a detail of RMSprop. The Keras of TensorFlow 2.13, which the authors pin, has two
# versions of it. With $V$ the running mean of a gradient's square, the default divides that gradient by
# $\sqrt{V + 10^{-7}}$, so the steps die away
# once the training rows are fitted. The legacy version divides by $\sqrt{V} + 10^{-7}$, and keeps
# stepping. We trained teachers both ways, and applied that softmax to their logits.

# %% tags=["remove-input"]
failures = Scores(curves.table, "soft_labels_nan")
rows = [
    {
        "n": n,
        "Epochs": e,
        "Students at 0.098 in the published log": f"{share:.0%}",
        "Our teachers with a NaN label, legacy form": f"{failures.of('teacher_legacy', n=n, epochs=e).mean():.0%}",
        "Default form": f"{failures.of('teacher', n=n, epochs=e).mean():.0%}",
    }
    for (n, e), share in claims.LOGGED_COLLAPSES.items()
]
Markdown(table(rows))

# %% [markdown]
# The legacy form fails at the same points and about as often, so this is the likely cause, though we
# cannot tell which form their run used. It is a numerical accident, says nothing about distillation,
# and does not touch the range that the paper shows.
#
# ## Text, code and this run
#
# | | The papers' text | The released scripts | This run |
# | --- | --- | --- | --- |
# | Loss | Lopez-Paz: cross-entropy. Provodin: squared error | cross-entropy in both | as released |
# | Weight of the soft labels | $\lambda$ | $\lambda T^2$ in both | as released |
# | $\lambda$ in Figure 1 | 1 | 0.5 | 0.5 |
# | Teacher's input | the full image | the full image | the same |
# | Batches | not stated | Keras's default: 128 for Lopez-Paz, 32 for Provodin | each script's own |
# | Repetitions | | 10 for Lopez-Paz; 100 or more in Provodin's log | 30 and 100, on the whole test set |
# | Past 200 epochs | not shown | logged, with collapses | shown, with a softmax that cannot underflow |
#
# We use PyTorch, with Keras's initialisation and its default form of RMSprop. Lopez-Paz et al. also
# have a semi-supervised experiment on CIFAR-10, which we have not run.
#
# ## Verdicts

# %% tags=["remove-input"]
chapter.verdicts()

# %% [markdown]
# ## What to take away
#
# - A gain at a fixed number of epochs may only be speed. Plot the learning curves until both are
#   flat.
# - Count the teacher's cost, and tune the baseline's learning rate.
# - A placebo must be as well trained as the thing that it stands in for.
#
# **Try it.** In the small version, train the teacher on `x` in place of `z`, first for 50 epochs and
# then for 400. Which of the two gives the student a head start?

# %% tags=["remove-cell"]
# What the text says in words.
lead = {
    e: np.mean(small["student"][e]) - np.mean(small["no_pi"][e])
    for e in small["no_pi"]
}
assert lead[20] > 0.03 and lead[400] < 0.01
assert softmax(logits[0]).max() > 0.8
for n, ordinary, student in zip(claims.SIZES, logistic, final, strict=True):
    assert gain(n, 50).low > 0.02 and abs(gain(n, 50, "self").mean) < 0.01
    assert (
        0 < gain(n, 400).low < gain(n, 400).high < 0.01
        and abs(ordinary - student) < 0.01
    )
    assert gain(n, 400, "no_pi", "teacher").low > 0
    assert all(
        claims.gain_at_equal_cost(curves, n, e).high < 0 for e in (30, 50, 100)
    )
    assert claims.gain_at_equal_cost(curves, n, 400).low > 0
    assert gain(n, 50, "self_fast").mean > 0.45 * gain(n, 50).mean
    assert gain(n, 50, "no_pi_fast", "student").low > 0
    rivals = ["no_pi", "no_pi_fast", "self", "self_fast", "shuffled", "zeros"]
    assert (
        min(rivals, key=lambda rival: gain(n, 400, over=rival).mean) == "no_pi_fast"
    )
    assert 0 < gain(n, 400, over="no_pi_fast").mean < 1 / 200
first_gain = (
    claims.sweep_students(sweep, 300, 10).mean
    - sweep.mean("no_pi", n=300, epochs=50).mean
)
assert round(first_gain, 2) == 0.15
assert logistic[0] > final[0] and sweep.mean("self", n=300, temperature=5).low > 0.49
for (n, e), share in claims.LOGGED_COLLAPSES.items():
    assert abs(failures.of("teacher_legacy", n=n, epochs=e).mean() - share) < 0.1
    assert not failures.of("teacher", n=n, epochs=e).any()
