"""The scores of probability tables, from counts."""
