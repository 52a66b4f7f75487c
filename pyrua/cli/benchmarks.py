"""The commands of a benchmark: `serve`, `rehearse` and `install-policy`. Its plugin adds them as a group."""

import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from pyrua.bridge.benchmark import load
from pyrua.cli import options
from pyrua.cli.options import Json
from pyrua.cli.output import report, say

Controller = Annotated[
    Path | None, typer.Option(exists=True, dir_okay=False, help="The policy: a file with `def run(robo)`.")
]
AgentName = Annotated[str | None, typer.Option("--agent", help="The policy: an agent, as for `pyrua play`.")]
Model = Annotated[str | None, typer.Option(help="The agent's model.")]
Face = Annotated[str | None, typer.Option(help="workspace, cells or mcp.")]
BaseUrl = Annotated[str | None, typer.Option(help="The address of the model's API.")]
Hold = Annotated[bool, typer.Option("--hold", help="The policy: keep the pose.")]
Seconds = Annotated[float | None, typer.Option(min=0, help="The policy's wall time in an episode.")]
Unconfined = Annotated[bool, typer.Option("--unconfined", help="Run the policy's code with your rights.")]
Out = Annotated[Path | None, typer.Option(file_okay=False, help="For results. Give it again to resume.")]
Variant = Annotated[str, typer.Option(help="One of the robot's variants, or default.")]


def benchmark_commands(reference: str, summary: str, task: str, variant: str = "default") -> typer.Typer:
    """The group for the benchmark at "module:name". `task` and `variant` are the commands' defaults."""
    app = typer.Typer(help=summary, no_args_is_help=True, rich_markup_mode=None)

    @app.command()
    def serve(
        host: Annotated[str, typer.Option(help="Whoever reaches it can use your policy.")] = "127.0.0.1",
        port: Annotated[int | None, typer.Option(min=0, max=65535, help="Default: the usual one.")] = None,
        controller: Controller = None,
        agent: AgentName = None,
        hold: Hold = False,
        model: Model = None,
        face: Face = None,
        base_url: BaseUrl = None,
        max_seconds: Seconds = None,
        unconfined: Unconfined = False,
        variant: Variant = variant,
        instruction: Annotated[str | None, typer.Option(help="In place of the benchmark's.")] = None,
        config: Annotated[
            Path | None, typer.Option(exists=True, dir_okay=False, help="A deploy.yml that gives the policy.")
        ] = None,
        episodes: Annotated[int | None, typer.Option(min=1, help="Exit after this many.")] = None,
        out: Out = None,
        json: Json = False,
    ) -> None:
        """Answer the benchmark's client. With no policy, drive each episode yourself from its workspace."""
        from pyrua.bridge.folder import read_deploy
        from pyrua.bridge.host import Host, describe
        from pyrua.bridge.policies import Choice
        from pyrua.episodes.store import Trial

        choice = Choice(_text(controller), agent, hold, model, face, base_url, max_seconds, unconfined)
        if config and choice != Choice():
            raise ValueError("give the policy in --config or in options, not both")
        choice = read_deploy(config) if config else choice
        policy = choice.policy(config.parent if config else Path())
        benchmark = load(reference)
        results = list[Trial]()
        server = Host(benchmark, choice.variant or _named(variant), policy, say, instruction, out=out)
        assert server.store
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        try:
            with server.serving(host, benchmark.port if port is None else port) as url:
                say(f"Listening on {url}")
                while len(results) != episodes:
                    results.append(server.results.get())
                    say(describe(results[-1]))
        except (KeyboardInterrupt, SystemExit):
            while not server.results.empty():
                results.append(server.results.get())
                say(describe(results[-1]))
        successes, judged = (sum(r.success in wanted for r in results) for wanted in ([True], [True, False]))
        totals = {"episodes": len(results), "judged": judged, "successes": successes, "results": results}
        text = f"{len(results)} episodes, {judged} with a verdict, {successes} successes."
        report(totals | {"path": server.store.folder}, f"{text}\nResults: {server.store.folder}", json)

    @app.command()
    def rehearse(
        task: Annotated[str, typer.Option(help="A task from `pyrua robots show`.")] = task,
        seeds: Annotated[str, typer.Option(help="A-B, both ends included.")] = "0",
        url: Annotated[str | None, typer.Option(help="A server that is running, as ws://HOST:PORT.")] = None,
        controller: Controller = None,
        agent: AgentName = None,
        model: Model = None,
        face: Face = None,
        base_url: BaseUrl = None,
        max_seconds: Seconds = None,
        unconfined: Unconfined = False,
        variant: Variant = variant,
        sensors: options.Sensors = "realistic",
        max_steps: Annotated[int | None, typer.Option(min=1, help="Default: the benchmark's usual.")] = None,
        out: Out = None,
        json: Json = False,
    ) -> None:
        """Play the benchmark's client over our simulator. The policy defaults to the reference controller."""
        from attrs import evolve

        from pyrua.bridge.policies import Choice
        from pyrua.bridge.scoring import rehearsals, scene_of
        from pyrua.episodes import batch, statistics
        from pyrua.episodes.identity import evaluation_of
        from pyrua.episodes.runner import Attempt
        from pyrua.episodes.store import writing
        from pyrua.evaluator.settings import Settings
        from pyrua.registry import get_adapter
        from pyrua.workspace.frozen import snapshot

        if url and (controller or agent):
            raise ValueError("the server at --url has its own policy; give it no other")
        benchmark = load(reference)
        scene = scene_of(benchmark.robot, _named(variant), task, 0, sensors)
        assert scene.task
        file = controller or (None if agent or url else batch.reference_controller(scene.task))
        policy = Choice(_text(file), agent, False, model, face, base_url, max_seconds, unconfined).policy(
            Path()
        )
        if file:
            policy = evolve(policy, controller=snapshot(file, get_adapter(benchmark.robot, _named(variant))))
        settings = Settings(
            "",
            benchmark.robot,
            _named(variant),
            backend=benchmark.backend,
            task=task,
            sensors=sensors,
            max_steps=max_steps,
            options={"client": "a rehearsal over pyrua's simulator"} | ({"server": url} if url else {}),
        )
        scenes = batch.scenes_of(settings, batch.parse_seeds(seeds))
        with writing(out, evolve(evaluation_of(settings, policy), models_sensors=True)) as store:
            store.plan(scenes)
            done = {trial.seed for trial in store.trials}
            waiting = [each.seed for each in scenes if each.seed not in done]
            for trial in rehearsals(benchmark, scene, waiting, max_steps, url or policy, say):
                batch.keep(store, Attempt(trial), policy)
                say(f"seed {trial.seed}, {trial.steps} steps: {trial.describe()}")
        results = [trial for trial in store.trials if (task, trial.seed) in scenes]
        successes = statistics.summarise(results).successes
        totals = {"task": task, "episodes": len(results), "successes": successes, "results": results}
        text = f"{successes} of {len(results)} rehearsal scenes succeeded.\nResults: {store.folder}"
        report(totals | {"path": store.folder}, text, json)

    return app


def xpolicylab_commands(reference: str, summary: str, task: str) -> typer.Typer:
    """The group for the `KeyMap` at "module:name", which can also write XPolicyLab's policy folder."""
    app = benchmark_commands(reference, summary, task)

    @app.command("install-policy")
    def install_policy(
        path: Annotated[Path, typer.Argument(help="XPolicyLab's checkout, or the policy's new folder.")],
        controller: Controller = None,
        agent: AgentName = None,
        hold: Hold = False,
        model: Model = None,
        face: Face = None,
        base_url: BaseUrl = None,
        max_seconds: Seconds = None,
        unconfined: Unconfined = False,
        variant: Variant = "default",
        json: Json = False,
    ) -> None:
        """Write the policy folder that XPolicyLab runs. Its deploy.yml can be edited afterwards."""
        from pyrua.bridge.folder import write_policy
        from pyrua.bridge.policies import Choice

        settings = model, face, base_url, max_seconds, unconfined, _named(variant)
        folder = write_policy(path, reference, Choice(_text(controller), agent, hold, *settings))
        report({"path": str(folder)}, f"Wrote {folder}; its README.md says how to evaluate.", json)

    return app


def _named(variant: str) -> str | None:
    return None if variant == "default" else variant


def _text(path: Path | None) -> str | None:
    return None if path is None else str(path.resolve())
