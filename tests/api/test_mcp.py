"""`pyrua mcp`, through the official client."""

import base64
import functools
import json
import os
import tomllib
from contextlib import asynccontextmanager

import anyio
import cv2
import numpy as np
import pytest
from mcp import Client, StdioServerParameters, types
from waiting import until

from pyrua.api.mcp.config import mcp_command
from pyrua.registry import get_adapter
from pyrua.workspace.generator import create_workspace

SEED_NAMES = ("observe", "move_pose", "move_joints", "gripper", "hold", "pixel_to_position", "status")
SLOW = {"set": {"joint1": 1.0}, "steps": 6000}


def asynchronous(test):
    return functools.wraps(test)(lambda **fixtures: anyio.run(functools.partial(test, **fixtures)))


@asynccontextmanager
async def connected(root, *flags, command=None, **options):
    program, *arguments = command or mcp_command(str(root), *flags)
    server = StdioServerParameters(command=program, args=arguments, env=dict(os.environ), cwd=root)
    async with Client(server, read_timeout_seconds=600, **options) as client:
        yield client


async def call(client, name, **arguments):
    result = await client.call_tool(name, arguments)
    assert not result.is_error, result.content[0].text
    return json.loads(result.content[0].text)


async def listed(client):
    return {tool.name: tool for tool in (await client.list_tools()).tools}


async def soon(condition):
    return await anyio.to_thread.run_sync(until, condition)


@pytest.fixture(scope="module")
def w(start_shared):
    return start_shared("xarm6", free_clock=True)


def joint1(w):
    return w.operator("status")["joints"]["joint1"]


@asynchronous
async def test_the_official_client_picks_and_places_and_gets_the_pictures(start):
    w = start("xarm6", task="brick-in-tray")
    async with connected(w.root, "--prefix", "xarm_") as client:
        assert {"request_operator", *(f"xarm_{name}" for name in SEED_NAMES)} <= (await listed(client)).keys()
        seen = await client.call_tool("xarm_observe", {})
        text, *images = seen.content
        assert seen.structured_content is None and len(images) == len(json.loads(text.text)["cameras"])
        for image, camera in zip(images, w.link.published.cameras, strict=True):
            pixels = cv2.imdecode(np.frombuffer(base64.b64decode(image.data), np.uint8), cv2.IMREAD_COLOR)
            assert pixels.shape[1::-1] == tuple(camera.size) and pixels.std() > 5
        tray, brick = [(await call(client, "xarm_locate", color=color))["box"] for color in ("blue", "red")]
        assert (await call(client, "xarm_pick", box=brick, obstacles=[tray]))["holding"]
        assert (await call(client, "xarm_place", target=tray, into=True))["done"]
        await call(client, "xarm_finish")
        late = await client.call_tool("xarm_gripper", {"opening": 0})
        assert late.is_error and "over" in late.content[0].text
        assert "xarm_status" in (await client.call_tool("status", {})).content[0].text
    assert w.operator("verdict")["success"]


@asynchronous
async def test_hold_stops_another_call_and_so_does_cancelling(w):
    results, progress = [], []

    async def hear(seconds, total, message):
        progress.append(message)

    async def move():
        results.append(await client.call_tool("control", SLOW, progress_callback=hear))

    async with connected(w.root) as client:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(move)
            await soon(lambda: joint1(w) > 0.002 and progress)
            assert (await call(client, "status"))["moving"]
            assert (await client.call_tool("gripper", {"opening": 0})).is_error
            held = (await call(client, "hold"))["joints"]["joint1"]
        assert results[0].is_error and "stop" in results[0].content[0].text and "control" in progress[0]
        assert not w.operator("status")["moving"] and joint1(w) == pytest.approx(held, abs=1e-3)

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(move)
            await soon(lambda: joint1(w) > held + 0.002)
            tasks.cancel_scope.cancel()
        await soon(lambda: not (now := w.operator("status"))["moving"] and not now["mover"])
        assert joint1(w) < 0.9 and (await call(client, "move_joints", targets={"joint1": 0}))["reached"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@asynchronous
async def test_a_new_tool_is_announced_and_runs_without_a_restart(w, mode):
    changed, file = anyio.Event(), w.root / f"tools/{mode}.py"

    async def hear(message):
        if isinstance(message, types.ToolListChangedNotification):
            changed.set()

    def add():
        file.write_text(f'def {mode}(robot, x: int) -> int:\n    """Twice x."""\n    return 2 * x\n')

    async with connected(w.root, mode=mode, message_handler=hear) as client:
        assert mode not in await listed(client)
        with anyio.fail_after(120):
            if mode == "legacy":
                add()
                await changed.wait()
            else:
                async with client.listen(tools_list_changed=True) as events:
                    add()
                    await anext(aiter(events))
        assert (await listed(client))[mode].description == "Twice x."
        assert await call(client, mode, x=4) == {"result": 8}
        file.write_text("def (")
        assert "SyntaxError" in (await listed(client))[mode].description
        assert "joints" in await call(client, "status")
    file.unlink()


@asynchronous
async def test_cells_are_the_only_tools_with_the_flag(w):
    async with connected(w.root, "--cells") as client:
        assert list(await listed(client)) == ["python", "finish"]
        await client.call_tool("python", {"code": "a = 2"})
        text, image = (await client.call_tool("python", {"code": "display(np.eye(9)); a"})).content
        assert (text.text, image.mime_type) == ("2", "image/jpeg")


@asynchronous
async def test_each_agents_config_starts_the_server_even_with_no_evaluator(tmp_path):
    root = create_workspace(tmp_path / "my robot", get_adapter("xarm6"), None, manual=False)
    servers = [
        json.loads((root / name).read_text())["mcpServers"] for name in (".mcp.json", ".gemini/settings.json")
    ]
    servers.append(tomllib.loads((root / ".codex/config.toml").read_text())["mcp_servers"])
    command = json.loads((root / "opencode.json").read_text())["mcp"]["pyrua"]["command"]
    assert [[each["pyrua"]["command"], *each["pyrua"]["args"]] for each in servers] == [command] * 3
    (root / "pyrua.py").write_text("raise SystemExit('the server imported a file of the workspace')")
    async with connected(root, command=command) as client:
        tools = await listed(client)
        assert tools.keys() == {path.stem for path in root.glob("tools/[!_]*.py")} | {"control"}
        looking = {name for name, tool in tools.items() if tool.annotations.read_only_hint}
        assert {"observe", "status", "locate", "solve_ik"} <= looking
        assert not {"control", "pick", "hold", "finish", "save_test", "request_trial"} & looking
        for tool in tools.values():
            schema = json.dumps(tool.input_schema)
            assert 0 < len(tool.description) <= 2000 and "$ref" not in schema and "prefixItems" not in schema
        assert len(client.instructions) <= 2000
        for name in "status", "hold":
            result = await client.call_tool(name, {})
            assert result.is_error and "pyrua up" in result.content[0].text


@pytest.mark.parametrize(
    ("flags", "said"),
    [(("--prefix", "a b"), "letters, digits"), (("--cells", "--images", "all"), "on-motion")],
)
def test_bad_flags_are_named(cli, w, flags, said):
    done = cli("mcp", w.root, *flags, input="")
    assert (done.returncode, done.stdout) == (2, "") and said in done.stderr


@asynchronous
async def test_arguments_are_taken_as_real_clients_send_them_and_nonsense_is_refused(start):
    w = start("xarm6")
    async with connected(w.root) as client:
        await call(client, "gripper", opening="0.04")
        assert w.operator("status")["joints"]["gripper"] == pytest.approx(0.04, abs=0.002)
        assert (await call(client, "move_pose", position="[0.35, 0, 0.25]"))["reached"]
        await call(client, "control", set='{"joint1": "0.01"}', steps=2.0)
        before = w.operator("status")["joints"]
        for name, arguments, said in [
            ("gripper", {"opening": "wide"}, "opening"),
            ("gripper", {"opening": "nan"}, "opening"),
            ("move_pose", {"position": "[0.35, 0]"}, "position"),
            ("control", {"set": {"joint1": 0}, "steps": 2.5}, "steps"),
            ("adjust_eef", {"turn": "[0, 0, 45]"}, "degrees"),
        ]:
            result = await client.call_tool(name, arguments)
            assert result.is_error and said in result.content[0].text
        assert w.operator("status")["joints"] == before
