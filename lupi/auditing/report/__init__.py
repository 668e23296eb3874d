"""Step 5: the result as text, as a figure and as a page."""
