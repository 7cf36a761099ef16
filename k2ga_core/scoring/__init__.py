"""Counting kernels, the scores and their cache."""
