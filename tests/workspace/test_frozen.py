import hashlib
import io
import json
import random
import zipfile

import pytest

from pyrua.errors import PyruaError
from pyrua.registry import get_adapter
from pyrua.workspace.frozen import freeze, read_frozen
from pyrua.workspace.generator import create_workspace

GREET = '''
from tools.util.words import WORD


def greet(robot) -> str:
    """Says a word."""
    return WORD
'''
USES_ALL_KINDS = """
import json, pathlib, socket
from helpers.sums import double
print(robo.greet(), double(json.loads((pathlib.Path(__file__).parent / "size.json").read_text())))
try:
    socket.socket()
except OSError:
    print("no network")
robo.adjust_eef((0, 0, 0.01))
"""


@pytest.fixture(scope="module")
def made(tmp_path_factory, controller, answer):
    root = create_workspace(tmp_path_factory.mktemp("maker"), get_adapter("xarm6"), manual=False)
    (root / "tools/greet.py").write_text(GREET)
    (root / "tools/util/words.py").write_text("WORD = 'hello'\n")
    (root / "controllers/helpers").mkdir()
    (root / "controllers/helpers/sums.py").write_text("from .two import TWO\ndouble = lambda x: TWO * x\n")
    (root / "controllers/helpers/two.py").write_text("TWO = 2\n")
    (root / "controllers/size.json").write_text("21")
    (root / "controllers/unused.py").write_text("")
    return root, answer("freeze", controller(root / "controllers/mine.py", USES_ALL_KINDS))


def test_it_holds_what_the_controller_uses_and_no_more(made):
    files = set(made[1]["files"])
    assert {"tools/greet.py", "tools/util/words.py", "tools/adjust_eef.py", "controllers/size.json"} <= files
    assert not files & {"controllers/unused.py", "tools/pick.py", "tools/_launch.py"}


def test_it_runs_in_another_workspace_with_its_own_tools_and_no_network(made, start, cli):
    other = start("xarm6")
    (other.root / "tools/adjust_eef.py").write_text("broken(")
    done = cli("run", made[1]["path"], other.root)
    assert (done.returncode, done.stdout) == (0, "hello 42\nno network\n"), done.stderr
    assert other.operator("status")["steps"] > 0


def test_the_hash_names_the_code(made):
    root, adapter = made[0], get_adapter("xarm6")
    (root / "controllers/mine.py").touch()
    (root / "tools/pick.py").write_text("# it does not use this")
    assert freeze(root / "controllers/mine.py", adapter).sha256 == made[1]["sha256"]
    (root / "tools/util/words.py").write_text("WORD = 'other'\n")
    assert freeze(root / "controllers/mine.py", adapter).sha256 != made[1]["sha256"]


def test_every_alteration_is_refused(made, tmp_path):
    content, rng = (made[0] / "controllers/mine.pyrua").read_bytes(), random.Random(0)
    places = [*range(100), *rng.sample(range(len(content)), 100)]
    flipped = [
        content[:at] + bytes([content[at] ^ 1 << rng.randrange(8)]) + content[at + 1 :] for at in places
    ]
    for altered in [*flipped, content[:-1], content + b"\n", b"", content.replace(b"\n", b"\r\n")]:
        (path := tmp_path / "altered.pyrua").write_bytes(altered)
        with pytest.raises(PyruaError, match=r"altered|upgrade pyrua"):
            read_frozen(path)


def test_run_and_eval_refuse_an_altered_file_and_another_body(made, start, answer, tmp_path):
    other, good = start("xarm6", "standard-gripper"), made[0] / "controllers/mine.pyrua"
    (bad := tmp_path / "bad.pyrua").write_bytes(good.read_bytes().replace(b"hello", b"howdy"))
    scenes = "eval", "--robot", "franka", "--task", "brick-in-tray", "--seeds", "0", "--controller"
    for file, why in (bad, "altered"), (good, "another body"):
        assert why in answer("run", file, other.root, status=1)["error"]
        assert why in answer(*scenes, file, status=1)["error"]
    assert other.operator("status")["steps"] == 0


def sealed(packed, path):
    """A file of any bytes, with their right hash."""
    path.write_bytes(f"pyrua-frozen 1 sha256:{hashlib.sha256(packed).hexdigest()}\n".encode() + packed)
    return path


def archive_of(files, method=zipfile.ZIP_STORED):
    label = {"robot": "xarm6", "variant": None, "channels": [], "entry": "controllers/a.py"}
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name in ["frozen.json", "controllers/a.py", *files]:
            archive.writestr(zipfile.ZipInfo(name), json.dumps(label), method)
    return packed.getvalue()


@pytest.mark.parametrize(
    "name", ["../x.py", "/x.py", "x/", "controllers", "controllers/a.py/b", "x" * 300, None]
)
def test_an_archive_with_a_right_hash_may_hold_only_plain_files(tmp_path, name):
    packed = archive_of([name]) if name else archive_of([], zipfile.ZIP_DEFLATED)
    with pytest.raises(PyruaError, match="not a plain file"):
        read_frozen(sealed(packed, tmp_path / "made.pyrua"))


def test_a_damaged_archive_with_a_right_hash_is_refused_or_unpacks_as_it_reads(tmp_path):
    rng, whole, accepted = random.Random(0), archive_of(["tools/é.py", "tools/util/b.py"]), 0
    for _ in range(rounds := 1000):
        packed = bytearray(whole)
        for _ in range(rng.randint(1, 3)):
            at, size = rng.randrange(len(packed)), rng.choice([1, 1, 2, 4])
            piece = rng.choice([rng.randbytes(size), b"\xff" * size, bytes(size), b"/" * size, b"." * size])
            packed[at : at + rng.choice([size] * 6 + [0, 9])] = piece
        try:
            read = read_frozen(sealed(bytes(packed), tmp_path / "made.pyrua"))
        except PyruaError:
            continue
        accepted += 1
        with read.unpacked() as folder:
            paths = (path for path in folder.rglob("*") if path.is_file())
            assert {str(path.relative_to(folder)): path.read_bytes() for path in paths} == read.files
    assert 0 < accepted < rounds


def test_whatever_a_controller_says_it_freezes_with_only_the_files_beside_it(tmp_path):
    rng, adapter = random.Random(0), get_adapter("xarm6")
    (tmp_path / "secret.txt").write_text("private")
    (tmp_path / "code").mkdir()
    (tmp_path / "code/data.txt").write_text("data")
    words = "..", ".", "/", "\\", "secret.txt", "data.txt", str(tmp_path), "\0", "é", "\ud800", "x" * 300, "~"
    imports = "from . import x", "from ... import *", "import secret.txt", "from ..secret import txt"
    for line in imports:
        texts = [rng.choice(["", "/"]).join(rng.choices(words, k=rng.randint(1, 4))) for _ in range(500)]
        (file := tmp_path / "code/mine.py").write_text(f"{line}\n{texts!a}")
        (path := tmp_path / "mine.pyrua").write_bytes(freeze(file, adapter).content)
        own = {name for name in read_frozen(path).files if not name.startswith("tools/")}
        assert own == {"controllers/mine.py", "controllers/data.txt"}


def test_no_link_is_followed_and_bad_code_is_named(tmp_path, controller):
    (tmp_path / "private.txt").write_text("private")
    file = controller(tmp_path / "code/mine.py", 'open("data.txt")')
    (tmp_path / "code/data.txt").symlink_to(tmp_path / "private.txt")
    with pytest.raises(PyruaError, match="no link"):
        freeze(file, get_adapter("xarm6"))
    with pytest.raises(PyruaError, match=r"not valid Python.*line 2"):
        freeze(controller(file, "robo.home("), get_adapter("xarm6"))


def test_a_tool_that_is_chosen_at_run_time_is_frozen_too(tmp_path, controller):
    def tools(body):
        return set(freeze(controller(tmp_path / "mine.py", body), get_adapter("xarm6")).tools)

    assert {"hold", "pick"} & tools("getattr(robo, 'hold')()") == {"hold"}
    assert {"hold", "pick"} <= tools("getattr(robo, input())()")


@pytest.mark.parametrize(
    "body",
    [
        "assert robo.frame('left').rgb.any()",
        "assert len(robo.points(robo.locate().box))",
        "assert robo.mask(robo.locate(cameras=['left']).box, 'left').any()",
    ],
    ids=["frame", "points", "mask"],
)
def test_the_members_that_are_no_tools_work_in_a_frozen_controller(tmp_path, controller, answer, body):
    file = controller(tmp_path / "mine.py", body)
    report = answer("eval", "--robot", "xarm6", "--task", "brick-in-tray", "--controller", file, "--seeds", 0)
    assert report["results"][0]["error"] is None


def test_a_file_saved_on_windows_freezes(tmp_path):
    (file := tmp_path / "my controller.py").write_bytes(b"\xef\xbb\xbfdef run(robo):\r\n    robo.home()\r\n")
    assert "home" in freeze(file, get_adapter("xarm6")).tools
