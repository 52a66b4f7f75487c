"""MuJoCo, the default engine."""
