"""The control process, and the lease that says who may move the robot."""
