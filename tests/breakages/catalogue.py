"""All the breakages, and what must notice each. A chapter's own are in its test file."""

from tests.breakages.detectors import Detector, UnitTest
from tests.breakages.methods import METHODS
from tests.breakages.metrics import METRICS
from tests.breakages.placebos import PLACEBOS
from tests.lupi_book.declared import from_every_chapter

BREAKAGES = METHODS | PLACEBOS | METRICS | from_every_chapter("BREAKAGES")
NOTICED_BY: dict[Detector, list[str]] = from_every_chapter("NOTICED_BY") | {
    UnitTest("test_fit_says_why_a_student_gets_draws"): ["skip-the-trial"],
    UnitTest("test_student_minimises_the_papers_objective"): [
        "ignore-imitation",
        "ignore-temperature",
    ],
    UnitTest(
        "test_regressor_with_unlabelled_rows_minimises_the_literal_objective",
    ): ["ignore-teacher-sees"],
    UnitTest("test_out_of_fold_labels_stop_a_teacher_from_repeating_y"): ["ignore-cv"],
    UnitTest("test_it_equals_the_literal_equations"): ["ignore-two-step"],
    UnitTest("test_margin_transfer_is_the_reports_weighted_svm"): ["ignore-epsilon"],
    UnitTest("test_the_auc_is_scikit_learns_with_ties_too"): ["lower-the-audits-auc"],
    UnitTest("test_more_methods_widen_each_interval_as_bonferroni_says"): ["drop-bonferroni"],
    UnitTest("test_a_gain_is_the_paired_t_interval"): ["narrow-the-interval"],
}
