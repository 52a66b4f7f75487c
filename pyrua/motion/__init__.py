"""Kinematics, IK, collision, paths and timing, in NumPy alone."""
