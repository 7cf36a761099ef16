"""The default operators, and the pool of parent sets that they work on."""
