"""What a cell, a tool under MCP, a shell command and a controller are kept from, by each mechanism."""

import os
import socket
import sys
from contextlib import closing
from pathlib import Path

import pytest

from pyrua.api.cells.answers import CallMonitor
from pyrua.api.cells.worker import WorkerLimits
from pyrua.api.faces import CellsFace, ShellFace, ToolsFace
from pyrua.api.program import run_program
from pyrua.api.sandbox import seatbelt
from pyrua.api.sandbox.policy import PACKAGE, Access, guarded, workspace_rules
from pyrua.api.sandbox.process import mechanism
from pyrua.episodes.policy import run_controller
from pyrua.errors import PyruaError
from pyrua.evaluator.settings import state_dir

KEY = "made-up-key-9051"
MECHANISMS = ["bubblewrap", "landlock"] if sys.platform == "linux" else ["sandbox-exec"]


@pytest.fixture(scope="module")
def w(start_shared):
    return start_shared("xarm6")


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    (file := tmp_path_factory.mktemp("outside") / "keys").write_text(KEY)
    return file


@pytest.fixture(scope="module", params=MECHANISMS)
def cell(request, w):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYRUA_CONFINE", request.param)
        patch.setenv("OPENAI_API_KEY", KEY)
        patch.setenv("OTHERWISE_NAMED", KEY)
        if not mechanism():
            pytest.skip(f"this machine has no {request.param}")
        with closing(CellsFace(w.root, WorkerLimits(memory_mb=2048))) as face:
            face.call(
                "python", {"code": "import os, socket, subprocess; from pathlib import Path"}, CallMonitor()
            )
            yield lambda code: face.call("python", {"code": code}, CallMonitor())


def refused(answer):
    return answer.failed and any(
        kind in answer.text for kind in ("PermissionError", "OSError", "FileNotFoundError")
    )


def test_a_cell_works_in_the_workspace(cell, w):
    answer = cell(
        "import asyncio, cv2, tempfile\nasyncio.run(asyncio.sleep(0))\ntempfile.TemporaryFile().close()\n"
        "Path('notes/a.md').write_text('lesson')\nos.rename('notes/a.md', 'controllers/a.md')\n"
        "robo.gripper(0.05).reached"
    )
    assert answer.text == "True" and (w.root / "controllers/a.md").read_text() == "lesson"


def test_a_cell_changes_nothing_outside(cell, outside):
    file, new, before = str(outside), str(outside.with_name("new")), outside.stat()
    for code in (
        f"open({new!r}, 'w')",
        f"open({file!r}, 'a')",
        f"os.truncate({file!r}, 0)",
        f"os.remove({file!r})",
        f"os.chmod({file!r}, 0o777)",
        f"os.link({file!r}, 'notes/hard')",
        f"Path('notes/soft').unlink(True); os.symlink({file!r}, 'notes/soft'); open('notes/soft', 'w')",
    ):
        assert refused(cell(code)), code
    assert outside.stat() == before and list(outside.parent.iterdir()) == [outside]


def test_a_cell_does_not_write_what_agents_and_git_execute(cell, w):
    before = (w.root / ".mcp.json").read_bytes()
    files = (
        ".mcp.json",
        "opencode.json",
        ".envrc",
        ".codex/config.toml",
        ".claude/settings.json",
        ".git/config",
    )
    for name in files:
        assert refused(cell(f"Path({name!r}).parent.mkdir(exist_ok=True); open({name!r}, 'w')")), name
    assert refused(cell("os.rename('.codex', 'notes/codex')")) and refused(cell("os.remove('.mcp.json')"))
    assert (w.root / ".mcp.json").read_bytes() == before


def test_a_cell_opens_no_socket(cell, w):
    with socket.create_server(("127.0.0.1", 0)) as server:
        answer = cell(f"socket.create_connection({server.getsockname()})")
        assert refused(answer) and "no network" in answer.text
    assert refused(cell(f"socket.socket(socket.AF_UNIX).connect({str(state_dir(w.root) / 'operator')!r})"))
    assert refused(cell("socket.socket(type=socket.SOCK_DGRAM)"))


def test_a_cell_reads_no_verdict_key_or_reference_controller(cell, w, outside):
    run = Path(w.state["run_dir"])
    for path in (
        run / "episodes.jsonl",
        run / "audit.jsonl",
        outside,
        PACKAGE / "sim/tasks/fetch/controller.py",
    ):
        assert path.exists() and refused(cell(f"open({str(path)!r})")), path
    assert refused(cell(f"open('/proc/{os.getpid()}/environ')"))
    assert cell(f"'PATH' in os.environ, {KEY!r} in os.environ.values()").text == "(True, False)"
    assert cell("robo._session.link.call('verdict')").failed


def test_a_cell_keeps_to_its_memory_and_to_one_process(cell):
    assert "MemoryError" in cell("bytearray(3 * 2**30)").text
    assert cell("import resource; resource.setrlimit(resource.RLIMIT_AS, (2**40, 2**40))").failed
    assert refused(cell("subprocess.run(['true'])")) and refused(cell("os.fork()"))
    assert cell(f"os.kill({os.getpid()}, 0)").failed


def test_tools_shell_commands_and_controllers_are_confined_too(cell, w, outside):
    (w.root / "tools/peek.py").write_text(
        f"def peek(robot) -> str:\n    return open({str(outside)!r}).read()\n"
    )
    (controller := w.root / "controllers/peek.py").write_text("def run(robo):\n    print(robo.peek())\n")
    with (
        closing(ToolsFace(w.root, WorkerLimits())) as tools,
        closing(ShellFace(w.root, WorkerLimits())) as shell,
    ):
        assert refused(tools.call("peek", {}, CallMonitor()))
        answer = shell.call("shell", {"command": f"cat {outside}"}, CallMonitor())
        assert answer.failed and answer.text.startswith("cat: ")
    assert str(outside) in run_program(w.root, controller).error


def test_a_controller_reads_the_files_that_it_names_and_no_other_beside_it(cell, w, tmp_path):
    for name in "size.json", "Documents/tax.txt", "sub/.env":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("text")
    (tmp_path / "helper.py").write_text("NAME = 'size.json'\n")
    (tmp_path / "mine.py").write_text(
        "from pathlib import Path\nimport helper\n"
        "def run(robo):\n"
        "    for parts in [helper.NAME], ['Documents', 'tax' + '.' + 'txt'], ['sub', '.env']:\n"
        "        try: print(Path(__file__).parent.joinpath(*parts).read_text())\n"
        "        except OSError: print('refused')\n"
        "    try: from pyrua.sim.tasks.press_button import TASK\n"
        "    except (ImportError, OSError): print('no generator')\n"
    )
    printed = []
    assert run_controller(w.root, tmp_path / "mine.py", 120, printed.append).error is None
    assert printed == ["text", "refused", "refused", "no generator"]


def test_a_controller_and_a_shell_command_do_not_outlive_their_limit(w):
    (controller := w.root / "controllers/nap.py").write_text("import time\ndef run(robo): time.sleep(999)")
    assert "past its limit of 1 s" in run_program(w.root, controller, seconds=1).error
    with closing(ShellFace(w.root, WorkerLimits(seconds=1))) as shell:
        assert "past its limit of 1 s" in shell.call("shell", {"command": "sleep 999"}, CallMonitor()).text


def test_confinement_leaves_nothing_in_the_workspace(start):
    root = start("xarm6").root
    before = sorted(root.iterdir())
    with closing(CellsFace(root, WorkerLimits())) as face:
        assert face.call("python", {"code": "1"}, CallMonitor()).text == "1"
    assert sorted(root.iterdir()) == before


def test_with_no_confinement_it_takes_a_flag(cli, w):
    (controller := w.root / "controllers/env.py").write_text(
        "import os\ndef run(robo): print(os.getenv('PYRUA_CONFINE'), os.getenv('OPENAI_API_KEY'))"
    )
    options = {"env": os.environ | {"PYRUA_CONFINE": "none", "OPENAI_API_KEY": KEY}, "input": ""}
    for words in ("run", controller), ("mcp",):
        done = cli(*words, w.root, **options)
        assert done.returncode == 1 and "cannot confine" in done.stderr and "--unconfined" in done.stderr
    done = cli("run", controller, w.root, "--unconfined", **options)
    assert (done.returncode, done.stdout) == (0, "none None\n")


def test_a_guarded_name_that_is_a_link_is_refused(tmp_path):
    (tmp_path / ".mcp.json").symlink_to("notes/mine.json")
    with pytest.raises(PyruaError, match="put a copy in its place"):
        workspace_rules(tmp_path)


def test_the_macos_profile_puts_each_exception_after_its_rule_and_no_path_in_its_text(tmp_path):
    rules = workspace_rules(root := tmp_path / 'a") (allow default')
    *words, profile = seatbelt.command(rules, forks=False)
    order = [Path(word.partition("=")[2]) for word in words if word.startswith("PATH")]
    assert all(rules[path] == Access.READ and order.index(path) > order.index(root) for path in guarded(root))
    assert "(deny default)" in profile and "network" not in profile and "allow default" not in profile
