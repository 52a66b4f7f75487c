import math

import numpy as np
import pytest
from attrs import evolve

from pyrua import Area, PyruaError, get_adapter
from pyrua.motion.transforms import apply, transform
from pyrua.sim.layout import footprint, gap

SUITED = [(robot, task) for robot in ("xarm6", "x5", "r1pro") for task in get_adapter(robot).tasks]


def scenes(task, count, body=None, cell=None):
    robot = get_adapter("xarm6")
    generate, body, cell = robot.task(task).lay_out, body or robot.body, cell or robot.cell
    made = (generate(np.random.default_rng(seed), body, cell) for seed in range(count))
    return [{item.name: item for item in scene.items} for scene in made]


def test_a_task_is_offered_only_to_a_body_that_suits_it():
    tasks = {robot: {task for name, task in SUITED if name == robot} for robot, _ in SUITED}
    assert len(tasks["r1pro"]) == 14
    assert tasks["r1pro"] - tasks["x5"] == {"open-door", "fetch"}
    assert tasks["x5"] - tasks["xarm6"] == {"handover"}
    robot = get_adapter("xarm6")
    handless = evolve(robot.body, arms=(evolve(robot.body.arm(), hand=None),))
    assert [name for name, task in robot.tasks.items() if task.suits(handless)] == ["press-button", "push"]


@pytest.mark.parametrize(("name", "task"), SUITED)
def test_doing_nothing_fails_and_disturbs_nothing(puppet, name, task):
    robot = puppet(name, task, seed=5)
    before = robot.sim.world.states()
    robot.wait(1)
    assert not robot.sim.verdict().success
    for item, state in robot.sim.world.states().items():
        assert not (state.moving or state.touched), item
        assert math.dist(state.position, before[item].position) < 0.001, item


def test_a_verdict_before_any_motion_gives_the_same_reason(puppet):
    robot = puppet("x5", "stack-blocks", seed=99)
    first = robot.sim.verdict()
    robot.wait(1)
    assert first == robot.sim.verdict()


def test_bricks_lie_anywhere_among_distractors_and_a_quarter_beside_the_tray():
    made = scenes("brick-in-tray", 200)
    gaps = np.array([gap(footprint(scene["brick"]), footprint(scene["tray"])) for scene in made])
    assert gaps.min() > 0.0099
    assert (gaps < 0.03).mean() == pytest.approx(0.25, abs=0.07)
    assert {len(scene) - 5 for scene in made} == {2, 3, 4}
    assert {round(np.ptp(scene["brick"].vertices[:, 2]), 3) for scene in made} == {0.031, 0.061}
    assert (np.ptp([scene["brick"].pose.position[:2] for scene in made], axis=0) > (0.24, 0.34)).all()


@pytest.mark.parametrize("task", get_adapter("xarm6").tasks)
def test_things_shrink_for_a_small_hand_and_a_short_reach(task):
    robot = get_adapter("xarm6")
    hand = robot.body.arm().hand
    hand = evolve(hand, openings=tuple(0.035 * opening / hand.openings[-1] for opening in hand.openings))
    body = evolve(robot.body, arms=(evolve(robot.body.arm(), hand=hand),))
    cell = evolve(robot.cell, work_area=Area((0.22, 0, 0), (0.15, 0.2)))
    for small, large in zip(scenes(task, 5, body, cell), scenes(task, 5), strict=True):
        name = "bin" if "bin" in large else list(large)[3]
        assert np.ptp(small[name].vertices[:, 1]) == pytest.approx(
            np.ptp(large[name].vertices[:, 1]) / 2, rel=0.12
        )


def test_a_work_area_with_no_room_is_refused():
    cell = evolve(get_adapter("xarm6").cell, work_area=Area((0.4, 0, 0), (0.02, 3.0)))
    with pytest.raises(PyruaError, match="no room for the tray"):
        scenes("brick-in-tray", 1, cell=cell)


def test_a_scene_that_finds_no_room_is_drawn_again():
    robot = get_adapter("x5")
    with pytest.raises(PyruaError, match="no room"):
        robot.task("handover").generate(np.random.default_rng(77), robot.body, robot.cell)
    assert robot.task("handover").lay_out(np.random.default_rng(77), robot.body, robot.cell).items


def test_a_brick_counts_only_once_it_is_released_and_at_rest(puppet):
    robot = puppet(sensors="ideal")
    robot.pick("brick")
    rest = robot["tray"].position * (1, 1, 0) + (0, 0, 0.004 + np.ptp(robot["brick"].vertices[:, 2]) / 2)
    robot.carry("brick", np.add(rest, (0, 0, 0.02)), robot.heading("tray") + math.pi / 2)
    assert robot.sim.verdict().reason == "the brick does not rest on the bottom of the tray"
    robot.shift(0, 0, -0.0205, speed=0.02)
    assert robot.sim.verdict().reason == "the robot still touches the brick"
    robot.release()
    assert robot.sim.verdict().success
    states = robot.sim.world.states()
    sliding = states | {"brick": evolve(states["brick"], moving=True)}
    assert robot.sim.config.task.judge(sliding).reason == "the brick is still moving"


def test_a_thing_is_moving_while_it_falls_or_creeps(puppet):
    robot = puppet()
    robot.pick("brick")
    for angle in robot.q[0] + np.linspace(0, 0.006, 10):  # about 1 cm/s
        robot.set(0.02, joint1=angle)
    assert robot["brick"].moving
    robot.wait(0.2)
    assert not robot["brick"].moving
    robot.set(0.1, **{robot.arm.hand.channels[0]: 0.06})
    assert robot["brick"].moving and not robot["brick"].touches
    robot.wait(2)
    assert not robot["brick"].moving


@pytest.mark.parametrize(("offset", "reason"), [(0.007, "stand in a tower"), (0.013, "mm off the middle")])
def test_blocks_must_be_within_10_mm_of_each_other(puppet, offset, reason):
    robot = puppet(task="stack-blocks")
    for upper, lower, aside in ("green block", "red block", 0), ("blue block", "green block", offset):
        robot.pick(upper)
        robot.carry(upper, robot[lower].position + np.array([aside, 0, 0.041]))
        robot.release()
    verdict = robot.sim.verdict()
    assert reason in verdict.reason
    assert verdict.success == (offset < 0.01)


def over_the_blue_brick(puppet, height, offset=0.0, degrees=0.0):
    """A robot that holds the red brick that far over the studs of the blue one."""
    robot = puppet(task="lego-stack")
    robot.pick("red brick")
    place = apply(robot["blue brick"].pose, (offset, 0, 0.0285 + height))
    robot.carry("red brick", place, robot.heading("blue brick") + math.radians(degrees))
    return robot


@pytest.mark.parametrize("height", [0.0, 0.003, 0.02, 0.06])
def test_dropping_an_aligned_toy_brick_does_not_seat_it(puppet, height):
    robot = over_the_blue_brick(puppet, height)
    robot.release()
    assert not robot["red brick"].latched
    assert not robot.sim.verdict().success
    if height < 0.01:
        assert "lies on the studs, 0." in robot.sim.verdict().reason


@pytest.mark.parametrize(
    ("offset", "degrees", "push", "seated"),
    [(0.0015, 2, 0.002, True), (0.003, 0, 0.002, False), (0, 5, 0.002, False), (0, 0, 0.0006, False)],
)
def test_toy_bricks_latch_only_in_line_and_under_force(puppet, offset, degrees, push, seated):
    robot = over_the_blue_brick(puppet, 0, offset, degrees)
    robot.shift(0, 0, -push, speed=0.25)
    robot.wait(0.3)
    robot.release()
    assert robot.sim.verdict().success == seated


@pytest.mark.parametrize(
    ("colors", "reason"), [(["green"], "only the green"), (["red", "green"], "red button was pressed")]
)
def test_only_the_green_button_may_be_down(puppet, colors, reason):
    robot = puppet(task="press-button")
    robot.open(0.0)
    for color in colors:
        robot.move(robot[f"{color} button"].position + np.array([0, 0, 0.1]), 0)
        robot.shift(0, 0, -0.07)
        while robot[f"{color} button"].travel < 0.0075:
            robot.shift(0, 0, -0.002)
        assert not robot.sim.verdict().success
        robot.shift(0, 0, 0.1)
    assert reason in robot.sim.verdict().reason
    assert robot.sim.verdict().success == (len(colors) == 1)


def test_a_bar_that_one_hand_puts_in_the_tray_was_not_handed_over(puppet):
    robot = puppet("x5", "handover")
    states = robot.sim.world.states()
    pose = states["tray"].pose @ transform((0, 0, 0.004))
    placed = evolve(states["bar"], pose=pose, touches=frozenset({"tray"}))
    judge = robot.sim.config.task.judge
    assert "has not passed from one hand" in judge(states | {"bar": placed}).reason
    assert judge(states | {"bar": evolve(placed, handed=True)}).success


@pytest.mark.parametrize(("item", "enough"), [("drawer", 0.08), ("door", math.radians(60))])
def test_a_drawer_or_a_door_must_be_open_and_let_go(puppet, item, enough):
    robot = puppet("r1pro", f"open-{item}")
    states, judge = robot.sim.world.states(), robot.sim.config.task.judge
    for share, touched, done in (1.01, False, True), (0.99, False, False), (1.01, True, False):
        state = evolve(states[item], travel=share * enough, touched=touched)
        assert judge(states | {item: state}).success == done
