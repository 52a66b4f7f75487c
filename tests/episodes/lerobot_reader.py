"""Run by LeRobot's Python: loads a dataset with its own loader, and saves every frame's values."""

import sys

import numpy as np
from lerobot.datasets.lerobot_dataset import LeRobotDataset

dataset = LeRobotDataset("local/pyrua", root=sys.argv[1], video_backend="pyav")
frames = [dataset[index] for index in range(0, len(dataset), int(sys.argv[3]))]
np.savez(sys.argv[2], **{key: np.array([np.asarray(frame[key]) for frame in frames]) for key in frames[0]})
