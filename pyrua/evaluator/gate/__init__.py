"""The safety gate: every run is checked whole before anything moves."""
