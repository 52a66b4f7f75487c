"""A toy simulator, in which joints follow their targets. It imports nothing of pyrua's."""

import numpy as np

TOLERANCE = 0.01


class Dials:
    def __init__(self, home, joint):
        self.home = np.array(home)
        self.joint = joint

    def reset(self, seed):
        self.positions = self.home.copy()
        self.steps = 0
        self.first_success = None
        self.goal = round(self.home[self.joint] + np.random.default_rng(seed).uniform(0.1, 0.4), 2)
        return self.goal

    def step(self, targets):
        self.positions = np.array(targets)
        self.steps += 1
        if self.first_success is None and abs(self.positions[self.joint] - self.goal) < TOLERANCE:
            self.first_success = self.steps

    def state(self):
        return self.steps, self.positions

    def success(self):
        return self.first_success
