"""What the chapters and the book's build use. None of it is public."""
