"""Each study's arms: a method, and what it is given in training.

The keys are what a stored result has in its column `arm`. Format 1 fixes them, so one key may
stand for different arms in different studies. The studies take their placebos from here.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from lupi.datasets.dataset import Dataset
from lupi.evaluation.placebos import NONE, PLACEBOS, REAL, Arm
from lupi.methods.registry import METHODS

Arms = Mapping[str, Arm]
SHUFFLED, CONSTANT, COPY_OF_X, NOISE = PLACEBOS


def rows_by_arm(arms: Arms, rows: Dataset, rng: np.random.Generator) -> dict[str, Dataset]:
    """Return the training rows as each arm gets them. Arms with one placebo share its draw."""
    given = dict.fromkeys(arm.given for arm in arms.values())
    made = {name: rows_given(name, rows, rng) for name in given}
    return {name: made[arm.given] for name, arm in arms.items()}


def rows_given(given: str, rows: Dataset, rng: np.random.Generator) -> Dataset:
    """Put a placebo in the place of z. A method that is given nothing ignores z."""
    if given in (REAL, NONE):
        return rows
    return replace(rows, Z=PLACEBOS[given](rows.X, rows.Z, rng))


def _method(method: str, **given: str) -> dict[str, Arm]:
    return {name: Arm(method, what) for name, what in given.items()}


def _given(given: str, **methods: str) -> dict[str, Arm]:
    return {name: Arm(method, given) for name, method in methods.items()}


def student_of(teacher: Arm) -> Arm:
    return teacher._replace(method=f"student of the {teacher.method}")


TEACHER_XZ, SPARSE_XZ = "teacher that also sees x", "L1 teacher that also sees x"
TEACHERS = {
    **_method("teacher", teacher=REAL, teacher_x=COPY_OF_X, teacher_shuffled=SHUFFLED),
    **_method(SPARSE_XZ, sparse_xz=REAL, sparse_shuffled=SHUFFLED),
    **_given(REAL, teacher_xz=TEACHER_XZ, teacher_legacy="teacher with ε outside the root"),
    **_given(COPY_OF_X, teacher_x_fast="faster teacher", sparse_x="L1 teacher"),
}
TEACHER_OF: dict[str, str | None] = {
    "student": "teacher",
    "student_xz": "teacher_xz",
    "self": "teacher_x",
    "self_fast": "teacher_x_fast",
    "shuffled": "teacher_shuffled",
    "student_sparse": "sparse_xz",
    "self_sparse": "sparse_x",
    "shuffled_sparse": "sparse_shuffled",
    "zeros": None,
}
DISTILLATION = {
    **TEACHERS,
    **{name: student_of(TEACHERS[teacher]) for name, teacher in TEACHER_OF.items() if teacher},
    **_given(
        NONE,
        no_pi="student of the teacher",
        no_pi_fast="faster network",
        zeros="student of a teacher that says 0",
        logistic_l2="L2 logistic regression",
        logistic_l1="L1 logistic regression",
        ridge="ridge regression",
        predict_zero="predicting 0",
    ),
}
THREE_TEACHERS = {
    **_method(
        "distillation",
        no_pi=NONE,
        student=REAL,
        shuffled=SHUFFLED,
        constant=CONSTANT,
        self=COPY_OF_X,
    ),
    **_method("teacher", teacher=REAL),
    **_given(NONE, ceiling="best rule on x"),
}

TRAM, DROPOUT, AUXILIARY = "TRAM", "heteroscedastic dropout", "auxiliary task"
SHARING = {
    **_method(TRAM, no_pi=NONE, tram=REAL, tram_zeros=CONSTANT, tram_shuffled=SHUFFLED),
    **_method(DROPOUT, dropout=REAL, dropout_shuffled=SHUFFLED),
    **_method(AUXILIARY, auxiliary=REAL, auxiliary_shuffled=SHUFFLED),
    **_method("TRAM's PI head at z = 0", pi_head_at_0=REAL, pi_head_at_0_shuffled=SHUFFLED),
    **_given(REAL, marginalised="full marginalisation", uncorrupted="network on rows with z = 0"),
}
BOUND = {
    **_method(DROPOUT, dropout=REAL, dropout_shuffled=SHUFFLED),
    **_given(NONE, dropout_fixed="dropout of fixed variance", no_pi=DROPOUT),
}
REAL_DATA = {
    **_method("distillation", no_pi=NONE, student=REAL, self=COPY_OF_X),
    **_method(TRAM, tram=REAL, tram_zeros=CONSTANT),
    **_given(
        REAL,
        teacher=TEACHER_XZ,
        probe="distillation from a barely trained teacher",
        tram_deep_head="TRAM with a hidden layer in its head",
        tram_linear_head="TRAM with a converged linear head",
        boosting_xz="gradient boosting that sees z at prediction",
        through_z="gradient boosting toward a model of z",
    ),
    **_given(
        NONE,
        majority="majority class",
        boosting="gradient boosting",
        lookup="lookup table",
        lookup_on_test="lookup table of the test rows",
    ),
}

SVM, FINE_SVM, HARD_MARGIN, SVM_PLUS = "SVM", "SVM on a finer grid", "hard-margin SVM", "SVM+"
MARGIN_TRANSFER = "margin transfer"
SVM_PLUS_CURVES = {
    **_given(NONE, svm=SVM, svm_released_grid="SVM on the released grid", hard_margin=HARD_MARGIN),
    **_method(SVM_PLUS, svm_plus=REAL, plus_shuffled=SHUFFLED, plus_random=NOISE),
}
SVM_PLUS_GRID = {
    **_method(SVM_PLUS, svm_plus=REAL, plus_shuffled=SHUFFLED),
    **_given(NONE, hard_margin=HARD_MARGIN, svm=SVM),
}
DIGITS = {
    **_given(NONE, svm=SVM, svm_fine=FINE_SVM),
    **_given(REAL, svm_plus=SVM_PLUS, plus_ying_yang="SVM+ on the second description"),
    **_method(SVM_PLUS, plus_shuffled=SHUFFLED, plus_random=NOISE),
}
WEIGHTED_SVM = {
    **_given(NONE, svm=SVM, svm_fine=FINE_SVM),
    **_method(MARGIN_TRANSFER, margin=REAL, margin_shuffled=SHUFFLED),
    **_method("costs by flag", flags=REAL, flags_shuffled=SHUFFLED),
    **_method(SVM_PLUS, svm_plus=REAL, plus_shuffled=SHUFFLED),
}
LEARNT_WEIGHTS = {
    **_given(NONE, svm_gaussian="Gaussian SVM", svm=SVM),
    **_method(SVM_PLUS, svm_plus=REAL),
    **_method("learnt weights", weights=REAL, weights_shuffled=SHUFFLED, weights_self=COPY_OF_X),
    **_method("SVM+ on y·z", plus_agreement=REAL),
    **_method(MARGIN_TRANSFER, margin=REAL, margin_self=COPY_OF_X),
}
KNOWLEDGE_TRANSFER = {
    **_given(NONE, svm=SVM, svm_linear="linear SVM"),
    **_method("SVM that sees z at prediction", svm_xz=REAL),
    **_method(
        "transfer of columns",
        transfer=REAL,
        transfer_shuffled=SHUFFLED,
        transfer_random=NOISE,
        transfer_self=COPY_OF_X,
    ),
    **_method("transfer of frames", frames=REAL, frames_shuffled=SHUFFLED),
}
LUPTS, FOURIER, RELU = "LuPTS", "LuPTS on Fourier features", "LuPTS on ReLU features"
TIME_SERIES = {
    **_method(LUPTS, no_pi=NONE, lupts=REAL, lupts_shuffled=SHUFFLED, lupts_self=COPY_OF_X),
    **_method("LuPTS on fewer steps", lupts_short=REAL),
    **_method("LuPTS on the target's own past", today=NONE, lupts_today=REAL),
    **_method(FOURIER, fourier=NONE, lupts_fourier=REAL, lupts_fourier_shuffled=SHUFFLED),
    **_method(RELU, relu=NONE, lupts_relu=REAL, lupts_relu_shuffled=SHUFFLED),
    **_given(NONE, ridge="ridge regression", kernel_ridge="kernel ridge", trees="extra trees"),
}
GAIN_CONTROLS = {
    **_method("distillation from z", student_z=REAL, shuffled_z=SHUFFLED),
    **_method("distillation from an L1 teacher", student_sparse=REAL, shuffled_sparse=SHUFFLED),
    **_given(NONE, self_training="self-training"),
    **{
        f"components_{n}": Arm(f"first {n} of the principal components", NONE) for n in range(1, 51)
    },
}
NATURAL_TABLES = {
    **{
        f"{name} {given}": Arm(method.title, given)
        for name, method in METHODS.items()
        for given in (REAL, NONE, SHUFFLED, CONSTANT, COPY_OF_X)
    },
    **{
        f"{name} {NONE}": Arm(title, NONE)
        for name, title in {
            "linear": "linear model",
            "boosting": "gradient boosting",
            "trees": "extra trees",
            "blend": "blend of ordinary models",
            "best": "best ordinary model",
            "self-training": "self-training",
            "lightgbm": "early-stopped LightGBM",
            "catboost": "early-stopped CatBoost",
        }.items()
    },
    "pseudo-labels z": Arm("pseudo-labels", REAL),
    "linear sees-z": Arm("linear model that sees z at prediction", REAL),
    "trees sees-z": Arm("extra trees that see z at prediction", REAL),
}
CROWD_REGRESSIONS = {
    **_method(
        "model of the workers",
        linear=NONE,
        workers=REAL,
        workers_shuffled=SHUFFLED,
        workers_as_one=CONSTANT,
    ),
    **_given(
        NONE,
        linear_vote="logistic regression on the majority vote",
        linear_balanced="logistic regression with balanced classes",
        linear_gold="logistic regression on the gold labels",
    ),
}
CROWDS = {
    **_method(TRAM, no_pi=NONE, tram=REAL, tram_zeros=CONSTANT, tram_shuffled=SHUFFLED),
    **_method("TRAM with a tower for z", tower=REAL, tower_shuffled=SHUFFLED),
    **_given(NONE, vote="network on the majority vote", gold="network on the gold labels"),
    **CROWD_REGRESSIONS,
}

# Where a method's z is weights or slacks, its placebo is made from those.
ARMS: dict[str, Arms] = {
    **dict.fromkeys(
        ("synthetic", "synthetic-original", "sparse-teacher", "causal-direction"), DISTILLATION
    ),
    **dict.fromkeys(("mnist", "mnist-sweep", "sarcos"), DISTILLATION),
    **dict.fromkeys(("tram", "tram-penalty", "click-bots", "click-bots-penalty"), SHARING),
    **dict.fromkeys(
        ("lupts-theorem", "lupts-cities", "lupts-traffic", "lupts-features"), TIME_SERIES
    ),
    "three-teachers": THREE_TEACHERS,
    "svm-plus": SVM_PLUS_CURVES,
    "svm-plus-grid": SVM_PLUS_GRID,
    "lambert-bound": BOUND,
    "real-data": REAL_DATA,
    "svm-plus-digits": DIGITS,
    "weighted-svm": WEIGHTED_SVM,
    "learnt-weights": LEARNT_WEIGHTS,
    "knowledge-transfer": KNOWLEDGE_TRANSFER,
    "natural-tables": NATURAL_TABLES,
    "split-target-families": NATURAL_TABLES,
    "split-target-rivals": NATURAL_TABLES,
    "crowds": CROWDS,
    "crowds-pooled": _given(REAL, pooled="model of the workers, drawn toward the crowd"),
    "gain-controls": GAIN_CONTROLS,
    "oracle-slacks": _method("SVM with told slacks", no_pi=NONE, shuffled=SHUFFLED, oracle=REAL),
    "collier-conditions": {
        **_method("full marginalisation", no_pi=NONE, marginalised=REAL, shuffled=SHUFFLED),
        **_method("marginalisation over an estimated z", estimated=REAL),
    },
    "appendix-a": {
        **_method("distillation", no_pi=NONE, student=REAL, self=COPY_OF_X, shuffled=NOISE),
        **_given(NONE, wishart="trace of the inverse Gram matrix"),
        **_given(
            REAL,
            student_labelled="distillation on the labelled rows",
            marginalised="full marginalisation",
            appendix="the term that the appendix keeps",
            dropped="the term that it drops",
            cross="their cross term",
        ),
    },
    "svm-equivalence": _method(
        "SVM weighted by the multipliers of SVM+", multipliers=REAL, multipliers_shuffled=SHUFFLED
    ),
    "spiral": {
        **_method(
            "probability weights", no_pi=NONE, probability=REAL, probability_shuffled=SHUFFLED
        ),
        **_method("logit weights", logit=REAL, logit_shuffled=SHUFFLED, constant=CONSTANT),
        **_method("logit weights over their mean", logit_normalised=REAL),
        **_given(NONE, weak_penalty="network with a quarter of the penalty"),
    },
    "gain-maps": {
        **_method("distillation", no_pi=NONE, student=REAL, shuffled=SHUFFLED, self=COPY_OF_X),
        **_given(
            NONE,
            logistic_l2="L2 logistic regression",
            logistic_strong="strongly penalised logistic regression",
            boosting="gradient boosting",
        ),
    },
    "audit-errors": {name: Arm(method.title, REAL) for name, method in METHODS.items()},
    "audit-decisions": {
        "real-z": Arm("the decision", REAL),
        "shuffled-z": Arm("the decision", SHUFFLED),
        "z-from-x": Arm("the decision, on random sums of x", COPY_OF_X),
    },
    "audit-coverage": _given(REAL, audit="the audit's interval", plain="Nadeau and Bengio's")
    | {"audit, long table": Arm("the audit's interval, on ten times the rows", REAL)},
    "compare-coverage": _given(REAL, compare="the interval of compare", plain="Student's t"),
}
