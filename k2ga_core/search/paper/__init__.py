"""The search as Faulkner published it."""
