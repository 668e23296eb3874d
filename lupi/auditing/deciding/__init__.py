"""Step 4: from scores to the decision, the verdicts and the choice of a model."""
