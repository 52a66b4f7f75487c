"""From an agent's work to a program that needs no model: trials, freezing, evaluation and their records."""
