"""Local models: each gives one column's chances, given its parents."""
