# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Appendix A, checked
#
# **In a linear model, does distillation lower the variance or raise it?** With a least-squares teacher on $x$ and $z$,
# and labelled rows only, it does neither: the student *is* the least-squares fit, coefficient for coefficient. With unlabelled
# rows that have both $x$ and $z$, it lowers the variance if the effect of $z$ passes a threshold, and
# raises it if not. We derive that threshold.

# %% tags=["parameters"]
mode = "check"
device = "auto"

# %% tags=["hide-input"]
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import Markdown
from sklearn.linear_model import LogisticRegression

from lupi import DistillationRegressor
from lupi.evaluation.evidence import interval, typeset
from lupi.replication.book import plots
from lupi.replication.book.chapter import Chapter
from lupi.replication.book.text import table
from lupi.replication.claims.appendix_a import by_model, deviation

plots.use_style()
chapter = Chapter("appendix_a", mode, device)
models = by_model(chapter.load("appendix-a"))
base = next(iter(models))


def checked(*quantities):
    """Each (name, arm) at the base setting: its formula beside its simulation."""
    return table(
        {
            "Quantity": name,
            "Formula": typeset(base.expected()[arm], ".4f"),
            "Simulation": f"{models[base].mean(arm):.4f}",
        }
        for name, arm in quantities
    )


# %% [markdown]
# ## The model and the claim
#
# Provodin et al. (2024, Appendix A) adapt an analysis by Yang et al. (2022). The data follows
#
# $$
# y = x \cdot w + z \cdot v + \varepsilon, \qquad x \sim N(0, I_{d_x}),\quad z \sim N(0, I_{d_z}),\quad \varepsilon \sim N(0, \sigma^2),
# $$
#
# all independent. The best rule on $x$ is $x \cdot w$, and the **error** of an estimate $\hat w$ is
# $\mathbb{E}\lVert \hat w - w \rVert^2$. The $n$ labelled rows form the matrices $X$ and $Z$, and
# later there will be $m$ unlabelled rows too. Three counts will recur:
#
# $$
# a = n - d_x - 1, \qquad b = a + m, \qquad c = a - d_z ,
# $$
#
# and we assume $c > 0$. The paper's claim is that with $m = 0$, distillation slightly *increases* the
# error.

# %% tags=["remove-input"]
Markdown(f"""
We check each step against 20,000 generated data sets, with 95% intervals for the Monte Carlo error. The
base setting is $n = {base.n}$, $d_x = {base.dx}$, $d_z = {base.dz}$, $\\lVert v \\rVert = {base.v:g}$ and
$\\sigma = {base.sigma:g}$, with $m = {base.m}$ where there are unlabelled rows.
""")

# %% [markdown]
# ## Step 1: least squares
#
# Write $X^+ = (X^\top X)^{-1} X^\top$. No-PI is $\hat w = X^+ y$, and so
#
# $$
# \hat w - w = X^+ (Z v + \varepsilon).
# $$
#
# To no-PI, $Z v$ is just more noise, and the two together have variance
# $\sigma^2 + \lVert v \rVert^2$ in each row. Given $X$, the error is that variance times
# $\operatorname{tr}\,(X^\top X)^{-1}$.
#
# That inverse has an inverse Wishart distribution, and its mean takes one line. A diagonal entry of
# $(X^\top X)^{-1}$ is one over the squared residual of that column, regressed on the other $d_x - 1$.
# The squared residual is $\chi^2$ with $k = n - d_x + 1$ degrees of freedom, and
# $\mathbb{E}[1/\chi^2_k] = 1/(k - 2) = 1/a$. Off the diagonal, the mean is 0 by symmetry. Hence
#
# $$
# \mathbb{E}\,(X^\top X)^{-1} = \frac{I}{a}, \qquad \text{error of no-PI} = \frac{d_x\,(\sigma^2 + \lVert v \rVert^2)}{a}.
# $$

# %% tags=["remove-input"]
Markdown(checked(("trace of the inverse", "wishart"), ("error of no-PI", "no_pi")))

# %% [markdown]
# This is the appendix's first result, and it holds.
#
# ## Step 2: the student is least squares
#
# The teacher regresses $y$ on $x$ and $z$. The student regresses the teacher's fitted values on $x$.
# Before any algebra, let us just do it.

# %%
rng = np.random.default_rng(0)
X, Z = rng.normal(size=(60, 10)), rng.normal(size=(60, 10))
y = X.sum(axis=1) + Z[:, 0] + rng.normal(size=60)


def fit(inputs, targets):
    return np.linalg.lstsq(inputs, targets, rcond=None)[0]


both = np.hstack([X, Z])
no_pi = fit(X, y)
student = fit(X, both @ fit(both, y))

print("no-PI  ", no_pi[:5].round(6))
print("student", student[:5].round(6))
print(f"largest difference: {np.abs(student - no_pi).max():.0e}")

# %% [markdown]
# They agree up to rounding. The teacher's fitted values are $y - r$, where the residual $r$ is
# orthogonal to every column that the teacher used. Those include the columns of $X$, so $X^+ r = 0$
# and
#
# $$
# \hat w_{\text{student}} = X^+ (y - r) = X^+ y = \hat w .
# $$
#
# The teacher removes only the part of $y$ that the student would have ignored anyway. This holds for
# every data set, normal or not, and for any imitation weight.
#
# ## The same for logistic regression
#
# The argument used one fact: the teacher's residuals are orthogonal to the columns of $X$. That is also what defines
# a logistic regression without a penalty. Let $p$ be the teacher's probabilities on the training rows, with a column of ones
# in $X$ for the intercept. Its loss has the gradient $X^\top (p - y)$ in the weights of $x$, and this is 0 at the optimum. So
#
# $$
# X^\top p = X^\top y .
# $$
#
# Now fit the student $q = \operatorname{sigmoid}(X w)$ to those soft labels. Its cross-entropy has the gradient
#
# $$
# X^\top (q - p) = X^\top (q - y),
# $$
#
# and the right side is the gradient of no-PI's loss, at every $w$. Two losses with one gradient have the same minimum, and
# the same holds if student and no-PI share a penalty. We try it on a teacher that is far better than no-PI, and has far too few weights to overfit.

# %%
many = rng.normal(size=(4000, 6))  # five columns of x, and one of z
labels = many @ [1, 1, 1, 1, 1, 4] + rng.logistic(size=4000) > 0
regular = many[:, :5]


def logistic(inputs, targets, weights=None):
    model = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12)
    return model.fit(inputs, targets, sample_weight=weights)


teacher, baseline = logistic(many, labels), logistic(regular, labels)
p = teacher.predict_proba(many)[:, 1]
# A soft label is two copies of its row: a 1 with weight p, and a 0 with weight 1 − p.
twice = np.vstack([regular, regular])
taught = logistic(twice, np.repeat([1, 0], 4000), np.concatenate([p, 1 - p]))

print(
    f"teacher {teacher.score(many, labels):.2f}, no-PI {baseline.score(regular, labels):.2f}"
)
print(
    f"largest difference of weights: {np.abs(taught.coef_ - baseline.coef_).max():.0e}"
)

# %% [markdown]
# The proof needs the teacher's optimum to exist. If the teacher can separate the training rows, its weights grow without
# end and $p$ tends to $y$, so that the student is again given no-PI's problem. It also needs $T = 1$, no unlabelled rows, and no
# penalty on the teacher's weights of $x$. With such a penalty $X^\top p$ differs from $X^\top y$, and that is how
# [the L1 teacher](synthetic.ipynb#a-teacher-that-also-sees-x) of the synthetic experiments could help.
#
# ## Step 3: the appendix's formula
#
# How then does the appendix arrive at a larger error? Let $\hat w_t$ and $\hat v$ be the teacher's
# coefficients. The student is $\hat w_t + X^+ Z \hat v$, and the appendix splits its deviation in
# three:
#
# $$
# \hat w_{\text{student}} - w = \underbrace{X^+ Z v + (\hat w_t - w)}_{\text{kept, } K} + \underbrace{X^+ Z (\hat v - v)}_{\text{dropped, } D} .
# $$
#
# The two kept parts are uncorrelated, since the second has mean 0 given $X$ and $Z$. Step 1 gives
# both: the first is no-PI with $Z v$ as its only noise, and the second is least squares with
# $d_x + d_z$ columns. So
#
# $$
# \mathbb{E}\lVert K \rVert^2 = \frac{d_x \lVert v \rVert^2}{a} + \frac{d_x\, \sigma^2}{c},
# $$
#
# which is the appendix's formula. It openly drops $D$ as a term of order $1/n^2$. Its text gives that order to the factor
# $\hat v - v$, whose variance has order $1/n$, but the order is right for $\mathbb{E}\lVert D \rVert^2$ as a whole. The error $\hat v - v$ depends only on $\varepsilon$ and on the part of $Z$ orthogonal to $X$,
# so it is independent of $X^+ Z$, and
#
# $$
# \mathbb{E}\lVert D \rVert^2 = \frac{d_x}{a} \cdot \frac{d_z\, \sigma^2}{c}.
# $$
#
# But now compare the formula with no-PI. The excess that it reports is
#
# $$
# d_x\, \sigma^2 \Big(\frac{1}{c} - \frac{1}{a}\Big) = \frac{d_x\, d_z\, \sigma^2}{a\, c},
# $$
#
# the very same quantity. A difference of order $1/n^2$ cannot be read off a formula that omits terms of
# order $1/n^2$.
#
# Putting $D$ back *lowers* the error, because it cancels noise in $K$. By step 2,
# $\hat w_t - w = X^+ \varepsilon - D$, and $X^+ \varepsilon$ is independent of $D$ given $X$ and $Z$. So
# the cross term is $2\,\mathbb{E}[K \cdot D] = -2\,\mathbb{E}\lVert D \rVert^2$, and the books balance:

# %% tags=["remove-input"]
small = min(models, key=lambda model: model.n)
terms = [
    ("kept: the appendix's formula", "appendix"),
    ("dropped", "dropped"),
    ("cross term", "cross"),
    ("their sum: the student's error", "student_labelled"),
    ("error of no-PI", "no_pi"),
]
Markdown(f"""
{checked(*terms)}

The formula is right to leading order, and the conclusion that the student is no better than no-PI holds,
with equality. Only the words "slightly increases" go too far. With few rows the dropped terms can be large: at $n = {small.n}$ the formula gives
{small.expected()["appendix"]:.2f}, and both estimators have an error of
{models[small].mean("student_labelled"):.2f}. The authors' wider point stands, and is even sharper than
they state it: without unlabelled rows, this kind of distillation does nothing at all. It is not Lopez-Paz et al.'s kind, whose teacher sees $z$ alone and may have a penalty.
""")

# %% [markdown]
# ## Step 4: unlabelled rows
#
# Now add $m$ rows that have $x$ and $z$ but no label. The teacher labels all $n + m$ rows, and the
# student fits those. Write $A = X^+ Z$ for the regression of $z$ on $x$ in the labelled rows, and $B$
# for the same regression in all rows. The true coefficients are 0, so both are pure noise, and $B$ is
# the smaller. The student is $\hat w_t + B \hat v$, and substituting for $\hat w_t$ gives
#
# $$
# \hat w_{\text{student}} - w = X^+ \varepsilon + B v + (B - A)(\hat v - v).
# $$
#
# The three terms are uncorrelated. The first has the error $d_x \sigma^2 / a$, and the second
# $d_x \lVert v \rVert^2 / b$, both by step 1. In the third, $B$ is the efficient estimate, so the
# variance of $B - A$ is the difference of their variances, which is $d_x (1/a - 1/b)$ for each column.
# It multiplies $\mathbb{E}\lVert \hat v - v \rVert^2 = d_z \sigma^2 / c$. Collecting terms, the
# student's error is exactly
#
# $$
# \underbrace{\frac{d_x\,(\sigma^2 + \lVert v \rVert^2)}{a}}_{\text{no-PI}} \;-\; d_x \Big(\frac{1}{a} - \frac{1}{b}\Big) \Big(\lVert v \rVert^2 - \frac{d_z\, \sigma^2}{c}\Big).
# $$
#
# The first bracket is positive only if $m > 0$. The second compares the effect of $z$ with the
# teacher's error in estimating that effect. So **$z$ helps if and only if**
#
# $$
# m > 0 \qquad\text{and}\qquad \lVert v \rVert^2 > \frac{d_z\, \sigma^2}{n - d_x - d_z - 1}.
# $$
#
# We vary one quantity at a time, and add two placebos: self-training, whose teacher sees $x$ alone, and
# a shuffled $z$, for which we draw a fresh $z$ that is independent of the row.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "The error with unlabelled rows, as one quantity moves away from the base setting. Lines join the formula's values; marks are means of 20,000 data sets, whose 95% intervals are smaller than the marks. The vertical line is the threshold. Self-training equals no-PI in every data set and is not drawn."}, "image": {"alt": "Four panels of error against n, m, the width of z and the size of its effect. The simulated marks lie on the formula's lines. The student's line crosses no-PI's exactly at the marked threshold, and shuffled z is never better than no-PI."}}
ratio = (base.v / base.sigma) ** 2
panels = {
    "n": ("labelled rows n", base.dx + base.dz + 1 + base.dz / ratio),
    "m": ("unlabelled rows m", None),
    "dz": ("columns of z", base.a * ratio / (1 + ratio)),
    "v": ("effect of z, ‖v‖", base.threshold),
}
figure, axes = plt.subplots(2, 2, figsize=(7.5, 6))
for ax, (axis, (label, threshold)) in zip(axes.flat, panels.items(), strict=True):
    varied = [
        model
        for model in models
        if replace(model, **{axis: getattr(base, axis)}) == base
    ]
    varied.sort(key=lambda model, axis=axis: getattr(model, axis))
    for arm in ["no_pi", "student", "shuffled"]:
        means = {getattr(model, axis): models[model].mean(arm) for model in varied}
        plots.simulated(ax, arm, means, [model.expected()[arm] for model in varied])
    if threshold:
        ax.axvline(threshold, color="0.5", linestyle=":", label="threshold")
    ax.set(xlabel=label, ylabel="error")
plots.log_axis(axes[0, 0], [30, 60, 100, 200, 400], panels["n"][0])
plots.log_y(axes[0, 0])
axes[0, 1].set_xscale("symlog", linthresh=10, linscale=0.5)
axes[0, 1].set_xticks([0, 10, 100, 1000], ["0", "10", "100", "1,000"])
plots.legend(figure)

# %% tags=["remove-input"]
gaps = [
    deviation(model, scores, arm)
    for model, scores in models.items()
    for arm in ["no_pi", "student", "shuffled"]
]
covered = sum(gap.low <= 0 <= gap.high for gap in gaps)
quantities = [
    ("no-PI", "no_pi"),
    ("self-training", "self"),
    ("student, z shuffled", "shuffled"),
    ("student", "student"),
    ("the teacher's coefficients of x", "marginalised"),
]
Markdown(f"""
The simulation is within {max(abs(gap.mean) for gap in gaps):.1%} of the formula at all {len(gaps)} marks,
and {covered} of their 95% intervals contain it. At the base setting:

{checked(*quantities)}

The gain from unlabelled rows is Yang et al.'s result. They warn that it shrinks when $z$ is very predictive, which we do not see in this model. Our loss is at the other end, where $z$ is weak. We have read
their abstract, and know their theorem only from Provodin et al.'s summary of it. That summary gives no condition, and our
settings under the threshold show that one is needed. They need not contradict the theorem: for any $z$ with an effect, the threshold
is passed once $n$ is large enough.

Provodin et al. suggest that Yang et al.'s gain comes largely from the semi-supervised side. In this model
it needs both. Without the extra rows there is no gain, and without $z$ the extra rows are worth nothing,
because self-training returns least squares.

The last line is the limit of the student as $m$ grows, $d_x \\sigma^2 / c$, and it needs no unlabelled
rows: keep the teacher's coefficients of $x$ and drop the rest. That is the marginalisation of the last
chapter, and it is valid only because we *know* that $z$ is independent of $x$. The unlabelled rows are
how the student finds that out. Estimating the relation from the labelled rows gives
$\\hat w_t + A \\hat v$, which is no-PI again.
""")

# %% [markdown]
# ## With the library
#
# `DistillationRegressor` takes rows whose target is NaN as unlabelled. Its default models are ridge
# regressions with an intercept, so it is close to the estimator above and not identical.

# %%
errors = {"labelled rows only": [], "with 200 unlabelled rows": []}
for _ in range(100):
    X, Z = rng.normal(size=(2, 260, 10))
    y = X.sum(axis=1) + Z[:, 0] + rng.normal(size=260)
    y[60:] = np.nan
    for rows, found in zip([60, 260], errors.values(), strict=True):
        model = DistillationRegressor(
            teacher_sees="xz", imitation=1, allow_unlabelled=True
        )
        model.fit(X[:rows], y[:rows], privileged=Z[:rows])
        w = model.predict(np.eye(10)) - model.predict(np.zeros((1, 10)))
        found.append(np.sum((w - 1) ** 2))

for name, found in errors.items():
    print(f"{name:25} error {interval(found):.2f}")

# %% [markdown]
# ## Verdicts

# %% tags=["remove-input"]
chapter.verdicts()

# %% [markdown]
# ## What to take away
#
# - On the labelled rows alone, the student of an unpenalised teacher on $(x, z)$ is no-PI, for least squares and for
#   logistic regression. A penalty on the teacher's weights of $x$ breaks that tie.
# - So do rows with $x$ and $z$ but no label. With least squares, they help if the effect of $z$ passes the threshold.
# - Below the threshold, as with a wide $z$ of weak effect, they do harm, and more of them do more.
#
# **Try it.** In the last example, the effect of $z$ is 1 and the threshold is about 0.5. Multiply
# `Z[:, 0]` by 0.2, and predict both errors from the formula before you run it.

# %% tags=["remove-cell"]
# What the text says in words.
assert np.abs(student - no_pi).max() < 1e-10
assert np.abs(taught.coef_ - baseline.coef_).max() < 1e-8
assert teacher.score(many, labels) > baseline.score(regular, labels) + 0.15
assert all(
    abs(deviation(base, models[base], arm).mean) < 0.03 for arm in base.expected()
)
assert covered > 0.85 * len(gaps) and round(base.threshold, 1) == 0.5
assert all(
    np.allclose(s.of("self"), s.of("no_pi"), rtol=1e-5) for s in models.values()
)
assert interval(np.subtract(*errors.values())).low > 0
