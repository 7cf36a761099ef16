"""The search: members, operators, C, constraints, the pool and the other learners."""
