"""The API prompt: what a model that writes Python against `robo` is told."""
