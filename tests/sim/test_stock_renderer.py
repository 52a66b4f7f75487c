import numpy as np

from pyrua.cli.speed import episode, rendering
from pyrua.sim.engines.pybullet.stock import StockRenderer

KEYS = {"what", "figure", "baseline", "target", "holds"}


def test_the_stock_renderer_draws_the_same_view(puppet):
    robot = puppet(sensors="ideal")
    camera = robot.cameras["left"]
    parts, pose = robot.sim.renderer.stage(camera, robot.sim.snapshot())
    stock = StockRenderer(parts)
    pictures = stock.picture(camera, pose), robot.sim.observe(["left"]).images["left"].rgb
    stock.close()
    theirs, ours = (picture[..., 2] > 2.0 * picture[..., 1] for picture in pictures)
    assert np.sum(theirs & ours) > 0.95 * np.sum(theirs | ours) > 5000


def test_both_rows_are_measured():
    rows = rendering.measure(rounds=1, robots=["xarm6"]) + episode.measure(scenes=1, robots=["xarm6"])
    assert [set(row) for row in rows] == [KEYS, KEYS]
    assert "1 of 1 scenes succeeded" in rows[1]["baseline"]
