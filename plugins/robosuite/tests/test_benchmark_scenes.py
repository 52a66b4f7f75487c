"""The backends against the benchmarks' own state: frames, cameras, tracking, seeds and the success check."""

from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest
from attrs import evolve

from pyrua import BackendConfig, Grip, JointCommand, Refused, Run, get_adapter
from pyrua.evaluator.gate.gate import Gate
from pyrua.evaluator.perception import camera_pose
from pyrua.motion.ik import solve
from pyrua.motion.kinematics import Kinematics
from pyrua.testing import check_backend
from pyrua_robosuite.backend import PERIOD, BenchmarkBackend, LiberoBackend
from pyrua_robosuite.environments import LIBERO, ROBOSUITE

VARIANTS = {"wipe": "panda-wiper", "two-arm-lift": "panda-pair", "handover": "panda-pair"}
SHORT = ["lift", "handover", "libero_object/0"]
LONG = [
    "stack",
    "restack",
    "nut",
    "wipe",
    "two-arm-lift",
    "libero_goal_task/0",
    "libero_10/2",
    "libero_10/4",
    "libero_90/75",
]
DRAWN_BELOW = {"libero_10/4": 0.012, "libero_90/75": 0.004}  # these tables are drawn below where things rest


def configure(task, **settings):
    name = "libero" if "/" in task else "robosuite"
    robot = get_adapter("franka", VARIANTS.get(task, "panda"))
    return name, BackendConfig(robot.body, {}, robot.cameras, robot.cell, robot.task(task, name), **settings)


@pytest.fixture(scope="module")
def connect(needs):
    """A backend whose `_call` also reaches the probe."""

    @contextmanager
    def connected(task, **settings):
        name, config = configure(task, **settings)
        needs(name)
        kind, spec = (LiberoBackend, LIBERO) if name == "libero" else (BenchmarkBackend, ROBOSUITE)
        with closing(kind(config, evolve(spec, file=Path(__file__).with_name("probe.py")))) as backend:
            backend.connect()
            yield backend

    return connected


@pytest.fixture(
    scope="module", params=[*SHORT, *(pytest.param(t, marks=pytest.mark.acceptance) for t in LONG)]
)
def backend(request, connect):
    with connect(request.param) as backend:
        yield backend


def send(backend, values, steps=1, **grip):
    for _ in range(steps):
        backend.command(JointCommand(tuple(map(float, values)), grip=Grip(**grip)))
    return np.array(backend.observe().positions)


def go(backend, target):
    """Moves as fast as the gate allows. Returns the greatest lag of any arm joint."""
    body = backend.model()[0]
    seen = backend.observe()
    gate = Gate(body, backend.brief().cell, PERIOD)
    rows = gate.plan(Run((0.0,), (tuple(map(float, target)),)), np.array([seen.positions] * 2), seen).rows
    joints = body.space.indices([joint for arm in body.arms for joint in arm.joints])
    return max(np.abs(row - send(backend, row))[joints].max() for row in [*rows, *[rows[-1]] * 5])


def test_the_tool_is_where_the_benchmark_has_it_and_no_joint_lags_at_full_speed(backend):
    backend.reset(0)
    body = backend.model()[0]
    kinematics = Kinematics(body)
    rng = np.random.default_rng(0)
    raised = np.array(body.home)
    raised[body.space.indices([arm.joints[1] for arm in body.arms])] = -0.7  # clear of the furniture
    spread = np.resize([0.6, 0.2, 0.4, 0.2, 1.2, 0.6, 1.5, 0.0][: body.space.size], body.space.size)
    lags = []
    errors = []
    for target in [raised, *(raised + spread * rng.uniform(-1, 1, (3, len(spread))))]:
        lags.append(go(backend, target))
        for arm, (position, rotation) in zip(body.arms, backend._call("tool_poses"), strict=True):
            tool = kinematics.tool_pose(backend.observe().positions, arm)
            errors.append(np.linalg.norm(tool[:3, 3] - position))
            # robosuite's site has x along the jaws.
            assert np.allclose(tool[:3, 1:3], rotation[:, [0, 2]] * [-1, 1], atol=1e-4)
    print(f"tool error {max(errors) * 1000:.5f} mm, lag {max(lags):.3f} rad")
    assert max(errors) < 1e-4
    assert max(lags) < 0.1


def test_a_known_point_projects_within_a_pixel_in_each_camera(backend):
    backend.reset(1)
    body, cameras = backend.model()
    kinematics = Kinematics(body)
    q = backend.observe().positions
    for camera in cameras:
        index = 1 if camera.name == "right_wrist" else 0
        view = camera_pose(kinematics, q, camera)
        # Well off the optical axis, so that a wrong focal length would show.
        point = view @ [*np.array([0.3, -0.2, 1.0]) * (0.05 if camera.link else 0.25), 1.0]
        radius = 0.001 if camera.link else 0.004
        backend._call("mark", index, (0, 0, 0), 0)
        origin, rotation = backend._call("tool_poses")[index]
        before, _ = backend._call("render", camera.name)
        true = backend._call("mark", index, rotation.T @ (point[:3] - origin), radius)
        after, depth = backend._call("render", camera.name)
        backend._call("mark", index, (0, 0, 0), 0)
        rows, columns = np.nonzero(np.abs(after.astype(int) - before).max(axis=2) > 30)
        x, y, z, _ = np.linalg.solve(view, [*true, 1.0])
        pixel = np.array([x, y]) / z * camera.focal + camera.center
        error = np.linalg.norm(pixel - [columns.mean(), rows.mean()])
        print(f"{camera.name}: {error:.2f} px")
        assert error < 1
        assert depth[round(pixel[1]), round(pixel[0])] == pytest.approx(z - radius, abs=radius / 4)


def test_an_episode_depends_on_its_seed_alone(backend):
    def play(seed, look=()):
        backend.reset(seed)
        target = np.array(backend.observe(look).positions) - 0.02
        send(backend, target, 3)
        backend.observe(look)
        send(backend, target, 3)
        return backend._call("positions")

    first = play(2)
    assert np.abs(play(3) - first).max() > 1e-3
    assert (play(2, look=["agentview"]) == first).all()


def test_idling_scores_nothing(backend):
    backend.reset(4)
    send(backend, backend.observe().positions, 20)
    verdict = backend.verdict()
    assert not verdict.success and verdict.first_success_step is None


def test_the_cell_has_the_surface_that_the_camera_sees(backend):
    backend.reset(0)
    brief = backend.brief()
    camera = brief.cameras[0]
    seen = backend.observe([camera.name])
    depth = seen.images[camera.name].depth
    rows, columns = np.indices(depth.shape)
    rays = np.dstack([(np.dstack([columns, rows]) - camera.center) / camera.focal, np.ones_like(depth)])
    view = camera_pose(Kinematics(backend.model()[0]), seen.positions, camera)
    points = (rays * depth[..., None]).reshape(-1, 3) @ view[:3, :3].T + view[:3, 3]
    area = brief.cell.work_area
    inside = (np.abs(points[:, :2] - area.center[:2]) < np.array(area.size) / 2).all(axis=1)
    drawn_below = DRAWN_BELOW.get(backend._task.name, 0.0)
    assert np.median(points[inside, 2]) == pytest.approx(area.center[2] - drawn_below, abs=0.002)


def test_success_is_latched_at_the_benchmarks_own_step_and_shows_in_no_observation(connect):
    with connect("lift") as backend:
        start = backend.observe().positions
        waited = backend._call("env_steps")
        send(backend, start, 4)
        backend._call("move", "cube_main", np.array([0.7, 0.2, 0.1]))
        send(backend, start, 20)  # it falls back
        verdict = backend.verdict()
        assert (verdict.success, verdict.first_success_step) == (True, 5)
        assert "does not pass now" in verdict.reason
        assert backend._call("env_steps") - waited == 24 == round(backend.observe().time / PERIOD)
        assert set(backend._state) == {"steps", "positions", "velocities"}
        backend.reset(0)
        assert not backend.verdict().success


def test_restack_starts_the_wrong_way_up_and_does_not_count_cubes_in_the_air(connect):
    with connect("restack") as backend:
        start = backend.observe().positions
        table = backend.brief().cell.table_z
        heights = [pose.position[2] - table for pose in backend.items().values()]
        assert heights == pytest.approx([0.02, 0.06], abs=0.001)
        for green_height, counts in (0.3, False), (0.02, True):
            backend._call("move", "cubeB_main", np.array([0.7, 0.2, table + green_height]))
            backend._call("move", "cubeA_main", np.array([0.7, 0.2, table + green_height + 0.0399]))
            send(backend, start, 2)
            assert backend.verdict().success == counts


def test_the_gate_lets_the_wiper_wipe_the_table_and_go_no_deeper(connect):
    with connect("wipe") as backend:
        body = backend.model()[0]
        kinematics = Kinematics(body)
        surface = backend.brief().cell.work_area.center[2]

        def move(point, height):
            pose = np.diag([-1.0, 1.0, -1.0, 1.0])
            pose[:3, 3] = *point[:2], surface + height
            go(backend, solve(kinematics, body.arm(), pose, np.array(backend.observe().positions)).q)

        spill = backend._call("spill")
        move(spill[0], 0.02)
        for point in [*spill[::4], spill[-1]]:
            move(point, -0.003)
        assert backend.verdict().success
        with pytest.raises(Refused, match=r"table|box"):
            move(spill[-1], -0.03)


@pytest.mark.parametrize("task", ["stack", pytest.param("libero_object/0", marks=pytest.mark.acceptance)])
def test_it_conforms(needs, task):
    name, config = configure(task)
    needs(name)
    check_backend(get_adapter("franka", "panda").backend(name), config)


def test_libero_pro_gives_its_changed_instruction_and_seeds_wrap(connect):
    with connect("libero_goal_task/0", sensors="rgb", options={"size": 128}) as backend:
        assert "bottom drawer" in backend.brief().instruction
        image = backend.observe(["wrist"]).images["wrist"]
        assert image.rgb.shape == (128, 128, 3) and image.depth is None
        first = backend.items()
        backend.reset(50)
        assert backend.items() == first


def test_a_scene_that_still_moves_comes_to_rest_first_and_those_steps_count(connect):
    with connect("libero_goal_swap/5") as backend:
        waited = round(backend.observe().time / PERIOD)
        assert 0 < waited < 100
        assert backend.brief().max_steps == 8000 - waited
        before = backend.items()
        send(backend, backend.observe().positions, 15)
        for name, pose in backend.items().items():
            assert pose.position == pytest.approx(before[name].position, abs=0.002)


@pytest.mark.parametrize("task", ["stack", pytest.param("libero_object/0", marks=pytest.mark.acceptance)])
def test_empty_fingers_come_to_rest_at_their_command(connect, task):
    """Fingers that rest 1 mm short of it would count as holding something."""
    with connect(task) as backend:
        target = np.array(backend.observe().positions)
        for opening in 0.072, 0.05, 0.01, 0.04:
            target[-1] = opening
            for _ in range(15):
                gap = send(backend, target)[-1] - opening
                assert gap < 0.001 or abs(backend.observe().velocities[-1]) > 0.005
            assert abs(gap) < 0.0006
