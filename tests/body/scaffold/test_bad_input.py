"""What is refused, what gives the same plugin as a clean file, and what a name cannot do."""

import ast
import random
import re
import tomllib
from xml.etree import ElementTree

import pytest

from pyrua.body import urdf
from pyrua.body.description import read_description
from pyrua.body.manual.page import write_manual
from pyrua.errors import PyruaError

BOMB = "<!DOCTYPE robot [<!ENTITY e0 'x'>" + "".join(
    f"<!ENTITY e{i + 1} '{f'&e{i};' * 9}'>" for i in range(20)
)
LOOP = '<joint name="loop" type="fixed"><parent link="{}"/><child link="{}"/></joint></robot>'
FAULTS = {
    "XML is broken.*line": lambda text: text[:900],
    "root element is <sdf>": lambda text: "<sdf/>",
    "no links": lambda text: "<robot/>",
    "XML entity": lambda text: BOMB + "]><robot name='&e20;'/>",
    "closes a kinematic loop": lambda text: text.replace("</robot>", LOOP.format("palm", "turret")),
    "hang from a kinematic loop": lambda text: text.replace("</robot>", LOOP.format("palm", "base")),
    "'hand', which is not defined": lambda text: text.replace('<parent link="palm"', '<parent link="hand"'),
    "two joints are named 'roll'": lambda text: text.replace('"bend"', '"roll"'),
    "joint 'elbow'.*3 finite numbers": lambda text: text.replace('"0 0 0.32"', '"0 0 0,32"'),
    "finite number": lambda text: text.replace('upper="2.6"', 'upper="nan"'),
    "a URDF is in metres": lambda text: text.replace('"0 0 0.32"', '"0 0 320"'),
    "axis is 0 0 0": lambda text: text.replace('<axis xyz="0 1 0"', '<axis xyz="0 0 0"'),
    "0 moving joints": lambda text: re.sub("revolute|prismatic", "fixed", text),
    "limit is 10,000,000": lambda text: text + " " * urdf.MAX_BYTES,
    "limit is 500": lambda text: "<robot>" + "".join(f'<link name="{i}"/>' for i in range(501)) + "</robot>",
    "limit of 100": lambda text: "<robot>" + "<a>" * 100_000,
    "limit of 200": lambda text: text.replace("turret", "t" * 201),
}
SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: ('<?xml version="1.0" encoding="utf-8"?>' + text).encode("utf-16"),
    "Latin-1": lambda text: ('<?xml version="1.0" encoding="ISO-8859-1"?><!-- é -->' + text).encode(
        "latin-1"
    ),
    "blank lines first": lambda text: ('\n\n<?xml version="1.0"?>' + text).encode(),
    "loose spaces": lambda text: text.replace('"0 0 0.32"', '" 0\t+0.0   3.2E-1 "').encode(),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_refusal_names_its_cause_and_leaves_nothing(toy, cause):
    with pytest.raises(PyruaError, match=f"cannot read .*toy.urdf: .*{cause}"):
        toy.make(FAULTS[cause](toy.text))
    assert not list(toy.folder.glob("plugin*"))


@pytest.mark.parametrize("how", SAVED)
def test_a_file_saved_another_way_is_read_the_same(toy, how):
    assert toy.read(SAVED[how](toy.text)).urdf == toy.read().urdf


def test_folders_and_names_with_spaces_and_other_letters_give_the_same_body(toy, plain):
    toy.folder /= "Meine Röboter (机器人)"
    toy.path = toy.folder / "bras articulé.URDF"
    body = toy.make(toy.text.replace("forearm", "前腕 é").replace('"elbow"', '"coude à gauche"')).body
    assert repr(body).replace("前腕 é", "forearm").replace("coude à gauche", "elbow") == repr(plain.body)


def test_a_name_reaches_no_other_folder_and_no_code(toy, plain):
    names = {
        "upper_arm": "../../../escaped",
        "forearm": str(toy.folder / "absolute"),
        "palm": '"""\nraise SystemExit\n"""{{ 6 * 7 }}',
        "elbow": "../../joint",
        "bend": "x\" = 1\n[evil]\n'`|\\",
        "left_slide": "<script>$(touch ran)</script>",
    }
    toy.mesh("upper_arm", "arm.stl", "toy_description/urdf/arm.stl")
    toy.mesh("forearm", "forearm.stl", "toy_description/urdf/forearm.stl")
    for element in toy.robot.iter():
        element.attrib = {key: names.get(text, text) for key, text in element.attrib.items()}
    made = toy.make()
    page = write_manual(
        made.robot.body, made.robot.visuals, made.robot.joint_notes, toy.folder / "manual"
    ).read_text()
    assert sorted(path.name for path in toy.folder.iterdir()) == ["manual", "plugin0", "toy_description"]
    assert len(list(made.out.glob("pyrua_toy/meshes/*"))) == 2
    assert len(list(toy.folder.glob("manual/joints/*"))) == 7
    assert made.body.space.names == tuple(names.get(name, name) for name in plain.body.space.names)
    for path in made.out.rglob("*.py"):
        twin = plain.out / path.relative_to(made.out)
        assert ast.dump(ast.parse(path.read_text())) == ast.dump(ast.parse(twin.read_text()))
    assert "evil" not in tomllib.loads((made.out / "pyrua_toy/robot.toml").read_text())
    for text in page, made.robot.knowledge, (made.out / "README.md").read_text():
        assert not re.search(r"<script|\[evil|SystemExit", re.sub(r"`[^`\n]*`", "", text))


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["../up"], 2, "must begin with a letter"),
        (["xarm6"], 2, "belongs to pyrua itself"),
        (["toy", "--out", "."], 1, "not an empty folder"),
        (["toy", "--hand", "gone.urdf"], 1, "it is not a file"),
        (["toy", "--urdf", "hand.urdf"], 2, "as --hand FILE"),
        (["toy", "--hand-offset", "0,0,0.01"], 2, "need --hand"),
        (["toy", "--hand", "hand.urdf", "--hand-offset", "0,0,11"], 2, "in metres"),
        (["toy", "--arm", "arm=pan,rol"], 2, "roll"),
        (["toy", "--limits", "pan=1"], 2, "--limits takes 2 numbers"),
        (["toy", "--home", "elbow=3"], 2, "outside its limits"),
        (["toy", "size:=2"], 2, "is no xacro file"),
    ],
)
def test_the_command_refuses_without_a_traceback(toy, cli, words, status, message):
    done = cli("plugin", "new", "--urdf", toy.save(), *words, cwd=toy.folder)
    assert done.returncode == status and message in done.stderr and "Traceback" not in done.stderr
    assert [path.name for path in toy.folder.iterdir()] == ["toy_description"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("tool_speed", "tool_sped", "tool_sped"),
        ("format = 1", "format = 2", "has format 2"),
        ("joint_speed = 1.2", "joint_speed = nan", "finite"),
        ("joint_speed = 1.2", 'joint_speed = "1,2"', "joint_speed"),
    ],
)
def test_a_slip_in_the_guesses_is_named(plain, tmp_path, old, new, message):
    text = (plain.out / "pyrua_toy/robot.toml").read_text()
    (path := tmp_path / "robot.toml").write_text(text.replace(old, new))
    with pytest.raises(PyruaError, match=message):
        read_description(path)


WORDS = ["", " ", "0", "-1", "1e308", "-1e308", "1e-320", "nan", "0 0 0", "1e200 0 0", "-1 -1 -1", "1 2", "x"]
WORDS += ["base", "palm", "pan", "left_slide", "fixed", "continuous", "floating", "prismatic", "world"]
TAGS = ["link", "joint", "mimic", "mesh", "sphere", "box", "inertial", "limit", "material", "color", "origin"]


def mutated(text, chance):
    if chance.random() < 0.2:
        data = bytearray(text.encode())
        for _ in range(chance.randint(1, 4)):
            at = chance.choice([chance.randrange(len(data)), chance.randrange(4)])
            data[at : at + chance.randrange(3)] = chance.randbytes(chance.randrange(3))
        return bytes(data)
    robot = ElementTree.fromstring(text)
    for _ in range(chance.randint(1, 3)):
        element, action = chance.choice(list(robot.iter())), chance.randrange(6)
        if action == 0 and len(element):
            element.remove(chance.choice(element))
        elif action == 1:
            element.tag = chance.choice(TAGS)
        elif action == 2:
            element.append(ElementTree.fromstring(ElementTree.tostring(chance.choice(list(robot.iter())))))
        elif element.attrib:
            element.set(chance.choice(sorted(element.attrib)), chance.choice(WORDS))
    return ElementTree.tostring(robot)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    ("step", "count"), [("read", 600), ("make", 12), pytest.param("make", 150, marks=pytest.mark.acceptance)]
)
def test_a_damaged_file_gives_a_robot_or_a_refusal(toy, step, count):
    refused = 0
    for seed in range(count):
        try:
            getattr(toy, step)(mutated(toy.text, random.Random(seed)))
        except PyruaError:
            refused += 1
        except Exception as error:
            raise AssertionError(f"seed {seed}") from error
    assert 0 < refused < count
