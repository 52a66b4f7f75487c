"""Scores a policy in the Gymnasium environment. This one repeats the first episode that dataset.py made.

python examples/environment.py FOLDER/dataset
"""

import json
import sys
from itertools import chain, repeat
from pathlib import Path

import pyarrow.parquet as pq

import pyrua

dataset = Path(sys.argv[1])
seed = json.loads((dataset / "meta/pyrua.json").read_text())["episodes"][0]["seed"]
actions = pq.read_table(dataset / "data/chunk-000/file-000.parquet")["action"].to_pylist()

with pyrua.make_env("xarm6", task="brick-in-tray", cameras=[], max_seconds=30) as env:
    seen, info = env.reset(seed=seed)
    for action in chain(actions, repeat(actions[-1])):  # a trained policy would choose it from `seen`
        seen, reward, terminated, truncated, info = env.step(action)
        if terminated or truncated:
            break
print(f"reward {reward}: {info['reason']}")
