"""From a dataset to a result: gaps, steering and progress."""
