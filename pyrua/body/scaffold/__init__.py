"""`pyrua plugin new`: from a maker's URDF to a plugin that pip installs."""
