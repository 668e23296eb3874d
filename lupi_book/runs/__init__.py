"""Running a study, storing its result, and checking a record against a fresh run."""
