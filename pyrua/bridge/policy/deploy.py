"""XPolicyLab's evaluation loop, for a policy that thinks between its actions.

It runs in the simulator's Python, and imports nothing. Beside actions, the server may answer:

    [{"pyrua": "wait"}]   it is thinking: ask again
    [{"pyrua": "look"}]   a tool wants this step's pictures. They are sent only then, and newly rendered,
                          because the first ones after an action can still show the step before
    []                    it has finished: have the scene judged
"""

from collections.abc import Callable
from typing import Any

WAIT_SECONDS = 10.0  # the longest that the server may keep a request; the client's own limit is 120 s


def eval_one_episode(TASK_ENV: Any, model_client: Any) -> None:
    def ask(observations: list[Any], _: list[int]) -> list[Any]:
        model_client.call(func_name="update_obs", obs=observations[0])
        return [model_client.call(func_name="get_action")]

    def act(actions: list[Any], _: list[int]) -> None:
        TASK_ENV.take_action(actions[0])

    _play(TASK_ENV, model_client, lambda: [0], lambda _: [TASK_ENV.get_obs()], ask, act)


def eval_one_episode_batch(TASK_ENV: Any, model_client: Any) -> None:
    def ask(observations: list[Any], running: list[int]) -> list[Any]:
        model_client.call(func_name="update_obs_batch", obs=observations)
        return list(model_client.call(func_name="get_action_batch", obs=running))

    env = TASK_ENV
    _play(env, model_client, env.get_running_env_idx_list, env.get_obs_batch, ask, env.take_action_batch)


def _play(
    env: Any,
    client: Any,
    list_running: Callable[[], list[int]],
    observe: Callable[[list[int]], list[Any]],
    ask: Callable[[list[Any], list[int]], list[Any]],
    act: Callable[[list[Any], list[int]], None],
) -> None:
    """Environments step together, once each has an action. Asking again for a step repeats nothing."""
    client.call(func_name="reset")
    running = list(list_running())
    step = 0
    observations: dict[int, Any] = {}
    looking = set(running)
    if running and not env.is_episode_end():
        observe(running)  # the first pictures after a reset can show the scene before
    while running and not env.is_episode_end():
        if stale := [index for index in running if index in looking or index not in observations]:
            observations.update(zip(stale, observe(stale)))  # noqa: B905 (the simulator's Python may be old)
        sent = [_marked(env, observations[index], index, step, index in looking) for index in running]
        answers = dict(zip(running, ask(sent, running)))  # noqa: B905
        signals = {index: chunk[0].get("pyrua") if len(chunk) else "end" for index, chunk in answers.items()}
        looking = {index for index in running if signals[index] == "look"}
        finished = [index for index in running if signals[index] == "end"]
        if finished:
            _have_judged(env, finished)
        elif not any(signals.values()):
            act([answers[index][0] for index in running], running)
            observations = {}
            step = step + 1
        going = [] if env.is_episode_end() else list_running()
        for index in [index for index in running if index in finished or index not in going]:
            _report(env, client, index)
            running.remove(index)


def _marked(env: Any, observation: Any, index: int, step: int, pictures: bool) -> dict[str, Any]:
    limit = getattr(env, "step_lim", getattr(env, "episode_step_limit", None))
    mark = {"step": step, "limit": None if limit is None else int(limit), "seconds": WAIT_SECONDS}
    marked = {key: value for key, value in observation.items() if pictures or key != "vision"}
    marked["additional_info"] = {**(observation.get("additional_info") or {}), "pyrua": mark}
    return {**marked, "env_idx": index}


def _have_judged(env: Any, indices: list[int]) -> None:
    """RoboDojo's `success` starts as true, so a loop that just returned would be recorded as a success."""
    for index in indices if hasattr(env, "success") else ():
        env.success[index] = False
    env.is_episode_end()


def _report(env: Any, client: Any, index: int) -> None:
    judged = hasattr(env, "end_flag") and env.end_flag[index]
    verdict = {"success": bool(env.success[index])} if judged else {}
    client.call(func_name="trial_end", obs={"env_idx": index, **verdict})
