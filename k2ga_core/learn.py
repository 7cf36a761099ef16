"""`learn`, and the same run open to steering."""

from k2ga_core.learning.learner import Learner, learn

__all__ = ["Learner", "learn"]
