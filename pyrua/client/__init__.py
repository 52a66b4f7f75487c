"""The link to the evaluator, and what runs a tool against it."""
