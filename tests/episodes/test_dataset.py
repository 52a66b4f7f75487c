"""`pyrua export lerobot`: from a simulator, a recording and the hardware path, and back through LeRobot."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import av
import numpy as np
import pyarrow.parquet as pq
import pytest
from isolated import isolated

import pyrua
from pyrua.bridge.server import listening
from pyrua.bridge.wire import as_openpi, pack, unpack
from pyrua.episodes.export.lerobot.export import Selection, export_dataset
from pyrua.hardware.emulation.rig import rehearsal

EXAMPLES = Path(__file__).parents[2] / "examples"
SMALL = "--width", 64, "--jobs", 1
TURN = {"joint1": 0.3}


def episode_of(dataset, number):
    table = pq.read_table(dataset / f"data/chunk-000/file-{number:03d}.parquet")
    return {name: np.array(values) for name, values in table.to_pydict().items()}


def video_of(dataset, camera, number=0):
    with av.open(dataset / f"videos/observation.images.{camera}/chunk-000/file-{number:03d}.mp4") as video:
        return np.array([frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)], float)


def origins(dataset):
    return json.loads((dataset / "meta/pyrua.json").read_text())["episodes"]


def played_back(env, dataset, number):
    """Whether an episode's actions succeed in the environment, and the first halt or refusal."""
    actions = episode_of(dataset, number)["action"]
    env.reset(seed=origins(dataset)[number]["seed"])
    trouble = ""
    for action in [*actions, *[actions[-1]] * 10]:
        _, _, success, _, info = env.step(action)
        trouble = trouble or info["refused"] or info["stopped_by"]
        if success:
            break
    return success, trouble


def lerobot(tmp_path, *words):
    if not (python := os.environ.get("PYRUA_TEST_LEROBOT_DATASET_PYTHON")):
        pytest.skip("PYRUA_TEST_LEROBOT_DATASET_PYTHON does not name a Python that has LeRobot")
    environment = {"HOME": str(tmp_path), "HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1", "USER": "test"}
    done = subprocess.run([python, *map(str, words)], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout + done.stderr


def assert_lerobot_agrees(dataset, camera, tmp_path, every=1):
    """On a dataset of one episode. Returns what LeRobot's loader read."""
    lerobot(tmp_path, Path(__file__).with_name("lerobot_reader.py"), dataset, tmp_path / "read.npz", every)
    read = np.load(tmp_path / "read.npz")
    for name, values in episode_of(dataset, 0).items():
        assert read[name] == pytest.approx(values[::every])
    pictures = read[f"observation.images.{camera}"].transpose(0, 2, 3, 1) * 255
    assert np.abs(pictures - video_of(dataset, camera)[::every]).mean(axis=(1, 2, 3)).max() < 1.5
    return read


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dataset")
    subprocess.run([sys.executable, EXAMPLES / "dataset.py", folder, "3", "64"], check=True)
    return folder / "dataset"


@pytest.fixture(scope="module")
def turned(start_shared):
    """A run of two short episodes, neither a success, which were also recorded."""
    w = start_shared("xarm6", task="brick-in-tray")
    w.operator("record", fps=5)
    for seed in 1, 2:
        w.robo.move_joints({"joint1": 0.8})
        w.operator("reset", seed=seed)
    w.counts = w.operator("record", fps=None)
    return w


def test_the_environment_starts_as_the_dataset_does_and_its_actions_succeed_again(exported):
    with closing(pyrua.make_env("xarm6", "brick-in-tray", width=64)) as env:
        seen = env.reset(seed=3)[0]
    assert episode_of(exported, 0)["observation.state"][0] == pytest.approx(seen.pop("joints"))
    for camera, picture in seen.items():
        assert np.abs(video_of(exported, camera)[0] - picture).mean() < 8
    assert b"reward 1.0" in subprocess.check_output([sys.executable, EXAMPLES / "environment.py", exported])


def test_an_action_leads_to_the_next_state_and_pictures_change_with_it(exported):
    episode = episode_of(exported, 0)
    states = episode["observation.state"][:, :6]
    misses = [np.abs(np.roll(states, -lead, axis=0) - episode["action"][:, :6]).mean() for lead in range(4)]
    assert np.argmin(misses) == 1
    moved = np.abs(np.diff(states, axis=0)).sum(axis=1)
    changed = np.abs(np.diff(video_of(exported, "wrist"), axis=0)).mean(axis=(1, 2, 3))
    assert np.argmax([np.corrcoef(moved, np.roll(changed, by))[0, 1] for by in (-2, -1, 0, 1, 2)]) == 2


def test_lerobot_loads_the_same_frames(exported, tmp_path):
    read = assert_lerobot_agrees(exported, "wrist", tmp_path, 7)
    assert set(read["task"]) == {pyrua.get_adapter("xarm6").task("brick-in-tray").instruction}


def test_a_press_is_played_back_without_a_halt_unless_no_contact_is_declared(answer, tmp_path):
    answer("eval", "--robot", "xarm6", "--task", "press-button", "--seeds", 0, "--out", tmp_path / "e")
    answer("export", "lerobot", tmp_path / "e", "--out", tmp_path / "set", "--camera", "wrist", *SMALL)
    with closing(pyrua.make_env("xarm6", "press-button", cameras=[])) as env:
        assert played_back(env, tmp_path / "set", 0) == (True, "")
    with closing(pyrua.make_env("xarm6", "press-button", cameras=[], force=0)) as env:
        assert played_back(env, tmp_path / "set", 0)[1].startswith("contact")


def test_the_manuals_settings_give_vla_act_the_datasets_keys_and_units(exported, pyrua_home, request):
    episode = episode_of(exported, 0)
    chunks = np.array_split(episode["action"], 5)
    shown = []

    def play_back(connection):
        connection.send(pack({}, as_openpi))
        for frame in connection:
            connection.send(pack({"actions": chunks[len(shown)]}, as_openpi))
            shown.append(unpack(frame))

    settings = (EXAMPLES.parent / "docs/datasets.md").read_text().split("```toml\n")[1].split("```")[0]
    request.addfinalizer((pyrua_home / "learned.toml").unlink)
    with listening(play_back) as url:
        (pyrua_home / "learned.toml").write_text(settings.replace("ws://127.0.0.1:8000", url))
        with pyrua.connect(robot="xarm6", task="brick-in-tray", seed=3) as (robo, operator):
            assert robo.vla_act(robo.instruction, max_chunks=5).stopped_by is None
            assert operator.verdict().success
    features = json.loads((exported / "meta/info.json").read_text())["features"]
    assert shown[0].keys() - features.keys() == {"prompt"}
    assert shown[0]["observation.state"] == pytest.approx(episode["observation.state"][0], abs=1e-4)


def test_the_recording_example_leaves_pictures():
    printed = subprocess.check_output([sys.executable, EXAMPLES / "recording.py"], text=True)
    assert " 0 dropped" in printed.splitlines()[-2]
    assert len(list(Path(printed.splitlines()[-1]).rglob("*wrist*"))) > 2


def test_failures_are_left_out_and_a_full_folder_is_left_alone(turned, answer, exported, tmp_path):
    assert (
        "--failures" in answer("export", "lerobot", turned.root, "--out", tmp_path / "a", status=1)["error"]
    )
    assert "not an empty" in answer("export", "lerobot", turned.root, "--out", exported, status=1)["error"]
    assert not list(tmp_path.iterdir())


def test_an_interrupted_export_leaves_no_dataset_and_resumes(turned, tmp_path):
    def interrupt(done, total):
        raise KeyboardInterrupt

    arguments = Path(turned.state["run_dir"]), tmp_path / "set", Selection(failures=True, width=32)
    with pytest.raises(KeyboardInterrupt):
        export_dataset(*arguments, interrupt)
    assert not (tmp_path / "set").exists()
    done = export_dataset(*arguments, lambda done, total: None)
    assert (done.episodes, done.resumed) == (2, 1)
    assert [path.name for path in tmp_path.iterdir()] == ["set"]
    indices = [*episode_of(done.path, 0)["index"], *episode_of(done.path, 1)["index"]]
    assert indices == list(range(done.frames))


def test_a_recording_gives_the_frames_of_a_replay_and_a_gap_is_filled_and_reported(turned, answer, tmp_path):
    assert turned.counts["frames"] > 10 and turned.counts["dropped"] == 0
    run = shutil.copytree(turned.state["run_dir"], tmp_path / "run")
    words = "--failures", "--fps", 5, "--width", 64, "--jobs", 2
    answer("export", "lerobot", run, "--out", tmp_path / "drawn", *words)
    endings = [json.dumps(each | {"items": None}) + "\n" for each in turned.log("episodes")]
    (run / "episodes.jsonl").write_text("".join(endings))
    samples = run / "recording/2/samples.jsonl"
    lines = samples.read_text().splitlines(keepends=True)
    samples.write_text("".join(lines[:2] + lines[3:]))

    done = answer("export", "lerobot", run, "--out", tmp_path / "kept", "--failures", *SMALL)
    assert (done["fps"], done["dropped_frames"]) == (5, 1)
    assert [each["dropped"] for each in origins(tmp_path / "kept")] == [[], [2]]
    kept = episode_of(tmp_path / "kept", 0)
    drawn = episode_of(tmp_path / "drawn", 0)
    for name in "observation.state", "action":
        assert kept[name] == pytest.approx(drawn[name][: len(kept[name])], abs=0.03)

    samples.write_text(lines[0])
    done = answer("export", "lerobot", run, "--out", tmp_path / "one", "--failures", *SMALL)
    assert done["episodes"] == 1 and "dropped" in done["left_out"][0]["why"]


@pytest.mark.acceptance
@isolated
def test_the_rig_is_recorded_and_exported(answer, controller, tmp_path):
    root = answer("workspace", "create", tmp_path / "w", "--robot", "xarm6")["path"]
    turn = controller(Path(root, "turn.py"), f"robo.move_joints({TURN})")
    with rehearsal(pyrua.get_adapter("xarm6"), "brick-in-tray") as rig:
        answer("up", root, "--backend", "hardware", "--cell", rig.cell, "--instruction", "Turn.")
        try:
            answer("record", root, "--fps", 2)
            answer("operator", "arm", root)
            answer("run", turn, root)
            answer("operator", "verdict", root, "--success")
        finally:
            answer("down", root)
    done = answer("export", "lerobot", root, "--out", tmp_path / "set", *SMALL)
    episode = episode_of(tmp_path / "set", 0)
    assert len(video_of(tmp_path / "set", "wrist")) == len(episode["action"]) == done["frames"] > 2
    assert episode["action"][-1, 0] == pytest.approx(0.3, abs=0.05)
    assert np.all(np.diff(episode["observation.state"][:, 0]) > -0.001)
    assert set(assert_lerobot_agrees(tmp_path / "set", "wrist", tmp_path)["task"]) == {"Turn."}


@pytest.mark.acceptance
@isolated
def test_ray_draws_the_same_dataset(exported, answer, cluster, tmp_path):
    trials = exported.parent / "trials"
    answer("export", "lerobot", trials, "--out", tmp_path / "set", *SMALL, "--ray", cluster()[0])
    assert np.array_equal(video_of(tmp_path / "set", "wrist"), video_of(exported, "wrist"))


@pytest.mark.acceptance
def test_libero_is_exported(answer, tmp_path):
    task = "--backend", "libero", "--task", "libero_object/0"
    answer("eval", "--robot", "franka", "--variant", "panda", *task, "--seeds", "0", "--out", tmp_path / "e")
    words = "--out", tmp_path / "set", "--failures", "--fps", 2, *SMALL
    done = answer("export", "lerobot", tmp_path / "e", *words)
    assert len(video_of(tmp_path / "set", done["cameras"][0])) == done["frames"] > 2
    assert_lerobot_agrees(tmp_path / "set", done["cameras"][0], tmp_path)


@pytest.mark.acceptance
def test_fifty_demonstrations_train_a_policy_and_succeed_again(answer, tmp_path):
    task = "--robot", "xarm6", "--task", "pick-anything"
    answer("eval", *task, "--seeds", "0-59", "--out", tmp_path / "e", timeout=3600)
    dataset = tmp_path / "set"
    words = "--out", dataset, "--episodes", 50, "--width", 96, "--jobs", 1
    assert answer("export", "lerobot", tmp_path / "e", *words, timeout=3600)["episodes"] == 50
    training = (
        "--dataset.repo_id=local/pyrua --dataset.video_backend=pyav --policy.type=act --policy.device=cpu "
        "--policy.dim_model=64 --policy.pretrained_backbone_weights=null --policy.push_to_hub=false "
        "--trackio.enable=false --steps=10 --log_freq=5 --batch_size=2 --num_workers=0 "
        "--save_checkpoint=false"
    )
    paths = f"--dataset.root={dataset}", f"--output_dir={tmp_path / 'trained'}"
    assert "step:10 " in lerobot(tmp_path, "-m", "lerobot.scripts.lerobot_train", *training.split(), *paths)
    with closing(pyrua.make_env("xarm6", "pick-anything", cameras=[])) as env:
        replays = [played_back(env, dataset, number) for number in range(50)]
    print(replays.count((True, "")), "of 50 succeed undisturbed;", [each for each in replays if each[1]])
    assert sum(success for success, _ in replays) >= 45
