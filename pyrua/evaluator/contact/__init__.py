"""Contact detection: the force from outside, when it ends a run, and how the load is taken off."""
