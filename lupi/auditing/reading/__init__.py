"""Step 1: from a file to typed columns."""
