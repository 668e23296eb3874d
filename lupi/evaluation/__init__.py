"""One evaluation for any method: splits, twins and placebos, scores, intervals and verdicts."""
