"""The user's constraints as one list."""

from k2ga_core.graph.constraint_list import Constraint, ConstraintList

__all__ = ["Constraint", "ConstraintList"]
