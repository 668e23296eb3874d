"""Which guard must notice which breakages."""

from tests.breakages import crowds
from tests.breakages.guards import Guard, Recheck, UnitTest
from tests.breakages.methods import METHODS
from tests.breakages.metrics import METRICS
from tests.breakages.placebos import PLACEBOS
from tests.breakages.time_series import TIME_SERIES, TIME_SERIES_GUARDS

BREAKAGES = METHODS | PLACEBOS | METRICS | TIME_SERIES | crowds.BREAKAGES
DISTILLATION = ["drop-the-soft-labels", "multiply-the-rate-by-ten", "leak-z-to-shuffled"]

# `make test` tries the first one or two breakages of each study's first check.
GUARDS: dict[Guard, list[str]] = {
    Recheck("three-teachers"): [
        "misalign-distillation",
        "leak-z-to-shuffled",
        "drop-the-soft-labels",
        "leak-z-to-constant",
        "leak-z-to-copy-of-x",
        "swap-the-signal-and-the-noise",
        "lower-the-teachers-accuracy",
    ],
    Recheck("synthetic"): [
        *DISTILLATION,
        "leak-z-to-self",
        "hide-x-from-the-xz-teacher",
        "swap-l1-for-l2",
        "leave-logistic-untuned",
    ],
    Recheck("synthetic-original"): [*DISTILLATION, "lower-the-accuracy"],
    Recheck("sparse-teacher"): [
        "swap-l1-for-l2",
        "leak-z-to-shuffled",
        "drop-the-soft-labels",
        "leak-z-to-self-sparse",
    ],
    Recheck("causal-direction"): [*DISTILLATION, "leak-z-to-self", "leave-logistic-untuned"],
    Recheck("mnist"): [
        *DISTILLATION,
        "leak-z-to-self",
        "leak-z-to-self-fast",
        "leak-z-to-zeros",
        "train-all-arms-alike",
    ],
    Recheck("mnist-sweep"): [
        *DISTILLATION,
        "leak-z-to-self",
        "ignore-the-temperature",
        "drop-the-t-squared",
    ],
    Recheck("sarcos"): [
        *DISTILLATION,
        "leak-z-to-self",
        "leak-z-to-zeros",
        "hide-x-from-the-xz-teacher",
        "leave-ridge-untuned",
    ],
    Recheck("oracle-slacks"): ["ignore-the-slacks", "leak-z-to-shuffled", "lower-the-excess-error"],
    Recheck("lambert-bound"): [
        "lower-the-bound",
        "silence-the-dropout",
        "learn-the-fixed-variance",
    ],
    Recheck("collier-conditions"): ["shrink-least-squares", "leak-z-to-shuffled"],
    Recheck("appendix-a"): [
        "shrink-least-squares",
        "leak-z-to-noise",
        "leak-z-to-linear-self",
    ],
    Recheck("tram"): [
        "hide-z-from-tram",
        "multiply-the-rate-by-ten",
        "silence-the-dropout",
        "drop-the-auxiliary-task",
        "marginalise-at-zero",
        "double-the-heads-penalty",
        "keep-the-corrupted-rows",
        "leak-z-to-shuffled",
        "leak-z-to-constant",
        "lower-the-sine-mse",
        "lower-the-conditional-mean",
    ],
    Recheck("click-bots"): [
        "hide-z-from-tram",
        "multiply-the-rate-by-ten",
        "leak-z-to-shuffled",
        "leak-z-to-constant",
    ],
    Recheck("tram-penalty"): ["ignore-the-heads-penalty", "hide-z-from-tram", "leak-z-to-constant"],
    Recheck("click-bots-penalty"): ["ignore-the-heads-penalty", "leak-z-to-shuffled"],
    Recheck("real-data"): [
        "teach-the-labels",
        "give-tram-zeros",
        "multiply-the-rate-by-ten",
        "leak-z-to-constant",
        "lower-the-tables-loss",
        "lower-the-tables-accuracy",
        "lower-the-normalised-auc",
    ],
    Recheck("real-data", 1): [
        "stop-the-boosting-early",
        "hide-z-from-the-baselines",
        "predict-y-and-not-through-z",
    ],
    Recheck("real-data", 2): ["skip-the-deep-head", "skip-the-linear-head"],
    Recheck("real-data", 3): ["teach-the-student-the-labels", "teach-self-the-labels"],
    Recheck("svm-plus"): [
        "shift-the-intercept",
        "leak-z-to-noise",
        "leak-z-to-shuffled",
        "shift-the-plain-svm",
    ],
    Recheck("svm-plus-grid"): [
        "shift-the-intercept",
        "double-gamma",
        "leak-z-to-shuffled",
        "lower-the-svm-error",
        "lower-the-hinge-loss",
    ],
    Recheck("svm-plus-digits"): [
        "shift-the-intercept",
        "shift-the-plain-svm",
        "leak-z-to-shuffled",
        "leak-z-to-noise",
    ],
    Recheck("svm-equivalence"): [
        "double-gamma",
        "even-out-the-costs",
        "misalign-svm-plus",
        "ignore-gamma",
        "leak-z-to-shuffled",
    ],
    Recheck("weighted-svm"): [
        "even-out-the-costs",
        "leak-z-to-shuffled",
        "ignore-the-flags",
        "misalign-margin-transfer",
    ],
    Recheck("learnt-weights"): [
        "even-out-the-costs",
        "leak-z-to-shuffled",
        "leak-z-to-copy-of-x",
        "misalign-margin-transfer",
    ],
    Recheck("knowledge-transfer"): [
        "shrink-the-regressions",
        "leak-z-to-shuffled",
        "leak-z-to-noise",
        "leak-z-to-copy-of-x",
        "transfer-columns-for-frames",
    ],
    Recheck("spiral"): [
        "even-out-the-weights",
        "multiply-the-rate-by-ten",
        "unshuffle-the-probabilities",
        "unshuffle-the-logits",
        "leak-z-to-shuffled",
        "vary-the-constant-weights",
    ],
    Recheck("natural-tables"): [
        "misalign-the-split-target",
        "misalign-distillation",
        "misalign-tram",
        "misalign-svm-plus",
        "misalign-margin-transfer",
        "leak-z-to-shuffled",
        "leak-z-to-constant",
        "leak-z-to-copy-of-x",
        "blend-one-model",
    ],
    # In the first check's draw, the inner folds happen to choose the worst model anyway.
    Recheck("natural-tables", 1): [
        "misalign-the-split-quantity",
        "choose-the-worst-ordinary-model",
    ],
    Recheck("split-target-families"): [
        "misalign-the-split-target",
        "misalign-the-split-quantity",
        "leak-z-to-shuffled",
    ],
    Recheck("split-target-rivals"): ["misalign-the-split-quantity", "stop-the-rivals-at-once"],
    **TIME_SERIES_GUARDS,
    Recheck("gain-maps"): [
        "misalign-distillation",
        "shorten-the-boosting",
        "leak-z-to-shuffled",
        "leak-z-to-copy-of-x",
        "lower-the-maps-auc",
        "lower-the-maps-loss",
    ],
    Recheck("gain-controls"): ["misalign-distillation", "leak-z-to-shuffled", "swap-l1-for-l2"],
    Recheck("audit-errors"): [
        "ignore-that-folds-overlap",
        "misalign-distilled-regression",
        "misalign-tram-regression",
        "lower-the-audits-r2",
    ],
    Recheck("audit-errors", 1): [
        "misalign-tram",
        "misalign-svm-plus",
        "misalign-margin-transfer",
        "leak-z-to-shuffled",
        "leak-z-to-constant",
        "leak-z-to-copy-of-x",
        "negate-the-log-likelihood",
    ],
    Recheck("audit-decisions"): [
        "misalign-the-split-target",
        "ignore-that-folds-overlap",
        "leak-z-to-shuffled",
        "leak-z-to-copy-of-x",
        "trust-the-guesses",
        "lower-the-audits-auc",
    ],
    Recheck("audit-coverage"): [
        "ignore-the-drift",
        "count-folds-and-not-groups",
        "count-a-split-twice",
        "ignore-that-folds-overlap",
    ],
    Recheck("compare-coverage"): ["count-folds-and-not-groups", "ignore-that-folds-overlap"],
    UnitTest("test_students.py", "test_fit_says_why_a_student_gets_draws"): ["skip-the-trial"],
    UnitTest("test_distillation.py", "test_student_minimises_the_papers_objective"): [
        "ignore-imitation",
        "ignore-temperature",
    ],
    UnitTest(
        "test_distillation.py",
        "test_regressor_with_unlabelled_rows_minimises_the_literal_objective",
    ): ["ignore-teacher-sees"],
    UnitTest("test_distillation.py", "test_out_of_fold_labels_stop_a_teacher_from_repeating_y"): [
        "ignore-cv"
    ],
    UnitTest("test_theory.py", "test_the_bounds_placebo_gets_another_rows_z"): [
        "leak-z-to-shuffled"
    ],
    UnitTest("test_tram.py", "test_it_equals_the_literal_equations"): ["ignore-two-step"],
    UnitTest("test_svm_estimators.py", "test_margin_transfer_is_the_reports_weighted_svm"): [
        "ignore-epsilon"
    ],
    UnitTest("test_large_tables.py", "test_a_lookup_table_smooths_toward_the_overall_rate"): [
        "leave-the-lookup-unsmoothed"
    ],
    UnitTest("test_records.py", "test_the_all_pairs_error_is_what_broadcasting_gives"): [
        "lower-the-sarcos-mse",
        "lower-the-all-pairs-error",
    ],
    UnitTest("test_records.py", "test_the_plain_softmax_fails_when_a_whole_row_underflows"): [
        "miss-a-failed-softmax"
    ],
    UnitTest("test_records.py", "test_a_useless_z_says_nothing_of_y"): [
        "leak-z-to-noise",
        "leak-z-to-shuffled",
        "leak-z-to-constant",
    ],
    UnitTest("test_audit.py", "test_the_auc_is_scikit_learns_with_ties_too"): [
        "lower-the-audits-auc"
    ],
    UnitTest("test_gains.py", "test_more_methods_widen_each_interval_as_bonferroni_says"): [
        "drop-bonferroni"
    ],
    UnitTest("test_evidence.py", "test_a_gain_is_the_paired_t_interval"): ["narrow-the-interval"],
    UnitTest("test_records.py", "test_a_slope_follows_the_hardest_problem_at_each_size"): [
        "average-over-the-problems"
    ],
    **crowds.GUARDS,
}
