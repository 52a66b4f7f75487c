"""`pyrua play --robot robodojo`: one episode against RoboDojo's own client, which this starts.

The client runs in the active environment, or in the conda environment that ROBODOJO_CONDA_ENV names.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from pyrua import PyruaError
from pyrua.agents.job import Agent, Budgets
from pyrua.bridge.folder import NAME, write_policy
from pyrua.bridge.host import Host
from pyrua.bridge.policies import Choice
from pyrua.episodes.policy import Policy
from pyrua.episodes.store import Trial
from pyrua.errors import unknown
from pyrua_robodojo import BENCHMARK
from pyrua_robodojo.keys import ROBODOJO

say = partial(print, file=sys.stderr)


def play(
    source: Path, variant: str | None, agent: Agent, budgets: Budgets, task: str | None, seed: int
) -> Trial:
    """`source` is RoboDojo's checkout, with XPolicyLab in it. The policy folder is written if absent."""
    entry = source.resolve() / "scripts/robodojo.sh"
    xpolicylab = source / "XPolicyLab"
    for needed in entry, xpolicylab / "setup_policy_server.py":
        if not needed.is_file():
            raise PyruaError(f"ROBODOJO_SOURCE_ROOT is not RoboDojo with its submodules: {needed} is missing")
    tasks = sorted(path.stem for path in source.glob("task/RoboDojo/tasks/[!_]*.py"))
    if (name := (task or "").replace("-", "_")) not in tasks:
        raise unknown("RoboDojo task", task, tasks)
    host = Host(ROBODOJO, variant, Policy(agent=agent, budgets=budgets), say)
    if not (xpolicylab / "policy" / NAME).exists():
        say(f"Wrote {write_policy(xpolicylab, BENCHMARK, Choice())}")

    with host.serving() as url:
        conda = os.environ.get("ROBODOJO_CONDA_ENV")
        command = ["conda", "run", "--no-capture-output", "-n", conda] if conda else []
        command += ["bash", str(entry), "client", "--task", name, "--seed", str(seed), "--eval-num", "1"]
        command += [
            "--policy-name",
            NAME,
            "--policy-host",
            "127.0.0.1",
            "--policy-port",
            url.rpartition(":")[2],
        ]
        client = subprocess.Popen(
            [*command, "--action-type", "joint"], stdout=sys.stderr, start_new_session=True
        )
        try:
            status = client.wait()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(client.pid, signal.SIGTERM)
    if host.results.empty():
        raise PyruaError(f"RoboDojo's client exited with status {status} before it began an episode")
    results = [host.results.get() for _ in range(host.results.qsize())]
    return max(results, key=lambda result: result.number)  # it takes another layout after an unstable one
