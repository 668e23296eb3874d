# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # SARCOS: an error that rewards predicting nothing
#
# **Does distillation help to predict the torques of a robot arm?** Not in the published setting.
# The published curves reproduce, but the quantity that they plot is not the mean squared error: it
# compares every prediction with every target, and a constant minimises it. Scored row by row, the
# same students come out almost in the reverse order, and the best is the one that ignores its teacher. Provodin et al.
# showed that the published gain is not transfer. The fault in the error is our addition.

# %% tags=["parameters"]
mode = "check"
device = "auto"

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import Markdown
from sklearn.linear_model import LinearRegression

from lupi.evaluation.evidence import interval, typeset
from lupi.replication.book import plots
from lupi.replication.book.chapter import Chapter
from lupi.replication.book.text import table
from lupi.replication.claims import sarcos as claims

plots.use_style()
chapter = Chapter("sarcos", mode, device)
results = chapter.load("sarcos")
all_pairs = claims.over_torques(results, "all_pairs")
mse = claims.over_torques(results, "mse")

# %% [markdown]
# ## The claim
#
# The SARCOS data describes a robot arm with seven joints. Each row has 21 inputs and the seven
# torques at the joints. Lopez-Paz et al. (2016) predict one torque $y$ from the inputs $x$, and use
# the other six torques as $z$. All columns are standardised, so always predicting 0 has an error of
# about 1.
#
# A teacher $g$ learns $y$ from $z$ on 300 rows. In the released script, the student $f$ then
# minimises
#
# $$
# (1 - \lambda)\,\big(f(x) - y\big)^2 + \lambda\,\Big(f(x) - \frac{g(z)}{T}\Big)^2 ,
# $$
#
# averaged over the rows, for six temperatures $T$ and eleven imitation weights $\lambda$. With 7
# torques and 10 repetitions, that is 4,620 students. The paper reports that the error falls as
# $\lambda$ grows, and that at the right temperature the student matches its teacher.
#
# ## The temperature shrinks the target
#
# For a classifier, the temperature divides logits, and the softmax turns the result back into
# probabilities. A regression has no softmax. Expand the two squares, and the loss is, up to a
# constant, the squared distance from one blended target:
#
# $$
# \tilde y = (1 - \lambda)\, y + \frac{\lambda}{T}\, g(z) .
# $$
#
# If the teacher is good, so that $g(z) \approx y$, the student learns $y$ times
# $1 - \lambda + \lambda / T$. At $\lambda = 1$ and $T = 50$ it is trained to predict a fiftieth
# of the torque, which is nearly zero.
#
# Provodin et al. (2024, Appendix B) found this. They show that the error improves as the targets
# approach zero, and that all zeros do best, which they put down to the experiment's set-up. That
# leaves a puzzle. Why should a model that predicts nothing beat one that has learnt the torque?
#
# ## The error compares all pairs
#
# The answer is a shape. Both released scripts subtract a vector of $N$ test targets from a column
# of $N$ predictions. Provodin et al. reran the original script, and so inherited that line. Here is what NumPy does with that, for three perfect predictions:

# %%
y = np.array([-1.0, 0.0, 1.0])  # shape (3,)
predictions = y[:, None]  # shape (3, 1), as a network returns it

print(predictions - y)
print(f"mean of the squares: {np.mean((predictions - y) ** 2):.2f}")

# %% [markdown]
# The two shapes broadcast to a matrix, with no warning. Its diagonal holds the errors that we want.
# Every other entry compares one row's prediction with another row's target.
#
# Write $\bar p$ and $\bar y$ for the means of the predictions $p_i$ and of the targets $y_j$, and
# split each difference as $p_i - y_j = (p_i - \bar p) - (y_j - \bar y) + (\bar p - \bar y)$. Square
# it and average over $i$ and $j$. The three cross terms vanish, because each contains a deviation
# that averages to zero over its own index. What remains is
#
# $$
# \frac{1}{N^2} \sum_{i,j} (p_i - y_j)^2 = \operatorname{Var}(p) + \operatorname{Var}(y) + (\bar p - \bar y)^2 .
# $$
#
# We call this the **all-pairs error**. It does not depend on which prediction belongs to which row,
# so it cannot tell a perfect model from one whose predictions are shuffled. It only penalises
# predictions for varying. On standardised targets, a constant 0 scores 1 and a perfect model
# scores 2.
#
# ## The two faults together
#
# We can now produce a falling curve with no robot and no network. We generate a linear problem,
# give the student a perfect teacher, and score it both ways.

# %%
rng = np.random.default_rng(0)
x = rng.normal(size=(1300, 5))
y = x.sum(axis=1) + rng.normal(size=1300)
y = (y - y.mean()) / y.std()
x_train, y_train, x_test, y_test = x[:300], y[:300], x[300:], y[300:]

T, teacher, toy = 50, y_train, {}
for imitation in [0, 0.5, 1]:
    target = (1 - imitation) * y_train + imitation * teacher / T
    p = LinearRegression().fit(x_train, target).predict(x_test)
    pairs, rows = np.mean((p[:, None] - y_test) ** 2), np.mean((p - y_test) ** 2)
    toy[imitation] = pairs, rows
    print(f"λ = {imitation:<3}  all pairs {pairs:.2f}  row by row {rows:.2f}")

# %% [markdown]
# As $\lambda$ grows, the student gets much worse and the all-pairs error says that it improves. The
# temperature pulls the predictions to zero, and the error rewards that. With a perfect teacher it
# takes both faults to get this curve. A weak teacher's predictions already vary less than $y$, so
# on the real data we should expect a smaller fall even at $T = 1$.
#
# ## The whole grid
#
# We trained the 4,620 students on the real data, and scored each both ways.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "The same 4,620 students under two errors; lower is better. Means over 7 torques and 10 seeds, with 95% intervals over the seeds."}, "image": {"alt": "Two panels of error against the imitation weight, with one curve for each temperature. The all-pairs error falls from 1.8 to 1 and matches the published marks. The row-by-row error rises from 0.18 to 1."}}
figure, axes = plt.subplots(1, 2, figsize=(7.5, 4.1))
for ax, scores in zip(axes, [all_pairs, mse], strict=True):
    grid = claims.students(scores)
    for T, colour in zip(claims.LOGGED_STUDENTS, plots.shades(6), strict=True):
        errors = {
            imitation: interval(column) for imitation, column in grid[T].items()
        }
        plots.curve(
            ax, "student", errors, color=colour, label=f"student, T = {T}", marker=""
        )
        if scores is all_pairs:
            logged = zip(
                claims.LOGGED_IMITATIONS, claims.LOGGED_STUDENTS[T], strict=True
            )
            plots.published(ax, "student", dict(logged), color=colour)
    plots.level(ax, "teacher", scores.mean("teacher", epochs=50))
    plots.level(ax, "predict_zero", scores.mean("predict_zero"))
    ax.set_xlabel("imitation weight λ (0 is no-PI)")
axes[0].set(title="As the scripts score them", ylabel="all-pairs error")
axes[1].set(title="Row by row", ylabel="mean squared error")
plots.legend(figure, columns=3, diamonds="Provodin's log (published)")

# %% tags=["remove-input"]
by_pairs, by_row = claims.students(all_pairs).mean(), claims.students(mse).mean()
rows = [
    {
        "Model": "no-PI (λ = 0)"
        if imitation == 0
        else f"student, T = {T}, λ = {imitation:g}",
        "Provodin's log": f"{claims.LOGGED_STUDENTS[T][claims.LOGGED_IMITATIONS.index(imitation)]:.3f}",
        "Ours, all pairs": f"{by_pairs[T, imitation]:.3f}",
        "Ours, row by row": f"{interval(claims.students(mse)[T, imitation])}",
    }
    for T, imitation in [(1, 0), (1, 0.5), (1, 1), (10, 0.5), (2, 1), (50, 1)]
]
for name, arm, logged, where in [
    ("teacher", "teacher", claims.LOGGED_TEACHER, {"epochs": 50}),
    ("predicting 0", "predict_zero", claims.LOGGED_ZERO, {}),
]:
    values = [name, f"{logged:.3f}", f"{all_pairs.mean(arm, **where).mean:.3f}"]
    rows.append(
        dict(zip(rows[0], [*values, f"{mse.mean(arm, **where)}"], strict=True))
    )
Markdown(f"""
The left panel has the published curves: ours pass through the authors' logged values.
The right panel is what happened to the students. No-PI has an error of {by_row[1, 0]:.3f}. The
student that the left panel ranks first has {by_row[by_pairs.idxmin()]:.3f}, or
{by_row[by_pairs.idxmin()] / by_row[1, 0]:.1f} times as much. Across the 66 settings, the rank
correlation of the two errors is {typeset(by_pairs.corr(by_row, method="spearman"), ".2f")}.

{table(rows)}

Provodin et al. attribute the fall on the left "fully" to the temperature. A high temperature is indeed enough to produce all
of it, but it is not the only cause. With $T = 1$ the error already drops from
{by_pairs[1, 0]:.2f} to {by_pairs[1, 1]:.2f}, and with a useless teacher, trained on shuffled $z$, to
{all_pairs.mean("shuffled", epochs=50, imitation=1).mean:.2f}. Anything that flattens the predictions will do.

And the student that matches its teacher? In Lopez-Paz's log the teacher is at 0.996, not near 1.69.
Their script scores it through `predict_classes`, which turns its output into a class label, evidently
always 0. So the two match when both predict zero. Provodin et al. question that call in a comment of their script. In their rerun it
gives 1.23, so what it returns seems to depend on the version of Keras.

Row by row, the teacher, at {mse.mean("teacher", epochs=50).mean:.3f}, is worse on average than no-PI. It is the better model for torques 3, 4 and 7 only.
""")

# %% [markdown]
# ## Does it help once both faults are gone?
#
# To be fair to the method, we set $T = 1$, score row by row, and improve its chances in two ways.
# One teacher sees $x$ as well as $z$, so that it really is better than no-PI. And we repeat
# everything with 500 epochs in place of 50.


# %% tags=["hide-input"] mystnb={"figure": {"caption": "The students' error minus that of no-PI at T = 1; below zero, the teacher helped. Paired 95% intervals over 10 seeds. Changes above 0.04 are cut off; the teacher that says 0 was run for 50 epochs only."}, "image": {"alt": "Two panels of the change in error against the imitation weight. After 50 epochs every curve is at or above zero. After 500 epochs, self-distillation and the student of a teacher on x and z are slightly below zero, self-distillation the lower."}}
def change(arm, epochs, imitation):
    student = mse.of(arm, epochs=epochs, temperature=1, imitation=imitation)
    return interval(student - mse.of("no_pi", epochs=epochs))


imitations = sorted(results["imitation"].dropna().unique())
figure, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.9))
for ax, epochs in zip(axes, [50, 500], strict=True):
    for arm in [
        "student",
        "student_xz",
        "self",
        "shuffled",
        *["zeros"] * (epochs == 50),
    ]:
        plots.curve(
            ax, arm, {value: change(arm, epochs, value) for value in imitations}
        )
    ax.axhline(0, color=plots.ARMS["no_pi"].colour, label="no-PI", linewidth=1)
    ax.set(title=f"{epochs} epochs", xlabel="imitation weight λ", ylim=(-0.01, 0.04))
axes[0].set_ylabel("change in mean squared error")
plots.legend(figure, columns=3)

# %% tags=["remove-input"]
best = {
    arm: min(
        (change(arm, 500, value) for value in imitations),
        key=lambda value: value.mean,
    )
    for arm in ["student", "student_xz", "self"]
}
Markdown(f"""
After 50 epochs no teacher helps, not even the one on $(x, z)$, whose own error is
{mse.mean("teacher_xz", epochs=50).mean:.3f} against no-PI's {by_row[1, 0]:.3f}. After 500 epochs small
gains appear. At its best $\\lambda$, chosen on the test rows, the student of the teacher on $z$
changes the error by {best["student"]:+.4f}, and that of the teacher on $(x, z)$ by
{best["student_xz"]:+.4f}. But self-distillation, which never sees $z$, changes it by
{best["self"]:+.4f}. Gains of this size need no privileged information.

Simpler things matter far more. Training for 500 epochs takes no-PI from {by_row[1, 0]:.3f} to
{mse.mean("no_pi", epochs=500).mean:.3f}, and ridge regression on $x$ reaches
{mse.mean("ridge").mean:.3f}.
""")

# %% [markdown]
# ## Text, code and this run
#
# | | The papers' text | The released scripts | This run |
# | --- | --- | --- | --- |
# | Error | mean squared error | the mean over all pairs, in both scripts | both errors, for every model |
# | Temperature | Lopez-Paz: inside a softmax. Provodin found and report the difference | divides the teacher's prediction | as released; the controls use $T = 1$ |
# | Teacher's error | Lopez-Paz: plotted as a regression error | Lopez-Paz's passes through `predict_classes`. Provodin's script questions that call and logs 1.23 with it, 1.69 without | no such call |
# | Zeros | Provodin: zeros as the student's target | the logged line is the error of predicting 0 | both: a teacher that says 0, and predicting 0 |
# | Rows | 300 for training | drawn from the training file, and tested on the test file. Provodin drop every tenth training row, against leakage | **the test file only**, see below |
# | Network | two hidden layers of 20 ReLUs | RMSprop at rate 0.001, 50 epochs, batches of 128 | as released, in PyTorch |
#
# **Our rows are not the official split.** We had only the test file, of 4,449 rows. Each seed
# splits it at random into halves, standardises by the first, draws 300 training rows from it, and
# tests on the second. Successive rows of the file are correlated, so a random
# split may flatter every model. The agreement with the logs suggests that little else changes. With
# both files, `lupi run sarcos --set split=official` uses the official split; we have not run that
# on the real training file.
#
# The broadcast is an easy slip to make and a hard one to see, since it raises no error and returns a
# plausible number. We could find it only because both groups published their code and logs.
#
# ## Verdicts

# %% tags=["remove-input"]
chapter.verdicts()

# %% [markdown]
# ## What to take away
#
# - Put a trivial predictor on every plot. Provodin et al. did, and its winning is what exposes the
#   error. On standardised targets, a trained model that scores well above 1 calls for a look at the
#   metric.
# - Dividing a regression teacher's output by $T$ does not soften the target. It shrinks it toward 0, which is why
#   `lupi.DistillationRegressor` has no temperature.
# - With both faults removed, we find no gain on SARCOS that self-distillation does not also give.
#
# **Try it.** In the small example, shuffle `p` before scoring it. Which error moves? Then set
# `T = 1`, and predict both columns before you run the cell.

# %% tags=["remove-cell"]
# What the text says in words.
assert toy[0][0] > toy[0.5][0] > toy[1][0] and toy[0][1] < toy[0.5][1] < toy[1][1]
assert len(results.query("arm == 'student' and epochs == 50")) == 4620
assert by_row.idxmin()[1] == 0 and by_pairs.corr(by_row, method="spearman") < -0.95
per_torque = results.query("epochs == 50").pivot_table("mse", "torque", "arm")
assert list(per_torque.query("teacher < no_pi").index) == [3, 4, 7]
assert (
    per_torque["teacher_xz"].mean()
    < per_torque["no_pi"].mean()
    < per_torque["teacher"].mean()
)
for arm in ["student", "student_xz", "self"]:
    assert all(change(arm, 50, value).high > 0 for value in imitations[1:])
assert best["self"].mean < min(best["student"].mean, best["student_xz"].mean) < 0
