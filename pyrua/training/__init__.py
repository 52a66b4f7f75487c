"""Controllers on many scenes."""
