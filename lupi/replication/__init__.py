"""The papers, repeated: studies, their records, the claims, and the book's helpers."""
