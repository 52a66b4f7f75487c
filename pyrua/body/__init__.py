"""From a URDF to a Body, and the joint manual with its pictures."""
