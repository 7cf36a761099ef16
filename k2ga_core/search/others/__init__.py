"""The learners that the paper argues against, on the same scorer, rules and result."""
