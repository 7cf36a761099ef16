"""One column, from its cells to its states: kinds, numbers, dates, bins and blanks."""
