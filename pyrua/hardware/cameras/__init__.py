"""Real cameras. Each runs in a process of its own, and a plugin can add a kind."""
