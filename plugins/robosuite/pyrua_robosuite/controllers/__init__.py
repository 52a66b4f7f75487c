"""Reference controllers, composed from tools."""
