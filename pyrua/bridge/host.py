"""Gives each of a benchmark's episodes a fresh workspace, an evaluator and the policy.

A workspace has only the baseline skill, and is packed into the run folder when its episode ends, so nothing
carries over from one episode to the next.
"""

import copy
import tarfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue

from attrs import evolve

from pyrua.bridge.benchmark import Benchmark
from pyrua.bridge.hosted import Bridge, HostedEpisode
from pyrua.bridge.relay import relayed
from pyrua.bridge.server import LOOPBACK, listening
from pyrua.bridge.translator import Raw
from pyrua.capabilities import Brief
from pyrua.episodes.batch import keep
from pyrua.episodes.identity import evaluation_of
from pyrua.episodes.policy import Policy
from pyrua.episodes.runner import Attempt, run_episode
from pyrua.episodes.setup import set_up
from pyrua.episodes.store import Trial, TrialStore, writing
from pyrua.errors import NotRunning, PyruaError
from pyrua.evaluator.launch import operate
from pyrua.evaluator.settings import Settings
from pyrua.registry import get_adapter
from pyrua.workspace.frozen import snapshot

SKILLS = ("baseline",)
GRACE = 20.0  # seconds in which a policy may wind up, after its episode has ended
NOT_PACKED = ("perception", "robot_config", ".pyrua", "__pycache__")


class Host:
    """Each episode's `Trial` is put in `results`. `instruction` takes the place of the benchmark's.

    With `record`, trials are also kept as an evaluation, in the folder `out` or a new one.
    """

    def __init__(
        self,
        benchmark: Benchmark,
        variant: str | None,
        policy: Policy,
        say: Callable[[str], None] = lambda line: None,
        instruction: str | None = None,
        record: bool = True,
        out: Path | None = None,
    ) -> None:
        policy.check()
        self.benchmark = benchmark
        self.adapter = get_adapter(benchmark.robot, variant)
        benchmark.translator(self.adapter.body, self.adapter.cameras)  # a faulty one fails now
        if isinstance(policy.controller, Path):
            policy = evolve(policy, controller=snapshot(policy.controller, self.adapter))
        self.policy = policy
        self.settings = Settings(
            "",
            self.adapter.name,
            variant,
            backend=benchmark.backend,
            live=policy.controller is None,
            scored=True,
            instruction=instruction,
        )
        self.bridge = Bridge(self._begin)
        self.results = SimpleQueue[Trial]()
        self.store: TrialStore | None = None
        self._say = say
        self._count = 0
        self._stopped = False  # by the operator, after which no policy drives a later episode
        self._threads: list[threading.Thread] = []
        self._storing = threading.Lock()
        self._open = ExitStack()
        if record:
            self.store = self._open.enter_context(writing(out, evaluation_of(self.settings, policy)))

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
        self._open.close()

    def _begin(self, raw: Raw, brief: Brief) -> HostedEpisode:
        adapter = self.adapter
        brief = evolve(brief, instruction=self.settings.instruction or brief.instruction)
        translator = self.benchmark.translator(adapter.body, adapter.cameras)
        episode = HostedEpisode(translator, adapter.body, self.benchmark.period, raw, brief)
        episode.holding = self.policy.hold
        self._count += 1
        thread = threading.Thread(target=self._serve, args=(self._count, episode), daemon=True)
        thread.start()
        self._threads = [thread, *(each for each in self._threads if each.is_alive())]
        return episode

    def _serve(self, number: int, episode: HostedEpisode) -> None:
        trial = Trial(None, None, "not judged", instruction=episode.brief().instruction, replayable=False)
        if not self.policy.hold:
            try:
                trial = self._play(episode, lambda kind, text: self._tell(number, kind, text))
            except Exception as failure:
                trial = evolve(trial, error=str(failure))
            episode.conclude()
        episode.wait()
        verdict = episode.verdict  # the benchmark's, whatever became of the policy
        trial = evolve(
            trial,
            number=number,
            seed=None,
            success=verdict.success if verdict else None,
            reason=verdict.reason if verdict else "not judged",
            judge="simulator" if verdict else None,
            steps=episode.steps,
            ended=episode.ending(),
        )
        if self.store:
            with self._storing:
                keep(self.store, Attempt(trial), self.policy)
        self.results.put(trial)

    def _tell(self, number: int, kind: str, text: str) -> None:
        if not self.policy.agent:
            self._say(f"episode {number}: {text}")

    def _play(self, episode: HostedEpisode, on_event: Callable[[str, str], None]) -> Trial:
        if self._stopped:
            raise PyruaError("the operator stopped the robot; start the server again")
        policy = self.policy
        adapter = copy.copy(self.adapter)
        adapter.cameras = episode.brief().cameras or ()  # the workspace gets the tools that suit these
        stop = threading.Event()
        with ExitStack() as stack:
            settings = evolve(self.settings, options={"relay": stack.enter_context(relayed(episode))})
            root = stack.enter_context(
                set_up(settings, "tools" if policy.controller else "all", SKILLS, adapter)
            )
            pool = stack.enter_context(ThreadPoolExecutor(1))
            stack.callback(stop.set)
            running = pool.submit(run_episode, root, policy, on_event=on_event, stop=stop)
            while not (running.done() or episode.resigned or episode.wait(0.05)):
                pass
            with suppress(NotRunning):
                operate(root, "end", why=episode.ending())
            with suppress(TimeoutError):
                running.exception(GRACE if policy.controller or policy.agent else 0)
            stop.set()
            trial = running.result().trial
            self._stopped |= bool(operate(root, "status")["operator_stopped"])
            assert trial.run_dir
            with tarfile.open(Path(trial.run_dir, "workspace.tar.gz"), "w:gz", compresslevel=1) as archive:
                archive.add(root, "workspace", filter=_worth_packing)
        failed_first = trial.ended in (trial.error, "the agent failed")
        return trial if failed_first else evolve(trial, error=None, stage=None)  # the benchmark cut it short


def describe(trial: Trial) -> str:
    """A one-line summary of a hosted episode."""
    folder = f" [{trial.run_dir}]" if trial.run_dir else ""
    return f"episode {trial.number}, {trial.steps} steps: {trial.describe()}{folder}"


def _worth_packing(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    return None if Path(entry.name).name in NOT_PACKED else entry
