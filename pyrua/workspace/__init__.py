"""The workspace generator."""
