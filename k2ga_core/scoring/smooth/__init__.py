"""The smooth score: each column is a few features, and one Gram matrix scores every family."""
