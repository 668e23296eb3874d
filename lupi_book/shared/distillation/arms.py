"""Teachers, their students and the baselines, and how they are drawn."""

from lupi.evaluation.placebos import NONE, REAL, Arm
from lupi_book.runs.arms import COPY_OF_X, SHUFFLED, all_given, one_method
from lupi_book.site.looks import COMMON, GREY, ORANGE, RED, SKY, Look


def student_of(teacher: Arm) -> Arm:
    return teacher._replace(method=f"student of the {teacher.method}")


TEACHER_XZ, SPARSE_XZ = "teacher that also sees x", "L1 teacher that also sees x"
TEACHERS = {
    **one_method("teacher", teacher=REAL, teacher_x=COPY_OF_X, teacher_shuffled=SHUFFLED),
    **one_method(SPARSE_XZ, sparse_xz=REAL, sparse_shuffled=SHUFFLED),
    **all_given(REAL, teacher_xz=TEACHER_XZ, teacher_legacy="teacher with ε outside the root"),
    **all_given(COPY_OF_X, teacher_x_fast="faster teacher", sparse_x="L1 teacher"),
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
    **all_given(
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
DISTILLATION_LOOKS = {
    **COMMON,
    "teacher_xz": Look("teacher on (x, z)", ORANGE, "-."),
    "student_xz": Look("student of a teacher on (x, z)", SKY, "-."),
    "student_sparse": Look("student of an L1 teacher on (x, z)", SKY, ":"),
    "zeros": Look("teacher that says 0", GREY, "--"),
    "logistic_l2": Look("L2 logistic regression on x", RED),
    "ridge": Look("ridge regression on x", RED),
    "boosting": Look("gradient boosting on x", RED),
}
