"""Step 3: the models and the folds, and every score on them."""
