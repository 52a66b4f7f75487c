from contextlib import closing

import numpy as np

from pyrua.sim.engines.mujoco.stock import StockRenderer


def test_the_benchmark_s_baseline_draws_the_same_textured_view(puppet):
    robot = puppet(task="clear-table")
    camera = robot.cameras["left"]
    parts, pose = robot.sim.renderer.stage(camera, robot.sim.snapshot())
    with closing(StockRenderer(parts, robot.sim.renderer.light, camera.size)) as stock:
        pictures = stock.picture(camera, pose), robot.sim.observe(["left"]).images["left"].rgb
    theirs, ours = ((each + 10.0) / (each + 10.0).sum(axis=2, keepdims=True) for each in pictures)
    assert (np.abs(theirs - ours).max(axis=2) < 0.05).mean() > 0.9
