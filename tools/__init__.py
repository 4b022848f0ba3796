"""The programs that build the book, its notebooks and its course kit."""
