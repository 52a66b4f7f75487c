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


def succeeds_again(env, dataset, number):
    actions = episode_of(dataset, number)["action"]
    env.reset(seed=origins(dataset)[number]["seed"])
    return any(env.step(action)[1] for action in [*actions, *[actions[-1]] * 10])


def lerobot(tmp_path, *words):
    if not (python := os.environ.get("PYRUA_TEST_LEROBOT_DATASET_PYTHON")):
        pytest.skip("PYRUA_TEST_LEROBOT_DATASET_PYTHON does not name a Python that has LeRobot")
    environment = {"HOME": str(tmp_path), "HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1", "USER": "test"}
    done = subprocess.run([python, *map(str, words)], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout + done.stderr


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
    lerobot(tmp_path, Path(__file__).with_name("lerobot_reader.py"), exported, tmp_path / "read.npz", 7)
    read = np.load(tmp_path / "read.npz")
    for name, values in episode_of(exported, 0).items():
        assert read[name] == pytest.approx(values[::7])
    pictures = read["observation.images.wrist"].transpose(0, 2, 3, 1) * 255
    assert np.abs(pictures - video_of(exported, "wrist")[::7]).mean(axis=(1, 2, 3)).max() < 1.5
    assert set(read["task"]) == {pyrua.get_adapter("xarm6").task("brick-in-tray").instruction}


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
    answer(
        "export",
        "lerobot",
        run,
        "--out",
        tmp_path / "drawn",
        "--failures",
        "--fps",
        5,
        "--width",
        64,
        "--jobs",
        2,
    )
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


@pytest.mark.acceptance
@isolated
def test_ray_draws_the_same_dataset(exported, answer, cluster, tmp_path):
    answer(
        "export",
        "lerobot",
        exported.parent / "trials",
        "--out",
        tmp_path / "set",
        *SMALL,
        "--ray",
        cluster()[0],
    )
    assert np.array_equal(video_of(tmp_path / "set", "wrist"), video_of(exported, "wrist"))


@pytest.mark.acceptance
def test_libero_is_exported(answer, tmp_path):
    task = "--backend", "libero", "--task", "libero_object/0"
    answer("eval", "--robot", "franka", "--variant", "panda", *task, "--seeds", "0", "--out", tmp_path / "e")
    words = "--out", tmp_path / "set", "--failures", "--fps", 2, *SMALL
    done = answer("export", "lerobot", tmp_path / "e", *words)
    assert len(video_of(tmp_path / "set", done["cameras"][0])) == done["frames"] > 2


@pytest.mark.acceptance
def test_fifty_demonstrations_train_a_policy_and_succeed_again(answer, tmp_path):
    task = "--robot", "xarm6", "--task", "pick-anything"
    answer("eval", *task, "--seeds", "0-59", "--jobs", 2, "--out", tmp_path / "e", timeout=3600)
    dataset = tmp_path / "set"
    words = "--out", dataset, "--episodes", 50, "--width", 96
    assert answer("export", "lerobot", tmp_path / "e", *words, timeout=3600)["episodes"] == 50
    assert "step:10 " in lerobot(
        tmp_path,
        *(
            "-m",
            "lerobot.scripts.lerobot_train",
            "--dataset.repo_id=local/pyrua",
            f"--dataset.root={dataset}",
        ),
        *(
            "--dataset.video_backend=pyav",
            "--policy.type=act",
            "--policy.device=cpu",
            "--policy.dim_model=64",
        ),
        *(
            "--policy.pretrained_backbone_weights=null",
            "--policy.push_to_hub=false",
            "--trackio.enable=false",
        ),
        *("--steps=10", "--log_freq=5", "--batch_size=2", "--num_workers=0", "--save_checkpoint=false"),
        f"--output_dir={tmp_path / 'trained'}",
    )
    with closing(pyrua.make_env("xarm6", "pick-anything", cameras=[])) as env:
        assert sum(succeeds_again(env, dataset, number) for number in range(50)) >= 45
