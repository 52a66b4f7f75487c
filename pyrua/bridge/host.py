"""Gives each of a benchmark's episodes a fresh workspace, an evaluator and the policy.

A workspace has only the baseline skill, and is packed into the run folder when its episode ends, so nothing
carries over from one episode to the next.
"""

import copy
import shutil
import tarfile
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue

from attrs import evolve, frozen

from pyrua.bridge.benchmark import Benchmark
from pyrua.bridge.hosted import Bridge, HostedEpisode
from pyrua.bridge.policies import Policy
from pyrua.bridge.relay import relayed
from pyrua.bridge.server import LOOPBACK, listening
from pyrua.bridge.translator import Raw
from pyrua.capabilities import Brief
from pyrua.errors import NotRunning
from pyrua.evaluator.launch import operate, running
from pyrua.evaluator.settings import Settings, state_dir
from pyrua.registry import get_adapter
from pyrua.specs import Camera
from pyrua.workspace.generator import create_workspace, set_task

SKILLS = ("baseline",)
GRACE = 20.0  # seconds in which a policy may wind up, after its episode has ended
NOT_PACKED = ("perception", "robot_config", ".pyrua", "__pycache__")


@frozen
class Result:
    """`success` is None if the benchmark sent no verdict. `error` is what went wrong on our side."""

    number: int
    success: bool | None
    steps: int
    ended: str
    error: str | None
    run_dir: str | None

    def __str__(self) -> str:
        verdict = {True: "success", False: "FAILURE", None: "no verdict"}[self.success]
        error = f"; the policy stopped: {self.error}" if self.error else ""
        folder = f" [{self.run_dir}]" if self.run_dir else ""
        return f"episode {self.number}: {verdict} after {self.steps} steps ({self.ended}){error}{folder}"


class Host:
    """Each episode's result is put in `results`. `instruction` takes the place of the benchmark's."""

    def __init__(
        self,
        benchmark: Benchmark,
        variant: str | None,
        policy: Policy,
        say: Callable[[str], None] = lambda line: None,
        instruction: str | None = None,
    ) -> None:
        self.benchmark, self.policy, self._say, self._instruction = benchmark, policy, say, instruction
        self.adapter = get_adapter(benchmark.robot, variant)
        benchmark.translator(self.adapter.body, self.adapter.cameras)  # a faulty one fails now
        self.bridge, self.results = Bridge(self._begin), SimpleQueue[Result]()
        self._count, self._threads = 0, list[threading.Thread]()
        self._scratch, self._generating = tempfile.TemporaryDirectory(prefix="pyrua-"), threading.Lock()
        self._templates: dict[object, Path] = {}

    @contextmanager
    def serving(self, host: str = LOOPBACK, port: int = 0) -> Iterator[str]:
        """Answers the benchmark's client for the length of a `with` block, and gives the URL."""
        with ExitStack() as cleanup:
            cleanup.enter_context(closing(self))
            url = cleanup.enter_context(listening(self.benchmark.conversation(self.bridge), host, port))
            cleanup.callback(self.bridge.end, "the server was shut down")
            yield url

    def close(self) -> None:
        self.bridge.end("the server was shut down")
        for thread in self._threads:
            thread.join()
        self._scratch.cleanup()

    def _begin(self, raw: Raw, brief: Brief) -> HostedEpisode:
        adapter, benchmark = self.adapter, self.benchmark
        brief = evolve(brief, instruction=self._instruction or brief.instruction)
        translator = benchmark.translator(adapter.body, adapter.cameras)
        trial = HostedEpisode(translator, adapter.body, benchmark.period, raw, brief)
        trial.holding, self._count = self.policy.hold, self._count + 1
        thread = threading.Thread(target=self._episode, args=(self._count, trial), daemon=True)
        thread.start()
        self._threads = [thread, *(each for each in self._threads if each.is_alive())]
        return trial

    def _episode(self, number: int, trial: HostedEpisode) -> None:
        error = run_dir = None
        if not self.policy.hold:
            try:
                error, run_dir = self._play(trial, lambda line: self._say(f"episode {number}: {line}"))
            except Exception as failure:
                error = str(failure)
            trial.conclude()
        trial.wait()
        success = trial.verdict.success if trial.verdict else None
        self.results.put(Result(number, success, trial.steps, trial.ending(), error, run_dir))

    def _play(self, trial: HostedEpisode, say: Callable[[str], None]) -> tuple[str | None, str]:
        adapter, stop = self.adapter, threading.Event()
        with self._workspace(trial.brief()) as root, relayed(trial) as relay, ThreadPoolExecutor(1) as pool:
            settings = Settings(str(root), adapter.name, adapter.variant, backend=self.benchmark.backend)
            live = self.policy.controller is None
            with running(evolve(settings, options={"relay": relay}, live=live, scored=True)) as state:
                driving = pool.submit(self.policy.drive, root, stop, say)
                while not (driving.done() or trial.resigned or trial.wait(0.05)):
                    pass
                with suppress(NotRunning):
                    operate(root, "end", why=trial.ending())
                with suppress(TimeoutError):
                    driving.exception(GRACE if self.policy.controller or self.policy.agent else 0)
                stop.set()
            error = driving.result()
            with tarfile.open(Path(state["run_dir"], "workspace.tar.gz"), "w:gz", compresslevel=1) as archive:
                archive.add(root, "workspace", filter=_worth_packing)
            return error, state["run_dir"]

    @contextmanager
    def _workspace(self, brief: Brief) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="pyrua-", ignore_cleanup_errors=True) as scratch:
            root = Path(scratch).resolve() / "workspace"
            shutil.copytree(self._template(brief.cameras or ()), root, symlinks=True)
            set_task(root, None, brief.instruction)
            try:
                yield root
            finally:
                shutil.rmtree(state_dir(root), ignore_errors=True)

    def _template(self, cameras: tuple[Camera, ...]) -> Path:
        """An untouched workspace, whose tools and pages suit those cameras."""
        key = tuple((camera.name, camera.size, camera.depth) for camera in cameras)
        with self._generating:
            if key not in self._templates:
                adapter, root = copy.copy(self.adapter), Path(tempfile.mkdtemp(dir=self._scratch.name))
                adapter.cameras = cameras
                manual = self.policy.controller is None
                self._templates[key] = create_workspace(root, adapter, manual=manual, skills=SKILLS)
            return self._templates[key]


def _worth_packing(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    return None if Path(entry.name).name in NOT_PACKED else entry
