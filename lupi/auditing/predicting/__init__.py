"""Afterwards: saving the audit's model, and scoring a file with it."""
