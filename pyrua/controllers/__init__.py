"""Reference controllers, one per task. They are never copied into a workspace."""
