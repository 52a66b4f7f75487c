"""What the person at the robot can do: the operator's socket and the dashboard."""
