"""One file per tool. A workspace gets a copy of those that its robot supports."""
