"""The policy folder that XPolicyLab runs: writing it, and reading its deploy.yml."""

import atexit
import json
import os
import shlex
import sys
import threading
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, cast

import attrs
import msgspec
import yaml

from pyrua._util.templates import templates_in
from pyrua.bridge.benchmark import load
from pyrua.bridge.host import Host, describe
from pyrua.bridge.keymap import KeyMap
from pyrua.bridge.model import PolicyModel
from pyrua.bridge.policies import Choice
from pyrua.errors import PyruaError
from pyrua.registry import get_adapter

FORMAT = 1
NAME = "pyrua_policy"  # not "pyrua", which would hide the package from whatever runs in policy/
SOURCE = Path(__file__).with_name("policy")
MAX_BYTES = 2**16


def write_policy(path: Path, reference: str, choice: Choice) -> Path:
    """`path` is the folder to make, or a checkout of XPolicyLab to make it in. Nothing is overwritten."""
    keymap = cast(KeyMap, load(reference))
    get_adapter(keymap.robot, choice.variant)
    choice.policy(Path())
    folder = (path / "policy" / NAME if (path / "setup_policy_server.py").is_file() else path).resolve()
    if not folder.name.isidentifier():
        raise ValueError(
            f"XPolicyLab imports the folder, so {folder.name!r} must be a Python name, as {NAME}"
        )
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise PyruaError(f"{folder} is not an empty folder, and is left as it is; edit its deploy.yml")

    templates = templates_in(SOURCE)
    templates.filters |= {"quoted": lambda value: json.dumps(value, ensure_ascii=False), "shell": shlex.quote}
    values = {"name": folder.name, "command": keymap.name, "reference": reference, "python": sys.executable}
    files = {"__init__.py": "", "deploy.py": (SOURCE / "deploy.py").read_text("utf-8")}
    for template in SOURCE.glob("*.jinja"):
        files[template.stem] = templates.get_template(template.name).render(
            values, choice=choice, format=FORMAT
        )
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
        if name.endswith(".sh"):
            (folder / name).chmod(0o755)
    return folder


def read_deploy(path: Path) -> Choice:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it has over {MAX_BYTES:,} bytes")
        return choice_in(yaml.safe_load(path.read_bytes()))
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        raise ValueError(f"cannot use {path}: {error}") from None


def choice_in(deploy: Any) -> Choice:
    """The policy under a deploy.yml's key `pyrua`. With none there, XPolicyLab's debug mode holds."""
    ours = deploy.get("pyrua") if isinstance(deploy, dict) else None
    if not isinstance(ours, dict) or ours.get("format") != FORMAT:
        raise ValueError(f"it needs the key pyrua, with format: {FORMAT} under it, as install-policy writes")
    known = ["format", *attrs.fields_dict(Choice)]
    for key in map(str, ours.keys() - known):
        raise ValueError(f"pyrua has no key {key!r}; try {', '.join(get_close_matches(key, known) or known)}")
    choice = msgspec.convert({key: value for key, value in ours.items() if value is not None}, Choice)
    if choice.controller or choice.agent or choice.hold:
        return choice
    if os.environ.get("EVAL_ENV_TYPE") == "debug":
        return attrs.evolve(choice, hold=True)
    raise ValueError("it names no policy; set one of controller, agent and hold under pyrua")


class HostedModel(PolicyModel):
    """For XPolicyLab's own server, which builds a `PolicyModel` from deploy.yml and calls it."""

    def __init__(self, reference: str, deploy: Mapping[str, Any], folder: Path) -> None:
        choice = choice_in(dict(deploy))
        host = Host(load(reference), choice.variant, choice.policy(folder), print)
        super().__init__(host.bridge)
        atexit.register(host.close)

        def tell() -> None:
            while True:
                print(describe(host.results.get()), flush=True)

        threading.Thread(target=tell, daemon=True).start()
