"""PyBullet, which is an extra."""
