"""`vla_act` against stand-in policies, and `segment` by SAM."""

import json
import os
import re
import subprocess
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from labelled_frames import score

from pyrua import PyruaError, Refused, ToolError, get_adapter
from pyrua.bridge.server import listening
from pyrua.bridge.wire import as_openpi, as_xpolicylab, pack, unpack
from pyrua.workspace.code import tool_sources
from pyrua_learned.settings import read_settings

JOINTS = [f"joint{number}" for number in range(1, 7)]


@pytest.fixture
def configure(pyrua_home):
    file = pyrua_home / "learned.toml"
    yield lambda text: file.write_text(f"format = 1\n{text}", "utf-8-sig", newline="\r\n")
    file.unlink(missing_ok=True)


class StandIn:
    """A policy server. It gives its `chunks`, and keeps what it was `shown`."""

    def __init__(self):
        self.chunks, self.shown = [], []

    def openpi(self, connection):
        connection.send(pack({}, as_openpi))
        for frame in connection:
            self.shown.append(unpack(frame))
            chunk = self.chunks.pop(0)
            connection.send(chunk if isinstance(chunk, str) else pack({"actions": chunk}, as_openpi))

    def xpolicylab(self, connection):
        for request in map(unpack, connection):
            payload, reply = request["payload"], {}
            self.shown += filter(None, [payload.get("obs"), payload.get("observation")])
            if request["message_type"] == "infer" or payload.get("func_name") == "get_action":
                actions = [{"arm": row[:6], "hand": row[6:7]} for row in self.chunks.pop(0)]
                reply = {"actions" if request["message_type"] == "infer" else "result": actions}
            connection.send(pack(request | {"payload": reply}, as_xpolicylab))


@pytest.fixture
def policy(configure):
    """Sets up a stand-in server for the xArm."""

    with ExitStack() as cleanup:

        def start(protocol, more=""):
            url = cleanup.enter_context(listening(getattr(stand_in := StandIn(), protocol)))
            state = f"state = {{arm = {json.dumps(JOINTS)}, hand = ['gripper']}}"
            configure(f"[vla.xarm6]\nprotocol = '{protocol}'\nurl = '{url}'\nrate = 10\n{state}\n{more}")
            return stand_in

        yield start


def turning(robo, angles, hand=1.0):
    """A chunk that takes joint1 through angles, with one value more than the robot has."""
    return np.array([(angle, *robo.body.home[1:6], hand, 99.0) for angle in angles])


def test_unconfigured_they_are_in_no_face(start, cli):
    workspace = start("xarm6")
    assert not (workspace.root / "tools/vla_act.py").exists() and not hasattr(workspace.robo, "vla_act")
    for text in (workspace.root / "AGENTS.md").read_text(), cli("prompt", "--robot", "xarm6").stdout:
        assert "move_pose" in text and "vla_act" not in text and "SAM" not in text
    with pytest.raises(ValueError, match="unknown service"):
        workspace.link.call("service", name="vla")


def test_a_policy_is_for_its_own_robot(policy):
    policy("openpi")
    assert ["vla_act" in tool_sources(get_adapter(robot)) for robot in ("xarm6", "franka")] == [True, False]


def test_an_openpi_policy_drives_for_its_chunks_and_a_bad_action_is_refused(policy, start):
    stand_in = policy(
        "openpi", "steps = 2\ngripper = [1, 0]\nimage_size = 224\nimages = {images.hand = 'wrist'}"
    )
    workspace = start("xarm6")
    robo = workspace.robo
    stand_in.chunks += [
        turning(robo, (0.05, 0.1, 3.0)),
        turning(robo, (0.15, 0.2, 3.0), hand=1.02),
        "never asked for",
    ]
    status, acted = workspace.script("vla_act", "--instruction", "turn left", "--max-chunks", 2)
    assert (status, acted["chunks"], len(stand_in.shown)) == (0, 2, 2) and acted["openings"]["arm"] < 0.002
    assert robo.status().joints["joint1"] == pytest.approx(0.2, abs=0.005)
    first, second = stand_in.shown
    assert (first["prompt"], first["images"]["hand"].shape) == ("turn left", (224, 224, 3))
    assert not first["images"]["hand"][:28].any() and first["images"]["hand"][28:].any()
    assert (first["hand"][0], second["arm"][0]) == pytest.approx((0, 0.1), abs=0.02)

    into_the_table = turning(robo, (0.2, 0.2))
    into_the_table[1, 1] += 1.2
    before = robo.status()
    for chunk, kind, words in [
        (turning(robo, (0.25, 40.0)), Refused, "gate refused.*joint1"),
        (into_the_table, Refused, "gate refused"),
        (turning(robo, (np.nan,)), ToolError, "finite"),
        (np.zeros((4, 5)), ToolError, "7 finite numbers"),
        ("out of memory", ToolError, "out of memory"),
    ]:
        stand_in.chunks[:] = [chunk]
        with pytest.raises(kind, match=words):
            robo.vla_act("go on")
    assert robo.status().joints == before.joints
    assert sum(entry["event"] == "refusal" and entry["op"] == "run" for entry in workspace.audit()) == 2


def documented(number):
    """One of the TOML examples in the manual, without its line of format."""
    page = (Path(__file__).parents[3] / "docs/learned.md").read_text("utf-8")
    return re.findall(r"```toml\nformat = 1\n(.*?)```", page, re.DOTALL)[number]


def test_the_manuals_droid_settings_drive_the_franka(configure, start):
    stand_in = StandIn()
    stand_in.chunks.append(np.array([(0.1, 0, 0, 0, 0, 0, 1.2, 0.9)] + [(0.1, *[0.0] * 6, 0.9)] * 9))
    with listening(stand_in.openpi) as url:
        configure(re.sub(r"ws://[^\"]+", url, documented(1)))
        robo = start("franka").robo
        robo.vla_act("turn left", 1)
    assert robo.status().joints["fr3_joint1"] == pytest.approx(robo.body.home[0] + 8 * 0.1 * 0.2, abs=0.005)
    assert robo.status().joints["fr3_joint7"] == pytest.approx(robo.body.home[6] + 0.2, abs=0.005)  # clipped
    assert robo.status().joints["gripper"] < 0.001  # 0.9 means shut
    assert {key: np.shape(value) for key, value in stand_in.shown[0].items()} == {
        "observation/exterior_image_1_left": (224, 224, 3),
        "observation/wrist_image_left": (224, 224, 3),
        "observation/joint_position": (7,),
        "observation/gripper_position": (1,),
        "prompt": (),
    }


def test_pictures_can_have_their_channels_first_and_keys_their_dots(policy, start):
    images = "images = {'observation.images.top' = 'wrist'}"
    stand_in, robo = policy("openpi", f"{images}\nchannels_first = true"), start("xarm6").robo
    stand_in.chunks.append(turning(robo, (0.01,)))
    robo.vla_act("turn left", 1)
    picture = stand_in.shown[0]["observation.images.top"]
    assert picture.shape == (3, 480, 640) and np.abs(np.diff(picture.astype(int))).mean() < 10


@pytest.mark.parametrize("generation", [1, 2])
def test_an_xpolicylab_policy_drives_by_velocities(policy, start, generation):
    velocities = "joints = 'velocity'\nvelocity_scale = 2\nimages = {cam_head = 'wrist'}"
    stand_in = policy(
        "xpolicylab",
        f"generation = {generation}\n{velocities}",
    )
    stand_in.chunks.append(np.array([(0.25, 0, 0, 0, 0, 0, 1.0)] * 4))
    robo = start("xarm6").robo
    assert robo.vla_act("turn left", 1).chunks == 1
    assert robo.status().joints["joint1"] == pytest.approx(robo.body.home[0] + 0.2, abs=0.005)
    (shown,) = stand_in.shown
    assert (shown["instruction"], shown["vision"]["cam_head"]["color"].ndim) == ("turn left", 3)


@pytest.mark.parametrize(
    ("text", "words"),
    [("[sam]\nmodle = 'x'", "modle"), ("[vla.x5]\nprotocol = 'grpc'", "grpc"), ("[sam\n", "line 2")],
)
def test_bad_settings_are_refused_with_their_cause(configure, text, words):
    configure(text)
    with pytest.raises(PyruaError, match=f"learned.toml.*{words}"):
        read_settings()


def test_sam_outlines_the_thing_at_a_pixel(configure, start):
    python = os.environ.get("PYRUA_TEST_SAM_PYTHON") or pytest.skip("PYRUA_TEST_SAM_PYTHON is not set")
    configure(f"[sam]\nmodel = 'facebook/sam2.1-hiera-tiny'\npython = '{python}'")
    robo = start("x5", task="brick-in-tray").robo
    by_color = robo.segment("head", color="red")
    (brick,), sequence = by_color.regions, by_color.sequence
    for prompt in {"pixel": brick.pixel}, {"bounds": np.add(brick.bounds, (-3, -3, 3, 3)).tolist()}:
        (region,) = robo.segment("head", sequence=sequence, **prompt).regions
        assert region.bounds == pytest.approx(brick.bounds, abs=3)
        assert region.box.center == pytest.approx(robo.locate(color="red").box.center, abs=0.005)
    table = min(each.bounds[0] for each in robo.segment("head", sequence=sequence).regions) - 30, 150
    nothing = robo.segment("head", pixel=table, sequence=sequence)
    assert nothing.note and "table" in nothing.note
    with pytest.raises(ToolError, match="text needs SAM 3"):
        robo.segment("head", text="brick")


@pytest.mark.acceptance
@pytest.mark.parametrize(("source", "least"), [("osd", 112), ("cleargrasp", 13), ("arc2017", 6)])
def test_sam_finds_the_objects_of_real_frames(configure, start, reference_data, source, least):
    """`-s` prints the figures."""
    python = os.environ.get("PYRUA_TEST_SAM_PYTHON") or pytest.skip("PYRUA_TEST_SAM_PYTHON is not set")
    configure(f"[sam]\nmodel = 'facebook/sam2.1-hiera-tiny'\npython = '{python}'")
    folder = reference_data / "frames" / source
    counts, _ = score(start(backend="frames", options={"folder": str(folder)}), folder, everything=False)
    print(f"\n{source}: {counts['at a pixel']} of {counts['objects']}")
    assert counts["at a pixel"] >= least


@pytest.mark.acceptance
def test_a_detector_finds_what_a_text_names(configure, start, reference_data):
    python = os.environ.get("PYRUA_TEST_SAM_PYTHON") or pytest.skip("PYRUA_TEST_SAM_PYTHON is not set")
    models = "model = 'facebook/sam2.1-hiera-tiny'\ndetector = 'google/owlvit-base-patch32'"
    configure(f"[sam]\n{models}\npython = '{python}'")
    robo = start(backend="frames", options={"folder": str(reference_data / "frames/osd/test63")}).robo
    mug = robo.locate(text="mug")
    assert robo.mask(mug.box, "camera")[215, 245] and not mug.others
    assert 0.07 < mug.box.size[1] < 0.1
    assert not robo.locate(text="elephant").found


UNTRAINED_SAM3 = """
import sys
import torch, transformers

def vision():
    backbone = dict(hidden_size=32, intermediate_size=32, num_hidden_layers=1, num_attention_heads=2,
                    image_size=224, window_size=8, global_attn_indexes=[0], model_type="sam3_vit_model")
    return dict(backbone_config=backbone, backbone_feature_sizes=[[64, 64], [32, 32], [16, 16]])

small = dict(num_layers=1, intermediate_size=32)
text = dict(vocab_size=8, hidden_size=32, intermediate_size=32, num_hidden_layers=1, num_attention_heads=2,
            max_position_embeddings=32)
detector = dict(vision_config=vision(), text_config=text, geometry_encoder_config=small,
                detr_encoder_config=small, detr_decoder_config=small | {"num_queries": 3})
tracker = dict(vision_config=vision(), prompt_encoder_config={"image_size": 224})
torch.manual_seed(0)
config = transformers.Sam3VideoConfig(detector_config=detector, tracker_config=tracker)
transformers.Sam3VideoModel(config).save_pretrained(sys.argv[1])
transformers.CLIPTokenizer().save_pretrained(sys.argv[1])
"""


@pytest.mark.acceptance
def test_sam_3_takes_text_and_pixels(configure, start, tmp_path):
    """A small model with random weights shows the wiring, and nothing of its skill."""
    python = os.environ.get("PYRUA_TEST_SAM_PYTHON") or pytest.skip("PYRUA_TEST_SAM_PYTHON is not set")
    subprocess.run([python, "-c", UNTRAINED_SAM3, tmp_path], check=True)
    configure(f"[sam]\nmodel = '{tmp_path}'\npython = '{python}'\nmin_score = 0")
    robo = start("x5", task="brick-in-tray").robo
    found = robo.segment("head", text="brick")
    assert found.regions and all(region.box for region in found.regions)
    (brick,) = robo.segment("head", "red", sequence=found.sequence).regions
    assert len(robo.segment("head", pixel=brick.pixel, sequence=found.sequence).regions) == 1


def test_a_python_without_sam_is_named(configure, start):
    configure("[sam]\nmodel = 'any'\npython = '/no/such/python'")
    with pytest.raises(ToolError, match="/no/such/python, did not answer"):
        start("x5").robo.segment("head", text="brick")
