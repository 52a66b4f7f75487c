"""The simulator backend: engine, sensor models and tasks."""
