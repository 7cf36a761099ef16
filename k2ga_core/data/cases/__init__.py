"""Rows that are not independent cases: counts, weights, groups, series and repeats."""
