"""What a workspace's agent reads: its instructions, its task and its skills."""

import ast
import re
from pathlib import Path

from pyrua._util.templates import templates_in
from pyrua.client.needs import features
from pyrua.evaluator.pages import scene_rows, task_page
from pyrua.registry import RobotAdapter
from pyrua.workspace.code import tool_sources

GROUPS = {
    "Look": "observe status render_posture",
    "Measure": "locate locate_closely pixel_to_position project_point triangulate fit_plane segment "
    "track_points check_grasp",
    "Plan (moves nothing)": "solve_ik plan_path plan_grasp plan_place",
    "Move": "move_pose adjust_eef move_joints execute_plan move_both press wipe follow_arc "
    "gripper home wait hold",
    "Base and torso": "move_base drive_to_point face_point adjust_torso look_at",
    "Composed": "pick place push insert turn pull_handle hand_over",
    "Episode": "activate_skill request_operator request_trial save_test finish",
}
_TEMPLATES = templates_in(Path(__file__).parent / "templates")


def page_files(adapter: RobotAdapter, task: str | None, skills: dict[str, Path]) -> dict[str, bytes]:
    """By path from the workspace's root."""
    sources = {name: path for name, path in tool_sources(adapter).items() if name != "control"}
    grouped = {name for names in GROUPS.values() for name in names.split()}
    groups = {title: names.split() for title, names in GROUPS.items()} | {
        "More": sorted({*sources} - grouped)
    }
    tools = {title: [_entry(sources[n]) for n in names if n in sources] for title, names in groups.items()}
    guide = _TEMPLATES.get_template("AGENTS.md.jinja").render(
        adapter=adapter,
        body=adapter.body,
        cell=adapter.cell,
        tools=tools,
        skills=skills,
        scene=scene_rows(adapter.body, adapter.cameras, adapter.cell),
    )
    instruction = adapter.instruction(task)
    texts = {
        "AGENTS.md": guide,
        "CLAUDE.md": "@AGENTS.md\n",
        "GEMINI.md": "@./AGENTS.md\n",
        "TASK.md": task_page(instruction).decode(),
        "notes/README.md": "Keep here what you learn of this robot and scene, for whoever comes next.\n",
        "controllers/README.md": _TEMPLATES.get_template("controllers.md").render(),
        ".gitignore": "__pycache__/\n.pyrua/link/\n.pyrua/memory/\n.pyrua/tmp/\n",
    }
    files = {name: text.encode() for name, text in texts.items()}
    for name, folder in skills.items():
        paths = (
            path for path in sorted(folder.rglob("*")) if path.is_file() and "__pycache__" not in path.parts
        )
        files |= {f"skills/{name}/{path.relative_to(folder).as_posix()}": path.read_bytes() for path in paths}
    return files


def suited_skills(adapter: RobotAdapter) -> dict[str, Path]:
    """The folders of the skills whose `needs`, under `metadata`, the robot meets."""
    has = features(adapter.body, adapter.cameras, adapter.services)
    return {name: folder for name, folder in adapter.skills.items() if skill_needs(folder) <= has}


def skill_needs(skill: Path) -> set[str]:
    found = re.search(r"^ +needs: *(.*)", (skill / "SKILL.md").read_text("utf-8-sig"), re.MULTILINE)
    return set(re.findall(r"\w+", found[1])) if found else set()


def _entry(path: Path) -> str:
    function = tool_function(path.stem, path.read_bytes())
    return tool_entry(function) if function else f"`{path.stem}`"


def tool_function(name: str, source: bytes) -> ast.FunctionDef | None:
    nodes = ast.parse(source).body
    return next((node for node in nodes if isinstance(node, ast.FunctionDef) and node.name == name), None)


def tool_entry(function: ast.FunctionDef) -> str:
    """A line on a tool: its arguments, the optional ones in brackets, and its summary."""
    names = [argument.arg for argument in function.args.args[1:]]
    required = len(names) - len(function.args.defaults)
    optional = [*names[required:], *(argument.arg for argument in function.args.kwonlyargs)]
    call = " ".join([function.name, *names[:required], *([f"[{' '.join(optional)}]"] if optional else [])])
    return f"`{call}`: {' '.join((ast.get_docstring(function) or '').partition('Args:')[0].split())}"
