"""What only the book needs. Its modules may change with the book."""
