# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Knowledge transfer
#
# **If $z$ will be missing, can we predict it from $x$ and use the prediction?** We can, and on generated data it
# helps when $z$ is easier to learn than the label. Of three small tables it helps an SVM on one, and there a linear SVM without
# $z$ gains at least as much. We could not try the data on which its authors report their gain.

# %% tags=["parameters"]
mode = "check"
device = "auto"

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
from IPython.display import Markdown
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVC

from lupi.evaluation.evidence import interval
from lupi.replication.book import plots
from lupi.replication.book.chapter import Chapter
from lupi.replication.book.text import points
from lupi.replication.claims.knowledge_transfer import CONTROLS, many_rows
from lupi.replication.claims.svm_plus import TASKS
from lupi.replication.data.svm_tables import NAMES

plots.use_style()
chapter = Chapter("knowledge_transfer", mode, device)
errors = many_rows(chapter.load("knowledge-transfer"))

# %% [markdown]
# ## The method
#
# [SVM+](svm_plus.ipynb) is the first of two mechanisms in Vapnik and Izmailov (2015). The second, which they call **knowledge transfer**, has three steps.
#
# 1. Choose some functions of $z$ that hold what the teacher knows.
# 2. Regress each of them on $x$. This gives functions $\phi_1(x), \dots, \phi_k(x)$, which need no $z$.
# 3. Train an ordinary SVM on $x$ with the $\phi_j(x)$ as extra columns.
#
# We try two of their suggestions for the first step. The simple one is the **columns** of $z$ themselves. The other starts from an SVM that is trained on $z$. Its
# rule is a weighted sum of kernel values $K^*(u_j, z)$, each of which says how similar $z$ is to one support vector $u_j$. They call these
# similarities **frames**.
#
# The extra columns are functions of $x$, so they cannot raise the ceiling. The authors' hope is that each of them is only a fragment of the teacher's rule, and can
# therefore be learnt with a simpler model than the whole rule needs. They expect no gain from regressing the teacher's one final score.
#
# [The library](../book/library.md) has the version with $z$'s columns as an estimator, `KnowledgeTransferClassifier`.
#
# ## A case that suits it
#
# The smallest example that we could build gains for another reason, which is ours and not theirs: an exact number tells more about a row than a noisy label does.
# In these generated rows, $z$ is a smooth function of $x$, measured exactly. The label is its sign, after much noise.


# %%
def draw(n, rng):
    x = rng.normal(size=(n, 4))
    z = np.sin(x[:, :1] + x[:, 1:2]) + x[:, 2:3] * x[:, 3:4] / 2
    return x, z, np.sign(z[:, 0] + 0.7 * rng.normal(size=n))


def transfer(x, z, y):
    regression = KernelRidge(kernel="rbf", gamma=0.15, alpha=0.01).fit(x, z)

    def extended(rows):
        # Three times the estimate, so that one column counts beside the four of x.
        return np.hstack([rows, 3 * regression.predict(rows)])

    svm = SVC().fit(extended(x), y)
    return lambda rows: svm.predict(extended(rows))


rng = np.random.default_rng(0)
new_x, _, new_y = draw(2000, rng)
wrong = {"transfer": [], "transfer, shuffled z": []}
wrong |= {f"SVM, C = {C}": [] for C in (0.3, 1, 3, 10)}
for _ in range(50):
    x, z, y = draw(80, rng)
    rules = [transfer(x, z, y), transfer(x, rng.permutation(z), y)]
    rules += [SVC(C=C).fit(x, y).predict for C in (0.3, 1, 3, 10)]
    for error_rates, rule in zip(wrong.values(), rules, strict=True):
        error_rates.append(np.mean(rule(new_x) != new_y))
for name, error_rates in wrong.items():
    print(f"{name:21} test error {interval(error_rates)}")

# %% [markdown]
# Transfer beats the SVM at each of these values of $C$, and with $z$ shuffled it does not. Eighty exact values of $z$ pin the boundary down better than
# eighty noisy signs.
#
# ## On three tables
#
# Vapnik and Izmailov classify objects in aerial video, with 15 regular and 116 privileged features. With their largest training set, of 192 rows, transfer
# closes almost 70% of the gap between an SVM on $x$ and one that sees the privileged features. They find the effect to grow with the rows.
#
# We do not have that data, so we use [the three tables of the SVM+ chapter](svm_plus.ipynb#the-learning-curves), with the same training sets, and look at the larger half of their sizes.
# The columns are standardised, and the kernels Gaussian. Each regression is a kernel ridge regression, whose penalty is chosen by leaving one row out. $C$ is chosen by five-fold validation.
#
# The placebos put shuffled $z$, random numbers or $x$ itself in the place of $z$. After a first run showed a gain on Wine, we also added a linear SVM on $x$.
# It takes no part in the verdict, since the authors compare SVMs with the same kernel.

# %% tags=["hide-input"] mystnb={"figure": {"caption": "How much lower each test error is than that of the Gaussian SVM on x, averaged over the larger half of the training sizes. Paired 95% intervals from 20 seeds. The first row cannot be deployed. An arrow marks a value that is off the scale."}, "image": {"alt": "Three dot plots. On Ionosphere, seeing z gains nothing and transfer loses a little. On Ring, seeing z gains much and transfer nothing. On Wine, seeing z, both forms of transfer and the linear SVM all gain, and the placebos do not."}}
arms = ["svm_xz", "transfer", "frames", "transfer_shuffled", "frames_shuffled"]
arms += ["transfer_random", "transfer_self", "svm_linear"]
leads = {
    task: {arm: errors.gain("svm", arm, task=task) for arm in arms} for task in TASKS
}
figure, axes = plt.subplots(1, 3, sharey=True, sharex=True, figsize=(7.5, 3.4))
plots.forests(axes, {NAMES[task]: leads[task] for task in TASKS}, "lead over the SVM")
for ax, task in zip(axes, TASKS, strict=True):
    ax.set_xlim(-0.04, 0.07)
    if (linear := leads[task]["svm_linear"].mean) < -0.04:
        ax.text(
            -0.039, len(arms) - 1, f"← −{-linear:.2f}", va="center", fontsize="small"
        )
plt.show()

# %% tags=["remove-input"]
ionosphere, ring, wine = (leads[task] for task in TASKS)
Markdown(f"""
The three tables give three different answers.

- **On Ionosphere there is nothing to transfer.** Even with the true $z$ at prediction, the SVM gains {points(ionosphere["svm_xz"].mean)} points. The method's authors ask for a better teacher than that.
- **On Ring the teacher is better, but $x$ cannot follow.** The true $z$ gains {points(ring["svm_xz"].mean)} points. Its columns are drawn independently of those of $x$, given the class, so $x$
  says no more of them than it already says of the label.
- **On Wine it works.** The columns gain {points(wine["transfer"].mean)} points and the frames {points(wine["frames"].mean)}, of the {points(wine["svm_xz"].mean)} that the true $z$ would give. No placebo comes near.
  So $z$ has helped this SVM. But a linear SVM on $x$ alone gains {points(wine["svm_linear"].mean)} points, and neither form of transfer beats it.
  The Gaussian kernel, whose width we did not tune, suits this table less well, and that left the room.
""")

# %% [markdown]
# ## The paper and this run
#
# | | Vapnik and Izmailov | This run |
# | --- | --- | --- |
# | Data | aerial video, with 116 privileged features | three tables, with 5 to 10 |
# | Training rows | 64 to 192 | 100 to 170 for Ionosphere, 90 to 150 for Ring, and only 45 to 70 for Wine |
# | Transferred | the columns, in their experiment; frames are described | both |
# | The frames' vectors | the support vectors, or a smaller set that approximates the rule | the support vectors of an SVM on $z$ with $C = 1$ |
# | The frames' kernel | any, but they favour the quadratic one, for which that smaller set is easy to find | Gaussian; the quadratic one was not tried |
# | The last step | an SVM in their experiment; a form of SVM+ is described | an SVM |
# | The SVM that sees $z$ | has $z$ alone | has $x$ and $z$ |
# | Tuning | a grid search with six folds | $C$ from four values, with five folds; the kernel's width is the rows' spread |
#
# ## Verdicts
#
# This verdict depends on a choice that we made after seeing the gain on Wine. We first counted the linear SVM as a control, and then took it out of the rule, because
# it changes the kernel and the authors' claim is about one kernel. If it is counted, the verdict is *explained*, and not *reproduced*.

# %% tags=["remove-input"]
chapter.verdicts()

# %% [markdown]
# ## What to take away
#
# - Predicting $z$ can help if $z$ is informative, $x$ can predict it, and it is easier to learn than the label. Two of our three tables fail one of the first two.
# - A gain that beats every placebo may still be had more cheaply. Try another kind of model of $x$ first.
#
# **Try it.** In the generated case, add noise to the $z$ that `transfer` is given. How much does it take to lose the gain?

# %% tags=["remove-cell"]
# What the text says in words.
with_z, shuffled, *plain = (np.array(error_rates) for error_rates in wrong.values())
assert all(interval(error_rates - with_z).low > 0.01 for error_rates in plain)
assert shuffled.mean() > min(error_rates.mean() for error_rates in plain)
assert ionosphere["svm_xz"].low < 0 and ring["svm_xz"].low > 0.05
for method, controls in CONTROLS.items():
    assert max(ionosphere[method].mean, ring[method].mean) < 0 < wine[method].low
    assert all(wine[arm].mean < wine[method].mean / 3 for arm in controls)
    assert wine["svm_linear"].mean >= wine[method].mean
