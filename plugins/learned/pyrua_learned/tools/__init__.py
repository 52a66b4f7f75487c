"""Tools that call the learned services."""
