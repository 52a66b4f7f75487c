"""The protocol of openpi's servers, as the BEHAVIOR evaluator speaks it: a flat observation, then an action.

It has no ids, no "wait" and no end. A thinking policy delays its reply, and a finished one holds still.
Our local client reads two more keys of a reply, which others ignore: it sends pictures only when asked, and
stops when told.
"""

import threading
import time
from typing import Any

import numpy as np
from websockets import CloseCode
from websockets.sync.server import ServerConnection

from pyrua.bridge.hosted import MAX_TRIALS, Bridge, HostedEpisode, Signal
from pyrua.bridge.wire import as_openpi, pack, unpack
from pyrua.capabilities import Brief

HOLD_SECONDS = 500.0  # the evaluator gives up on an action after 600 s
RECONNECT_SECONDS = 30.0


class OpenpiServer:
    """Answers each connection that it is called with. The array at `state` shows if there is a batch axis."""

    def __init__(self, bridge: Bridge, state: str) -> None:
        self._bridge = bridge
        self._state = state
        self._lock = threading.Lock()
        self._client: ServerConnection | None = None
        self._last = b""
        self._trials = list[HostedEpisode]()
        self._batched = False

    def __call__(self, connection: ServerConnection) -> None:
        self._client = connection
        fresh = True
        try:
            connection.send(pack({"server": "pyrua"}, as_openpi))
            for frame in connection:
                if self._client is not connection:
                    raise ValueError("another client has connected since; give each its own server")
                reply = self._answer(frame, fresh)
                fresh = False
                if reply is not None:
                    connection.send(pack(reply, as_openpi))
        except ValueError as error:
            connection.send(str(error))  # text makes the client raise
            connection.close(CloseCode.INTERNAL_ERROR)
        finally:
            timer = threading.Timer(RECONNECT_SECONDS, self._abandoned, [connection])
            timer.daemon = True
            timer.start()

    def _answer(self, frame: bytes | str, fresh: bool) -> dict[str, Any] | None:
        if isinstance(frame, str):
            raise ValueError("a message must be binary msgpack, not text")
        with self._lock:
            if not (fresh and frame == self._last):  # after a reconnect, the same observation comes again
                message = unpack(frame)
                if "reset" in message:
                    self._last = b""
                    self._bridge.end("the benchmark began another episode")
                    return None  # a reply would be read as the next action
                self._offer(message)
                self._last = frame
            trials = self._trials
            batched = self._batched
        deadline = time.monotonic() + HOLD_SECONDS
        answers = [trial.answer(max(deadline - time.monotonic(), 0)) for trial in trials]
        if any(answer is Signal.LOOK for answer in answers):
            return {"pyrua": Signal.LOOK.value}
        actions = np.array([trial.hold() for trial in trials], np.float32)
        done = {"pyrua": Signal.END.value} if all(answer is Signal.END for answer in answers) else {}
        return {"action": actions if batched else actions[0], **done}

    def _offer(self, message: dict[Any, Any]) -> None:
        state = message.get(self._state)
        batched = isinstance(state, np.ndarray) and state.ndim == 2
        observations = [message]
        if batched:
            if not 0 < (count := len(message[self._state])) <= MAX_TRIALS:
                raise ValueError(f"a batch has from 1 to {MAX_TRIALS} environments, not {count}")
            arrays = {
                key: each for key, each in message.items() if getattr(each, "shape", ())[:1] == (count,)
            }
            observations = [{key: each[index] for key, each in arrays.items()} for index in range(count)]
        self._trials = [self._bridge.offer(index, each, Brief()) for index, each in enumerate(observations)]
        self._batched = batched

    def _abandoned(self, connection: ServerConnection) -> None:
        with self._lock:
            if self._client is connection:
                self._last = b""
                self._bridge.end("the benchmark's client has left")
