"""XPolicyLab's model interface over a bridge. Our server calls it, and so can XPolicyLab's own.

Our `deploy.py` marks each observation with `additional_info.pyrua`: the step and the limit. Such a client is
told to wait while the policy thinks, is asked for pictures when a tool looks, and gets an empty answer at the
end. Any other client knows none of that, so it is kept waiting, and then given an action that holds still.
"""

import time
from typing import Annotated, Any

import msgspec

from pyrua.bridge.hosted import MAX_TRIALS, Bridge, Signal
from pyrua.bridge.wire import find
from pyrua.capabilities import Brief
from pyrua.contract import Verdict

WAIT_SECONDS = 10.0
HOLD_SECONDS = 100.0  # clients give up on a request after 120 s
MAX_INSTRUCTION = 20_000

Count = Annotated[int, msgspec.Meta(ge=0, le=10**9)]


class Marker(msgspec.Struct):
    step: Count
    limit: Count | None = None
    seconds: Annotated[float, msgspec.Meta(ge=0, le=HOLD_SECONDS)] = WAIT_SECONDS


class PolicyModel:
    def __init__(self, bridge: Bridge) -> None:
        self._bridge = bridge
        self._environment = 0
        self._marks: dict[int, Marker | None] = {}

    def reset(self) -> None:
        self._bridge.end("the benchmark began another episode")

    def update_obs(self, obs: Any, again: bool = False) -> None:
        """`again`: the client has not had the answer to this observation, and sends it once more."""
        if not isinstance(obs, dict):
            raise ValueError("an observation must be a map")
        environment = environment_of(obs)
        mark = _checked(find(obs, "additional_info", "pyrua"), Marker | None, "additional_info.pyrua")
        if mark or not again:
            brief = Brief(_instruction(obs), mark and mark.limit)
            self._bridge.offer(environment, obs, brief, mark and mark.step)
        self._environment, self._marks[environment] = environment, mark

    def update_obs_batch(self, obs_list: Any) -> None:
        for obs in _batch(obs_list):
            self.update_obs(obs)

    def get_action(self) -> list[Any]:
        return self.get_action_batch([self._environment])[0]

    def get_action_batch(self, env_idx_list: Any) -> list[list[Any]]:
        began = time.monotonic()
        chunks = []
        for environment in _checked(_batch(env_idx_list), list[Count], "the list of environments"):
            trial = self._bridge.trial(environment)
            mark = self._marks.get(environment)
            answer = trial.answer(max(began + (mark.seconds if mark else HOLD_SECONDS) - time.monotonic(), 0))
            if not isinstance(answer, Signal):
                chunks.append([answer])
            elif mark:
                chunks.append([] if answer is Signal.END else [{"pyrua": answer.value}])
            else:
                chunks.append([trial.hold()])
        return chunks

    def on_trial_end(self, payload: Any = None) -> None:
        success, score = (_plain(find(payload, key)) for key in ("success", "score"))
        reason = "the benchmark says so" + (f", with a score of {score:g}" if type(score) is float else "")
        verdict = Verdict(success, reason) if isinstance(success, bool) else None
        environment = _checked(find(payload, "env_idx"), Count | None, "env_idx")
        self._bridge.end("the benchmark ended it", verdict, environment)

    def close(self) -> None:
        self._bridge.end("the benchmark's client has left")


def environment_of(obs: Any) -> int:
    return int(_checked(find(obs, "env_idx"), Count | None, "env_idx") or 0)


def _instruction(obs: Any) -> str | None:
    texts = find(obs, "instruction"), find(obs, "extra_info", "detailed_instruction")
    text = "\n\n".join(dict.fromkeys(each for each in map(_plain, texts) if isinstance(each, str) and each))
    if len(text) > MAX_INSTRUCTION:
        raise ValueError(f"the instruction has {len(text):,} characters; the limit is {MAX_INSTRUCTION:,}")
    return text or None


def _batch(items: Any) -> list[Any]:
    items = items.tolist() if hasattr(items, "tolist") else items
    if not isinstance(items, list) or len(items) > MAX_TRIALS:
        raise ValueError(f"a batch must be a list, of at most {MAX_TRIALS} environments")
    return [_plain(each) for each in items]


def _plain(value: Any) -> Any:
    return value.item() if getattr(value, "shape", None) == () else value


def _checked(value: Any, kind: Any, name: str) -> Any:
    if getattr(value, "ndim", 0):
        raise ValueError(f"{name} must not be an array")
    try:
        return msgspec.convert(_plain(value), kind)
    except msgspec.ValidationError as error:
        raise ValueError(f"{name}: {error}") from None
