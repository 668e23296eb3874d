"""Models simple enough to have closed forms, and the estimators that those describe."""
