"""The API prompt: its size, its stable start, its variants, and every example in it."""

import ast
import doctest
import json
import os
import re
import textwrap
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest

from pyrua.api.cells.answers import CallMonitor
from pyrua.api.cells.worker import WorkerLimits
from pyrua.api.faces import CellsFace
from pyrua.api.prompt.primitives import PRIMITIVES, compositions, left_out, without_mentions
from pyrua.registry import get_adapter
from pyrua.workspace.prompt import robot_prompt

ROBOTS = ("x5", "xarm6", "franka", "r1pro", "robodojo")
# What the prompt's "Composing" says of picking and placing, step by step.
COMPOSED = """
tray, brick = robo.locate("blue").box, robo.locate("red").box
x, y, z = brick.center
turns = [(math.cos(yaw / 2), math.sin(yaw / 2), 0, 0) for yaw in (brick.yaw, brick.yaw + math.pi)]
down = next(quat for quat in turns if robo.solve_ik((x, y, z), quat).found)
robo.gripper(brick.size[1] + 0.02)
robo.move_pose((x, y, z + 0.12), down)
robo.move_pose((x, y, z))
assert abs(robo.gripper(0).width - brick.size[1]) < 0.003
robo.move_pose((x, y, z + 0.12))
x, y, _ = tray.center
robo.move_pose((x, y, z + 0.12))
robo.move_pose((x, y, z + 0.008))
robo.gripper(brick.size[1] + 0.01)
robo.move_pose((x, y, z + 0.12))
robo.control(list(robo.body.home))
"""


@cache
def prompt(robot, primitives="all"):
    return robot_prompt(get_adapter(robot), primitives)


def shown(text):
    return set(re.findall(r"^robo\.(\w+)", text, re.M))


def examples(text):
    fenced = re.findall(r"^ *```(?:python|py)?\n(.*?)^ *```", text, re.M | re.S)
    prompted = "".join(each.source for each in doctest.DocTestParser().get_examples(text))
    return [textwrap.dedent(code) for code in (*fenced, prompted) if code]


def docstrings(path):
    kinds = ast.Module, ast.ClassDef, ast.FunctionDef
    return [
        ast.get_docstring(n) or "" for n in ast.walk(ast.parse(path.read_bytes())) if isinstance(n, kinds)
    ]


def examples_for(robot):
    """Those of its prompts, and of the docstrings that `help` shows."""
    adapter = get_adapter(robot)
    texts = [prompt(robot), adapter.knowledge, *(d for p in adapter.tools.values() for d in docstrings(p))]
    return list(dict.fromkeys(code for text in texts for code in examples(text)))


def run(root, *cells, primitives="all"):
    with closing(CellsFace(root, WorkerLimits(), primitives)) as face:
        answers = [face.call("python", {"code": code}, CallMonitor()) for code in cells]
    assert not [answer.text for answer in answers if answer.failed]
    return answers


@pytest.mark.parametrize(("primitives", "limit"), [("all", 15_000), ("core", 10_000)])
def test_the_x5_prompt_is_short(cli, primitives, limit):
    done = cli("prompt", "--robot", "x5", "--task", "stack-blocks", "--primitives", primitives)
    assert done.returncode == 0 and len(done.stdout) <= limit
    assert done.stdout.startswith(prompt("x5", primitives)) and "Stack the green block" in done.stdout


def test_the_start_is_the_same_for_every_task_process_and_workspace(cli, start):
    def printed(*words, seed):
        done = cli("prompt", *words, "--json", env=os.environ | {"PYTHONHASHSEED": seed})
        return json.loads(done.stdout)

    w = start("x5", task="lego-stack", seed=5)
    first, second = printed("--robot", "x5", "--task", "handover", seed="1"), printed(w.root, seed="2")
    assert first["prompt"] != second["prompt"]
    for each in first, second:
        assert each["prompt"][: each["stable_characters"]] == prompt("x5")
    headings = re.findall(r"^# (\w+)", first["prompt"], re.M)
    assert headings == ["robo", "Results", "This", "Task"]


@pytest.mark.parametrize("robot", ROBOTS)
def test_every_example_runs(robot, start):
    """On the x5, and on another robot if it has examples of its own."""
    codes = examples_for(robot)
    assert any("robo.observe()" in code for code in codes)
    if robot == "x5" or set(codes) - set(examples_for("x5")):
        first, *_ = run(start(robot).root, *codes)
        assert len(first.pictures) > 1 and "(0, Box(" in first.text


def test_the_examples_of_the_manual_run(start):
    page = Path(__file__).parents[2] / "docs/prompts.md"
    codes = re.findall(r"^```python\n(robo|brick|seen)(.*?)^```", page.read_text(), re.M | re.S)
    assert codes
    run(start("xarm6", task="brick-in-tray").root, *map("".join, codes))


def test_core_is_enough_to_pick_and_place_as_its_knowledge_says(start):
    w = start("xarm6", task="brick-in-tray")
    core = prompt("xarm6", "core")
    names = [f"robo.{name}" for name in re.findall(r"robo\.([\w.]*\w)", core)]
    names += [
        f"frame.{name}" for name in re.findall(r"[ `](?:frame)?\.(rgb|depth|pose|unproject|rays)", core)
    ]
    names += [f"robo.body.{name}" for name in ("arms", "space.channels", "home")]
    names += [f"robo.cell.{name}" for name in ("box_min", "box_max", "table_z", "tool_speed")]
    camera = w.link.published.cameras[0].name
    *_, helped, refused = run(
        w.root,
        COMPOSED,
        f"frame = robo.frame({camera!r})\n_ = {', '.join(names)}",
        "point = frame.unproject((320, 240), frame.depth[240, 320])\ndisplay(robo.observe(points=[point]))",
        "help(robo.observe)",
        "hasattr(robo, 'pick')",
        primitives="core",
    )
    assert "numbered by `sequence`" in helped.text and refused.text == "False"
    w.operator("end", why="the test is over")
    assert w.operator("verdict")["success"]


@pytest.mark.parametrize("robot", ["x5", "r1pro"])
def test_core_is_derived_from_all_and_says_how_to_compose_the_rest(robot):
    tools, whole, core = get_adapter(robot).tools, prompt(robot), prompt(robot, "core")
    gone = shown(whole) - shown(core)
    assert {"pick", "place"} <= gone and {"control", "move_pose", "observe", "gripper"} <= shown(core)
    assert all(compositions(tools)[name] in core for name in gone)
    reference = core[core.index("# robo") : core.index("# This robot")]
    assert all(sentence in whole for sentence in re.split(r"\n|(?<=\.) ", reference))
    assert not [name for name in gone if "_" in name and re.search(rf"\b{name}\b", core)]


def test_a_robot_is_shown_only_what_it_has():
    assert "move_both" in shown(prompt("x5")) - shown(prompt("xarm6"))
    assert "move_base" in shown(prompt("r1pro")) - shown(prompt("x5"))
    assert not {"request_operator", "pixel_to_position"} & shown(prompt("robodojo"))


def test_no_vla_leaves_out_the_tools_that_run_a_policy(tmp_path):
    sources = {"act": 'NEEDS = ("service:vla",)', "wave": 'COMPOSED = "Move twice."', "broken": "def ("}
    for name, source in sources.items():
        (tmp_path / f"{name}.py").write_text(source)
    paths = {name: tmp_path / f"{name}.py" for name in sources}
    assert {each: left_out(paths, each) for each in PRIMITIVES} == {
        "all": set(),
        "core": {"wave"},
        "no-vla": {"act"},
    }


def test_knowledge_loses_the_sentences_that_name_an_absent_tool():
    page = "Look first. Then `pick`\nit up. Do not pick at it.\n\n- Use look_at.\n- Rest.\n\n"
    page += "```\nrobo.pick(b)\n```"
    assert without_mentions(page, ["pick", "look_at"]).strip() == "Look first. Do not pick at it.\n\n- Rest."


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ((), "give either --robot"),
        (("--robot", "x5", "--primitives", "some"), "all, core, no-vla"),
        (("--robot", "x5", "--task", "juggle"), "stack-blocks"),
    ],
)
def test_a_mistake_is_answered_with_the_choices(cli, tmp_path, words, said):
    done = cli("prompt", *words, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "") and said in done.stderr
