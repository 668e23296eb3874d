"""Building the book, and what a chapter's page is drawn with."""
