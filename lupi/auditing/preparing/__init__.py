"""Step 2: from typed columns to the problem, with the target checked and leaks looked for."""
